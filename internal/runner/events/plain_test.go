package events

import (
	"strings"
	"testing"
)

func TestPlainIsWhatABinaryPrintsWithoutV(t *testing.T) {
	const logged = "    a_test.go:1: logged\n"
	for name, c := range map[string]struct {
		events []string
		want   string
	}{
		"a pass shows only prints": {
			[]string{"run|A|", "output|A|" + logged, "output|A|        more\n", "output|A|    printed\n", "output|A|--- PASS: A (0s)\n", "pass|A|",
				"output||PASS\n"},
			"    printed\n",
		},
		"a failed subtest stands under its parent": {
			[]string{"run|A|", "run|A/b/c|", "output|A/b/c|" + logged, "output|A/b/c|--- FAIL: A/b/c (0s)\n", "fail|A/b/c|",
				"output|A|--- FAIL: A (0s)\n", "output|A|panic: boom\n", "fail|A|"},
			"--- FAIL: A (0s)\n    --- FAIL: A/b/c (0s)\n    " + logged + "panic: boom\n",
		},
		"a long line comes in parts": {
			[]string{"run|A|", "output|A|    a_test.go:1: lo", "output|A|gged\n", "output|A|--- FAIL: A (0s)\n"},
			"--- FAIL: A (0s)\n" + logged,
		},
		"a hang shows its log and no goroutines": {
			[]string{"run|A|", "output|A|" + logged, "output|A|panic: test timed out after 1s\n", "output|A|goroutine 1\n", "fail||"},
			"panic: test timed out after 1s\n--- FAIL: A (unfinished)\n" + logged,
		},
	} {
		var plain Plain
		got := ""
		for _, text := range c.events {
			fields := strings.SplitN(text, "|", 3)
			got += plain.Add(Event{Action: Action(fields[0]), Test: fields[1], Output: fields[2]})
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
