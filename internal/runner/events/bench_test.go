package events_test

import (
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/runner/events"
)

func TestBenchmarksEndWhenTheBinaryGoesOn(t *testing.T) {
	for stream, want := range map[string]string{
		"run:A run:B PASS": "A=pass B=pass",
		"run:A run:B":      "A=pass B=",
		"run:A skip:A run:B fail:B fail:B-2 FAIL":   "A=skip B=fail",
		"run:A run:A/n-1 fail:A/n-1-4 run:A/y PASS": "A=fail A/n-1=fail A/y=pass",
	} {
		log := events.Log{Benchmarks: true}
		for word := range strings.FieldsSeq(stream) {
			if action, name, ok := strings.Cut(word, ":"); ok {
				log.Add(events.Event{Action: events.Action(action), Test: "Benchmark" + name})
			} else {
				log.Add(events.Event{Action: events.Output, Output: word + "\n"})
			}
		}
		log.Close()
		var got []string
		for _, top := range log.Tests {
			top.Walk(func(b *events.Test) { got = append(got, strings.TrimPrefix(b.Name, "Benchmark")+"="+string(b.End)) })
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", stream, got, want)
		}
	}
}
