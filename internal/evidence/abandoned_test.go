package evidence

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/canonrun/canonrun/internal/tree"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func TestBeginRemovesOnlyTheDraftsOfKilledRuns(t *testing.T) {
	dir := t.TempDir()
	begin := func(name string) *Draft {
		d, err := Begin(filepath.Join(dir, name))
		must(t, err)
		t.Cleanup(d.Discard)
		must(t, d.Write("raw/a", nil))
		return d
	}
	aged := func(name string, age time.Duration) string {
		must(t, os.Chtimes(name, time.Time{}, time.Now().Add(-age)))
		return name
	}
	// foreign is a draft of another machine, with its lock file.
	foreign := func(name string, age time.Duration) []string {
		name = filepath.Join(dir, tree.DraftPrefix+name)
		must(t, os.Mkdir(name, 0o777))
		must(t, os.WriteFile(name+".0123abcd.lock", nil, 0o666))
		return []string{aged(name, age), aged(name+".0123abcd.lock", age)}
	}
	live := begin("live")
	killed := begin("killed.zip")
	must(t, os.WriteFile(killed.Dir+packedSuffix, nil, 0o666))
	must(t, killed.lock.Close()) // As the system does for a process that dies.
	foreign(rand.Text(), 50*time.Hour)
	want := append(foreign(rand.Text(), time.Hour), aged(live.Dir, 50*time.Hour), aged(live.lock.Path(), 50*time.Hour))
	want = append(want, foreign("notes", 50*time.Hour)...) // No run gives this name.

	next := begin("next")
	must(t, next.SealWith(nil))
	next.Discard()
	got, err := filepath.Glob(filepath.Join(dir, "*"))
	must(t, err)
	if diff := cmp.Diff(slices.Sorted(slices.Values(append(want, next.Target))), got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
