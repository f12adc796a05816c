package secrets

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/runner/events"
)

func writeOutputEvent(journal io.Writer, output string) {
	const event = `{"Time":"2027-03-31T09:30:00.123456789Z","Action":"output","Package":"example.com/m","Test":"TestA","Output":%q}`
	fmt.Fprintf(journal, event+"\n", output)
}

// The output is longer than the window, so secrets straddle its flushes as well as events.
func TestRedactionMasksAcrossEvents(t *testing.T) {
	const secret, repeats = "correct-horse-battery-staple", 20_000
	random := rand.New(rand.NewPCG(3, 4))
	var journal, masked bytes.Buffer
	lines := 0
	for rest := strings.Repeat(secret+".", repeats); rest != ""; lines++ {
		n := min(len(rest), random.IntN(200))
		writeOutputEvent(&journal, rest[:n])
		rest = rest[n:]
	}
	hits := 0
	scanner := newScanner([]canary{{Label: "s", Value: secret}})
	r := redaction{scanner: scanner, masker: NewMasker(nil, nil), Found: func(hit, events.Event) { hits++ }}
	if err := r.Copy(&masked, &journal); err != nil {
		t.Fatal(err)
	}
	if kept := strings.Count(masked.String(), `"Time":`); hits != repeats || kept != lines {
		t.Errorf("%d hits, want %d; %d events keep their time, want %d", hits, repeats, kept, lines)
	}
	var output strings.Builder
	for line := range bytes.Lines(masked.Bytes()) {
		e, err := events.Decode(line)
		if err != nil {
			t.Fatal(err)
		}
		output.WriteString(e.Output)
	}
	if output.String() != strings.Repeat(strings.Repeat("*", len(secret))+".", repeats) {
		t.Error("the output is not the original with each secret masked")
	}
}

// BenchmarkRedaction counts the bytes of the journal, about half of which are output.
func BenchmarkRedaction(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	var canaries []canary
	for i := range 20 {
		canaries = append(canaries, canary{Label: fmt.Sprint(i), Value: fmt.Sprintf("token_%016x", random.Uint64())})
	}
	var journal bytes.Buffer
	for journal.Len() < 8<<20 {
		const line = "    api_test.go:42: level=INFO msg=\"request served\" path=/v1/orders/%d status=200 trace=%016x\n"
		writeOutputEvent(&journal, fmt.Sprintf(line, random.IntN(1e6), random.Uint64()))
	}
	scanner := newScanner(canaries)
	b.SetBytes(int64(journal.Len()))
	for b.Loop() {
		r := redaction{scanner: scanner, masker: NewMasker(nil, nil), Found: func(h hit, _ events.Event) { b.Fatal(h) }}
		if err := r.Copy(io.Discard, bytes.NewReader(journal.Bytes())); err != nil {
			b.Fatal(err)
		}
	}
}
