package events

import (
	"encoding/json"
	"testing"
)

func usualLines() []string {
	return []string{
		`{"Time":"2026-01-02T03:04:05.6Z","Action":"run","Package":"m","Test":"TestA/é"}`,
		`{"Action":"output","Package":"m","Output":"\t\u003cb\u003e \"q\" \\\r\n"}` + "\n",
		`{"Action":"pass","Package":"m","Elapsed":0.25}`,
	}
}

func TestUsualLinesArePlain(t *testing.T) {
	for _, line := range usualLines() {
		if _, ok := decodePlain(line); !ok {
			t.Errorf("%s is left to package json", line)
		}
	}
}

func FuzzDecodePlain(f *testing.F) {
	for _, line := range append(usualLines(),
		`{"action":"fail"}`, `{"Action":"pass","Action":"fail"}`, `{"Action":"pass"}x`, `{"Action":"pass",}`, `{"Action":"pass"`, `{}`,
		`{"Output":"\ud83d\ude00 \/ \x41"}`, "{\"Output\":\"\xff\"}", "{\"Output\":\"\t\"}", `{"Elapsed":01}`, `{"Elapsed":Inf}`, `{"Elapsed":"1"}`,
	) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		got, ok := decodePlain(line)
		var want Event
		if err := json.Unmarshal([]byte(line), &want); ok && (err != nil || got != want) {
			t.Errorf("got %+v; package json gives %+v, %v", got, want, err)
		}
	})
}
