package drift

import (
	"slices"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

func relocked(t *testing.T, lock *manifest.Lock, declarations string, reviewed ...string) *manifest.Lock {
	t.Helper()
	u, err := stateOf(declarations).Update(lock, Request{Reason: "why", Reviewed: reviewed, History: func() []inventory.Test { return nil }})
	if err != nil {
		t.Fatal(err)
	}
	return u.Lock
}

func union(a, b *manifest.Lock) *manifest.Lock {
	joined, _ := manifest.ParseLock(slices.Concat(a.Bytes(), b.Bytes()))
	return joined
}

func TestJoinedLocksAdmitOneVersion(t *testing.T) {
	const a, pinned = "p/a_test.go TestA", "p/a_test.go TestA role=pinned"
	for _, c := range []struct{ name, base, ours, theirs, tree, want string }{
		{"lifted", a + " build=x", a, a + " build=x", a, ""},
		{"lifted and back", a + " build=x", a, a + " build=x", a + " build=x", "package-drift"},
		{"constrained", a, a + " build=x", a, a + " build=x", ""},
		{"constrained twice", a, a + " build=x", a + " build=y", a + " build=y", "package-drift"},
		{"reassigned", a, pinned, a, pinned, ""},
		{"reassigned and back", a, pinned, a, a, "role-drift"},
		{"edited", pinned, pinned + " code=2", pinned, pinned + " code=2", ""},
		{"edited and back", pinned, pinned + " code=2", pinned, pinned, "test-changed"},
		{"edited twice", pinned, pinned + " code=2", pinned + " code=3", pinned + " code=3", "test-changed"},
	} {
		base := stateOf(c.base).Lock
		joined := union(relocked(t, base, c.ours), relocked(t, base, c.theirs))
		if got := check(stateOf(c.tree), joined); got != c.want {
			t.Errorf("%s: found %q, want %q", c.name, got, c.want)
		}
		if got := check(stateOf(c.tree), relocked(t, joined, c.tree)); got != "" {
			t.Errorf("%s: a new lock leaves %q", c.name, got)
		}
	}
}

func TestALinkToTheOldTextStaysSuspect(t *testing.T) {
	const a, b = "p/a_test.go TestA covers=R-1 text=", "; p/b_test.go TestB covers=R-1"
	const tree, renamed = a + "new" + b, a + "new; p/b_test.go TestC covers=R-1"
	base := stateOf(a + "old").Lock
	joined := union(relocked(t, base, a+"new", "R-1"), relocked(t, base, a+"old"+b))
	got := []string{
		check(stateOf(tree), joined), check(stateOf(tree), relocked(t, joined, tree)),
		check(stateOf(renamed), relocked(t, joined, renamed)), check(stateOf(tree), relocked(t, joined, tree, "R-1")),
	}
	if want := []string{"suspect-link", "suspect-link", "suspect-link", ""}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}
