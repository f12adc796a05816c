package events

import (
	"encoding/json"
	"strings"
	"testing"
)

// oneTest is the stream of a test that passes.
const oneTest = `{"Time":"2026-01-02T03:04:05.6Z","Action":"run","Package":"example.com/m/p","Test":"TestA"}
{"Time":"2026-01-02T03:04:05.6Z","Action":"output","Package":"example.com/m/p","Test":"TestA","Output":"=== RUN   TestA\n"}
{"Time":"2026-01-02T03:04:05.6Z","Action":"output","Package":"example.com/m/p","Test":"TestA","Output":"--- PASS: TestA (0.00s)\n"}
{"Time":"2026-01-02T03:04:05.6Z","Action":"pass","Package":"example.com/m/p","Test":"TestA","Elapsed":0.25}
`

// FuzzDecode holds Decode to the answers of encoding/json.
func FuzzDecode(f *testing.F) {
	for _, line := range append(strings.SplitAfter(oneTest, "\n"),
		`{"action":"fail"}`, `{"Action":"pass","Action":"fail"}`, `{"Action":"pass"}x`, `{"Action":"pass",}`, `{"Action":"pass"`, `{}`,
		`{"Output":"\ud83d\ude00 \/ \ud83d"}`, `{"Output":"\x41"}`, "{\"Output\":\"\xff\"}", "{\"Output\":\"\t\"}", `null`, `[]`,
		`{"Elapsed":01}`, `{"Elapsed":Inf}`, `{"Elapsed":"1"}`, `{"Test":"é\t\u003cb\u003e \"q\" \\"}`, `{"New":[{"a":1}],"Test":null}`,
	) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		buffer := []byte(line)
		got, err := Decode(buffer)
		clear(buffer) // Callers reuse it.
		var want Event
		wantErr := json.Unmarshal([]byte(line), &want)
		if (err == nil) != (wantErr == nil) || err == nil && got != want {
			t.Errorf("got %+v, %v; encoding/json gives %+v, %v", got, err, want, wantErr)
		}
	})
}

func TestDecodeErrorsNameTheCauseAndQuoteNothing(t *testing.T) {
	for line, want := range map[string]string{
		`{"Output":"secret`: "truncated JSON", `{"Output" "secret"}`: "invalid JSON", `{"Elapsed":"secret"}`: "invalid JSON",
	} {
		if _, err := Decode([]byte(line)); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: error %v, want %s", line, err, want)
		}
	}
}

func BenchmarkRead100000Tests(b *testing.B) {
	stream := strings.Repeat(oneTest, 100_000)
	for b.Loop() {
		log := new(Log)
		reader := NewReader(strings.NewReader(stream))
		for e, err := reader.Next(); err == nil; e, err = reader.Next() {
			log.Add(e)
		}
		if len(log.Tests) != 100_000 {
			b.Fatalf("read %d tests", len(log.Tests))
		}
	}
}
