package drift

import (
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

func TestConvertOldLock(t *testing.T) {
	const (
		plain  = "p/a_test.go TestA"
		linked = "p/a_test.go TestA covers=R-1"
		both   = "p/a_test.go TestA; p/a_test.go TestB"
	)
	disputed := func(s State) { s.Tests[0].DisputedAttrs = []string{"R-1"} }
	secondIsSpec := func(s State) {
		s.Tests[1].Kind = inventory.KindSpec
		s.Tests[1].Framework = "ginkgo"
	}
	secondIsScenario := func(s State) { s.Tests[1].Kind = inventory.KindScenario }
	for _, c := range []struct {
		name        string
		rules       int
		locked, now string
		edit        func(State)
		want        string
	}{
		{"a misread link", 1, linked, plain, disputed, "old-lock"},
		{"a link that left", 1, linked, plain, func(State) {}, "test-changed"},
		{"a link that rules 2 read", 2, linked, plain, disputed, "test-changed"},
		{"a spec", 1, plain, both, secondIsSpec, "old-lock"},
		{"a spec in a new file", 1, plain, plain + "; p/b_test.go TestB covers=R-1", secondIsSpec, "old-lock"},
		{"a spec that rules 2 would lock", 2, plain, both, secondIsSpec, "test-added"},
		{"a scenario", 2, plain, both, secondIsScenario, "old-lock"},
		{"a new test", 1, plain, both, func(State) {}, "test-added"},
		{"a removed test", 1, both, plain, func(State) {}, "test-removed"},
		{"nothing lacks", 2, linked, linked, func(State) {}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			old := stateOf(c.locked).Lock
			old.Rules = c.rules
			now := stateOf(c.now)
			c.edit(now)

			lock, filledIn := now.ConvertOldLock(old)
			now.MarkSuspects(lock)
			if got := codes(append(filledIn, now.Check(lock, everywhere)...)); got != c.want {
				t.Errorf("found %q, want %q", got, c.want)
			}
			needsReason := c.want == "test-changed" || c.want == "test-removed"
			if u, err := now.Update(lock, Request{}); err != nil || (u.Lock == nil) != needsReason {
				t.Errorf("without a reason, Update gave %v, %v", u.Lock, err)
			}
		})
	}
}
