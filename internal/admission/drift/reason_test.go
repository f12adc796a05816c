package drift

import (
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/admission/weakening"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

func TestReadTrailers(t *testing.T) {
	for _, c := range []struct {
		message, want string
		malformed     int
	}{
		{"Subject\n\nCanonrun-Reason: TestA: the feature left\n", "TestA=the feature left", 0},
		{"canonrun-reason:TestA: one: two three\r\nCanonrun-Reason: a b/c.go: x y z\r\n", "TestA=one: two three;a b/c.go=x y z", 0},
		{"Canonrun-Reason: TestA: folded\n  over two lines\nSigned-off-by: x", "TestA=folded over two lines", 0},
		{"Squashed\n\n    Canonrun-Reason: `TestA`: it is gone\n    other text", "TestA=it is gone", 0},
		{"See the Canonrun-Reason: TestA: in the docs", "", 0},
		{"Canonrun-Reason: TestA: flaky", "", 1},
		{"Canonrun-Reason: TestA: flaky - ...", "", 1},
		{"Canonrun-Reason: it names no test", "", 1},
		{"Canonrun-Reason: : it names no test", "", 1},
		{"Canonrun-Reason:", "", 1},
	} {
		reasons, malformed := ReadTrailers([]tree.Message{{Commit: "c", Text: c.message}})
		var got []string
		for _, r := range reasons {
			got = append(got, r.What+"="+r.Text)
		}
		if strings.Join(got, ";") != c.want || len(malformed) != c.malformed {
			t.Errorf("%q gives %q and %q", c.message, got, malformed)
		}
	}
}

func TestATrailerExcusesOnlyWhatItNames(t *testing.T) {
	old := &inventory.Test{ID: "m/p.TestOld", File: "p/a_test.go"}
	pair := Pair{old, &inventory.Test{ID: "m/p.TestNew", File: "p/b_test.go"}}
	policy := &inventory.Test{ID: manifest.FileName}
	changes := []Change{
		{Fate: manifest.Removed, Pair: Pair{Old: old}},
		{Fate: manifest.Weakened, Pair: pair, Loss: weakening.Change{File: "help/help.go"}},
		{Fate: manifest.Unlinked, Pair: pair, Requirement: "R-1"},
		{Fate: manifest.Loosened, Pair: Pair{policy, policy}},
	}
	const all = "removed weakened unlinked"
	for what, want := range map[string]string{
		"TestOld": all, "p.TestOld": all, "m/p.*": all, "TestO*": all, "*": all, "p/a_test.go": all, "./p/": all,
		"TestNew": "weakened unlinked", "help/help.go": "weakened", "R-1": "unlinked", "canonrun.toml": "loosened",
		"Old": "", "TestOl": "", "TestOld/sub": "", "m.*": "", "m": "", "a_test.go": "", "toml": "", "[": "",
	} {
		var got []string
		for _, c := range only(changes, func(c Change) bool { return c.namedBy(what) }) {
			got = append(got, string(c.Fate))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s names %q, want %q", what, got, want)
		}
	}
}

func baseOf(s State, lock *manifest.Lock) Base {
	return Base{Name: "main", Tests: copies(s.Tests), Manifest: s.Manifest, Lock: lock}
}

func TestALockedReasonCoversOneLossOnOneBranch(t *testing.T) {
	const a = "p/a_test.go TestA"
	strict := stateOf(a)
	loose := stateOf(a + " exclude=gen")
	looser := stateOf(a + " exclude=gen; p/s_test.go exclude=more")
	lock := strict.Lock
	for range 2 { // The second branch gives the very same reason again.
		base := baseOf(strict, lock)
		if got := codes(since(t, loose, base, lock).Check(everywhere)); got != "policy-loosened" {
			t.Fatalf("with no reason: %q", got)
		}
		request := Request{Branch: since(t, loose, base, lock), Reason: "too short"}
		if _, err := loose.Update(lock, request); err == nil {
			t.Error("two words were taken for a reason")
		}
		request.Reason = "it is generated"
		u, err := loose.Update(lock, request)
		if err != nil {
			t.Fatal(err)
		}
		lock, _ = manifest.ParseLock(u.Lock.Bytes())
		if got := codes(since(t, loose, base, lock).Check(everywhere)); got != "" {
			t.Errorf("with the reason: %q", got)
		}
		if got := codes(since(t, looser, base, lock).Check(everywhere)); got != "policy-loosened" {
			t.Errorf("with a further loss: %q", got)
		}
	}
}

func TestLockWithABaseAsksOnlyForWhatTheBaseHad(t *testing.T) {
	const a, b = "p/a_test.go TestA;", "p/b_test.go TestB;"
	for _, c := range []struct {
		name, base, locked, now, trailer string
		missing                          int
	}{
		{"added and renamed", a, a + b, a + "p/b_test.go TestC code=TestB", "", 0},
		{"added and removed", a, a + b, a, "", 0},
		{"removed", a + b, a + b, a, "", 1},
		{"removed under a trailer", a + b, a + b, a, "TestB", 0},
		{"removed under another's trailer", a + b, a + b, a, "TestA", 1},
	} {
		before := stateOf(c.base)
		lock := stateOf(c.locked).Lock
		now := stateOf(c.now)
		base := baseOf(before, before.Lock)
		base.Trailers = []inventory.Reason{{What: c.trailer, Text: "it is gone"}}
		u, err := now.Update(lock, Request{Branch: since(t, now, base, lock), History: func() []inventory.Test { return nil }})
		if err != nil || len(u.Unexplained) != c.missing {
			t.Errorf("%s: %d changes want a reason, %v", c.name, len(u.Unexplained), err)
		}
	}
}

func TestANewMajorVersionNeedsNoReason(t *testing.T) {
	under := func(module string) State {
		s := stateOf("p/a_test.go TestA")
		s.Tests[0].Package, s.Tests[0].ID, s.Lock.Modules[0].Path = module+"/p", module+"/p.TestA", module
		s.Manifest.Waivers = []manifest.Waiver{{Rule: "skipped-test", Tests: []string{s.Tests[0].ID}}}
		return s
	}
	for _, c := range [][3]string{
		{"m", "m/v2", ""}, {"m/v2", "m/v10", ""}, {"in/m.v2", "in/m.v3", ""}, {"m", "m/vet", "policy-loosened test-removed"},
	} {
		base := baseOf(under(c[0]), nil)
		base.Modules = tree.Modules{{Dir: ".", Path: c[0]}}
		if got := codes(since(t, under(c[1]), base, nil).Check(everywhere)); got != c[2] {
			t.Errorf("from %s to %s: %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

// FuzzReadTrailers requires that each trailer gives a reason or a note, and that a reason can be written as a trailer again.
func FuzzReadTrailers(f *testing.F) {
	f.Add("S\n\nCanonrun-Reason: TestA: a b\n c\r\n")
	f.Add("* canonrun-reason:`a/*.go`: x y z")
	test := &inventory.Test{ID: "m.TestA", File: "a/a_test.go"}
	f.Fuzz(func(t *testing.T, message string) {
		reasons, malformed := ReadTrailers([]tree.Message{{Text: message}})
		if n := len(only(strings.Split(message, "\n"), trailerLine.MatchString)); len(reasons)+len(malformed) != n {
			t.Errorf("%d trailers give %q and %q", n, reasons, malformed)
		}
		for _, r := range reasons {
			Change{Fate: manifest.Removed, Pair: Pair{Old: test}}.namedBy(r.What) // No pattern may panic or hang.
			again, _ := ReadTrailers([]tree.Message{{Text: trailerKey + ": `" + r.What + "`: " + r.Text}})
			if r.What == "" || len(again) != 1 || again[0] != r {
				t.Errorf("%q is read again as %q", r, again)
			}
		}
	})
}
