package secrets

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// encoders are the real ones, each by the start of the name under which it is reported.
var encoders = []struct {
	family string
	encode func(string) string
}{
	{"raw", func(s string) string { return s }},
	{"base64-", func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }},
	{"base64url-", func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }},
	{"hex", func(s string) string { return hex.EncodeToString([]byte(s)) }},
	{"hex-upper", func(s string) string { return fmt.Sprintf("%X", s) }},
	{"percent", url.QueryEscape},
	{"percent", url.PathEscape},
	{"percent", func(s string) string { return url.UserPassword("user", s).String() }},
	{"json", func(s string) string { data, _ := json.Marshal(s); return string(data) }},
	{"json", func(s string) string {
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(s)
		return out.String()
	}},
	{"base64-twice", func(s string) string {
		return base64.URLEncoding.EncodeToString([]byte("#" + base64.StdEncoding.EncodeToString([]byte(s))))
	}},
}

func text(random *rand.Rand, alphabet string, length int) string {
	from := []rune(alphabet)
	out := make([]rune, length)
	for i := range out {
		out[i] = from[random.IntN(len(from))]
	}
	return string(out)
}

const (
	tokenAlphabet  = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	secretAlphabet = tokenAlphabet + " ~?<>&\"\\/+=%:@é\n"
)

// pieces returns at most so many bytes from each read.
type pieces struct {
	io.Reader
	random *rand.Rand
	most   int
}

func (p pieces) Read(data []byte) (int, error) { return p.Reader.Read(data[:1+p.random.IntN(p.most)]) }

func TestEveryEncodingIsFoundAtAnyOffsetAndReadSize(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 12))
	for range 300 {
		value := text(random, secretAlphabet, shortestEncoded+random.IntN(60))
		scanner := newScanner([]canary{{"other", text(random, tokenAlphabet, 30)}, {"secret", value}})
		for _, e := range encoders {
			before := strings.Repeat(".", random.IntN(300))
			after := strings.Repeat(".", random.IntN(3)*random.IntN(300))
			leak := e.encode(text(random, tokenAlphabet, random.IntN(9)) + value + text(random, tokenAlphabet, random.IntN(4)))
			stream := before + leak + after
			var want, got []hit
			whole := scanner.Redact(stream, func(h hit) { want = append(want, h) })
			var masked strings.Builder
			from := pieces{strings.NewReader(stream), random, 1 << random.IntN(10)}
			size, err := scanner.Copy(&masked, from, func(h hit) { got = append(got, h) })
			switch {
			case err != nil || size != int64(len(stream)):
				t.Fatalf("copied %d of %d bytes: %v", size, len(stream), err)
			case len(got) == 0 || slices.ContainsFunc(got, func(h hit) bool { return h.Label != "secret" }):
				t.Fatalf("%q as %s in %q: hits %v", value, e.family, leak, got)
			case len(got) != len(want) || masked.String() != whole:
				t.Fatalf("%q as %s: in pieces %v %q, and whole %v %q", value, e.family, got, masked.String(), want, whole)
			case strings.Count(whole, "*") < len(value) || !strings.HasPrefix(whole, before) || !strings.HasSuffix(whole, after):
				t.Fatalf("%q as %s is masked as %q", value, e.family, whole)
			}
		}
	}
}

func TestHitsNameTheirEncoding(t *testing.T) {
	const value = `~~~???>>> "<&/token`
	scanner := newScanner([]canary{{"secret", value}})
	for _, e := range encoders {
		if matches := scanner.Find([]byte(e.encode(value))); len(matches) != 1 || !strings.HasPrefix(matches[0].Encoding, e.family) {
			t.Errorf("%s: %v", e.family, matches)
		}
	}
}

func TestShortValuesAreSearchedRawOnly(t *testing.T) {
	got := newScanner([]canary{{"pin", "1234567"}, {"empty", ""}}).Redact("a1234567 31323334353637", func(hit) {})
	if want := "a******* 31323334353637"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSelfCheckFiresEveryEncoding(t *testing.T) {
	if proven, err := selfCheck([]canary{{"short", "~"}, {"long", strings.Repeat("x", 5000)}}); err != nil || len(proven) != 12 {
		t.Errorf("proven %v: %v", proven, err)
	}
}

func BenchmarkScanner(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	var canaries []canary
	for i := range 20 {
		canaries = append(canaries, canary{fmt.Sprint(i), "token_" + text(random, tokenAlphabet, 16+i)})
	}
	var log bytes.Buffer
	for log.Len() < 16<<20 {
		fmt.Fprintf(&log,
			"2027-03-31T09:30:%02dZ level=INFO msg=\"request served\" path=/v1/orders/%d status=200 token_id=%s trace=%016x\n",
			random.IntN(60), random.IntN(1e6), text(random, tokenAlphabet, 22), random.Uint64())
	}
	scanner := newScanner(canaries)
	b.SetBytes(int64(log.Len()))
	for b.Loop() {
		if _, err := scanner.Copy(io.Discard, bytes.NewReader(log.Bytes()), func(h hit) { b.Fatal(h) }); err != nil {
			b.Fatal(err)
		}
	}
}
