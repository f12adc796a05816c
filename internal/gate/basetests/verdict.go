package basetests

import (
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/runner/events"
)

// binary stands, among the names of tests, for what happens outside any test: in init or TestMain.
const binary = ""

// outcomes is what one run of a package gave.
type outcomes struct {
	// ends holds the worst end of each test and subtest that began.
	ends map[string]events.Action
	// output holds, by top-level test, what its failures printed.
	output   map[string]string
	timedOut bool
}

// A verdict follows the failures of one package through the rounds.
type verdict struct {
	first outcomes
	// failing holds the tests and subtests that have always failed on the branch's code, and always passed on the base's.
	failing map[string]bool
	// doubts says, by top-level test, why a failure in it does not count.
	doubts map[string]string
}

func newVerdict(first outcomes) *verdict {
	v := &verdict{first: first, failing: map[string]bool{}, doubts: map[string]string{}}
	for name, end := range first.ends {
		if end == events.Fail {
			v.failing[name] = true
		}
	}
	return v
}

func (v *verdict) stands() bool { return len(v.failing) > 0 }

// repeatable is false after a timeout, which each round would have to wait for again.
func (v *verdict) repeatable() bool { return v.stands() && !v.first.timedOut }

func (v *verdict) sawOnBase(o outcomes) {
	v.keep(o, events.Pass, "fails, but does not always pass on the base's own code either")
}

func (v *verdict) sawOnBranch(o outcomes) { v.keep(o, events.Fail, "failed, but not each time") }

// keep drops the failures that did not end as wanted.
func (v *verdict) keep(o outcomes, wanted events.Action, doubt string) {
	for name := range v.failing {
		if o.ends[name] != wanted {
			delete(v.failing, name)
			v.doubts[topLevel(name)] = doubt
		}
	}
}

// failedIn returns, sorted, the innermost failures that stand in a top-level test.
func (v *verdict) failedIn(test string) []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(v.failing)), func(name string) bool { return topLevel(name) != test })
	isParent := map[string]bool{}
	for _, name := range names {
		for i, c := range name {
			if c == '/' {
				isParent[name[:i]] = true
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return isParent[name] })
}

// doubt says why a top-level test with no failure that stands is not judged, or is "" if it is.
func (v *verdict) doubt(test string) string {
	if v.first.ends[test] == "" {
		return "did not get to run to its end on this code"
	}
	return v.doubts[test]
}

func topLevel(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}
