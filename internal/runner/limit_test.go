package runner

import (
	"strings"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/runner/events"
)

func TestWhichTestsAreChargedForTime(t *testing.T) {
	for happened, want := range map[string]string{
		"run:A":                                 "A",
		"run:A pass:A":                          "",
		"run:A pause:A run:B":                   "B",
		"run:A pause:A run:B pause:B cont:A":    "A",
		"run:A run:A/x":                         "A",
		"run:A run:A/x pause:A/x":               "A",
		"run:A run:A/x pause:A/x run:B":         "B",
		"run:A run:A/x/y pause:A/x/y run:B":     "B",
		"run:A run:A/x pause:A/x run:A/y run:B": "A B",
		"run:A run:A/x pass:A/x run:B":          "A B",
	} {
		l := &limit{most: time.Second, exempt: func(string) bool { return false }, clocks: map[string]*clock{}}
		for word := range strings.FieldsSeq(happened) {
			action, test, _ := strings.Cut(word, ":")
			l.see(events.Event{Action: events.Action(action), Test: test})
		}
		if got := strings.Join(l.charge(time.Minute), " "); got != want {
			t.Errorf("after %s: got %q, want %q", happened, got, want)
		}
	}
}
