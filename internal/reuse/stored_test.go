package reuse

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
)

// runAt returns a run of one package, "a", that takes half of the given minute. Its id is that minute.
func runAt(minute int, with settings) *observation.Observations {
	grounds := with.salted("salt " + strconv.Itoa(minute))
	grounds.Packages = []observation.Ground{{Dir: "a", Key: "key", Selection: "all"}}
	o := &observation.Observations{Grounds: &grounds, Executions: []observation.Execution{{Dir: "a"}}}
	o.RunID = strconv.Itoa(minute)
	o.Commit = "commit " + o.RunID
	o.StartedAt = time.Date(2026, 1, 1, 0, minute, 0, 0, time.UTC)
	o.FinishedAt = o.StartedAt.Add(30 * time.Second)
	return o
}

// alter makes a run into what the word says.
func alter(o *observation.Observations, word string) {
	ground := &o.Grounds.Packages[0]
	switch word {
	case "failed":
		ground.Unfit = "it had a failure"
		o.Executions[0].Exit.Code = 1
	case "narrowed":
		ground.Selection = "some"
	case "edited":
		ground.Key = "other"
	case "elsewhere":
		ground.Dir = "b"
		o.Executions[0].Dir = "b"
	case "short":
		o.Grounds.Settings["--short"] = "1"
	case "rebuilt":
		o.Grounds.Build = "other"
	case "refused":
		o.Grounds = &observation.Grounds{Unfit: "it ended before any test ran"}
	case "interrupted":
		o.Signal = "interrupt"
		ground.Unfit = "the earlier run was interrupted"
	case "carried":
		o.Executions[0].ReusedFrom = "0"
		o.Executions[0].Origin.StartedAt = runAt(0, nil).StartedAt
	}
}

func TestWhichStoredResultsMayStand(t *testing.T) {
	// The runs are given oldest first, and the results best first.
	for runs, want := range map[string]string{
		"passed passed":                 "1 0",
		"passed carried":                "0",
		"passed narrowed":               "0",
		"passed elsewhere":              "0",
		"passed refused":                "0",
		"passed interrupted":            "0",
		"passed edited":                 "0",
		"passed short rebuilt":          "0",
		"passed edited+failed":          "0",
		"passed elsewhere+failed":       "0",
		"passed failed":                 "",
		"passed failed passed":          "2",
		"passed narrowed+failed":        "",
		"passed short+failed":           "",
		"passed rebuilt+failed":         "",
		"passed narrowed+failed edited": "",
		"passed failed carried":         "",
	} {
		h := &history{failed: map[string]time.Time{}}
		for minute, words := range slices.Backward(strings.Fields(runs)) {
			o := runAt(minute, nil)
			for word := range strings.SplitSeq(words, "+") {
				alter(o, word)
			}
			x, ok := parseIndex(Index(o))
			if !ok {
				t.Fatalf("%s: the index of run %d does not parse", runs, minute)
			}
			h.add(&storedRun{index: x, run: &run{groups: groupsOf(o), archive: new(archive)}})
		}

		earlier := &Earlier{done: make(chan struct{}), history: h}
		close(earlier.done)
		if err := earlier.narrow(nil); err != nil {
			t.Fatalf("%s: %v", runs, err)
		}
		var got []string
		for r := range earlier.candidates(runAt(0, nil).Grounds.Packages[0]) {
			if !r.endsSearch() {
				got = append(got, r.executions[0].ReusedFrom)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got the results of the runs %q, want %q", runs, got, want)
		}
	}
}

func TestOnlyARunOfTheSameBuildAndSettingsServes(t *testing.T) {
	now := settings{"TZ": "UTC"}
	for word, want := range map[string]string{
		"passed":  "",
		"short":   "it had other settings: --short",
		"rebuilt": "another build of canonrun made it (devel)",
		"refused": "it ended before any test ran",
	} {
		o := runAt(0, now)
		o.Canonrun = "devel"
		alter(o, word)
		got := ""
		if err := misfit(*o, now); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}

func TestTwoRunsSealTheSameSettingDifferently(t *testing.T) {
	secret := settings{"the binaries' arguments": "hunter2"}
	if got := differing(runAt(0, secret).Grounds.Settings, runAt(1, secret).Grounds.Settings); len(got) != 1 {
		t.Errorf("these digests differ: %q; want that of the arguments", got)
	}
}

func TestACarriedResultKeepsItsOrigin(t *testing.T) {
	first := runAt(0, nil)
	results := map[string]*result{}
	addResults(results, *first)

	second := runAt(1, nil)
	second.Executions = results["a"].executions
	clear(results)
	addResults(results, *second)

	got := results["a"].executions[0]
	if want := (observation.Origin{Commit: "commit 0", StartedAt: first.StartedAt}); got.ReusedFrom != "0" || got.Origin != want {
		t.Errorf("got run %s and %v, want run 0 and %v", got.ReusedFrom, got.Origin, want)
	}
}
