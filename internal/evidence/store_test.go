package evidence

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// privateTemp keeps a test away from the runs in the developer's temporary folder.
func privateTemp(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
}

// runSize is that of each run that storeRun seals: one file and its checksum.
const runSize = int64(5 + 64 + len("  f\n"))

func storeRun(t *testing.T, s Store, second int64) string {
	t.Helper()
	d, err := s.Begin(time.Unix(second, 0), "id", t.Logf)
	must(t, err)
	defer d.Discard()
	must(t, d.SealWith([]Document{NewDocument("f", []byte("12345"))}))
	return d.Target
}

func wantRuns(t *testing.T, s Store, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, s.Runs()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestSurplus(t *testing.T) {
	// A run is written as its root's letter, its age, and a plus for each byte.
	for name, c := range map[string]struct {
		runs, sealed string
		limit        room
		want         string
	}{
		"all fit":                             {"a1+ a2+ b3+", "a1+", room{3, 3}, ""},
		"the oldest go":                       {"a1 a2 a3 a4", "a1", room{2, 9}, "a3 a4"},
		"a quiet root keeps its last":         {"a1 a2 a3 a4 b5 b6", "a1", room{4, 9}, "a4 b6"},
		"and does so when bytes are short":    {"a1+ a2+ a3+ b4++", "a1+", room{9, 4}, "a3+"},
		"old roots leave room for a history":  {"a1 a2 a3 b4 c5 d6 e7", "a1", room{4, 9}, "a3 d6 e7"},
		"a huge new run costs no other":       {"a1++++ a2+ b3+", "a1++++", room{3, 2}, ""},
		"a long run is sealed after others":   {"a1 a2 a3", "a3", room{2, 9}, "a2"},
		"no older run takes the last's place": {"a1+ b2+++ b3+", "a1+", room{9, 3}, "b2+++ b3+"},
	} {
		var runs []storedRun
		for run := range strings.FieldsSeq(c.runs) {
			runs = append(runs, storedRun{dir: run, key: run[:1], size: int64(strings.Count(run, "+"))})
		}
		if got := strings.Join(surplus(runs, c.sealed, c.limit), " "); got != c.want {
			t.Errorf("%s: removes %q, want %q", name, got, c.want)
		}
	}
}

func TestPruneAndClearRemoveOnlySealedRuns(t *testing.T) {
	privateTemp(t)
	cache := t.TempDir()
	busy := NewStore(cache, t.TempDir())
	quiet := NewStore(cache, t.TempDir())
	other := storeRun(t, quiet, 1)
	oldest := storeRun(t, busy, 2)
	older := storeRun(t, busy, 3)
	newest := storeRun(t, busy, 4)
	copied := oldest + ".copy"
	must(t, os.Mkdir(copied, 0o777))
	underWay, err := busy.Begin(time.Unix(0, 0), "id", t.Logf)
	must(t, err)
	defer underWay.Discard()
	reader, err := Open(oldest)
	must(t, err)
	if runtime.GOOS == "windows" { // An open folder cannot be renamed there.
		must(t, reader.Close())
	}

	limit := room{runs: 9, bytes: 3 * runSize}
	busy.prune(newest, limit)
	wantRuns(t, busy, newest, older)
	if runtime.GOOS != "windows" {
		if _, err := reader.ReadFile("f"); !errors.Is(err, ErrRemoved) {
			t.Errorf("reading a pruned run: %v", err)
		}
		must(t, reader.Close())
	}

	// A run is measured once, so the next pruning does not see this file.
	must(t, os.WriteFile(filepath.Join(older, "late"), []byte("x"), 0o666))
	busy.prune(newest, limit)
	wantRuns(t, busy, newest, older)

	if count, freed, err := busy.Clear(); count != 2 || freed != 2*runSize+1 || err != nil {
		t.Errorf("removed %d runs of %d bytes: %v", count, freed, err)
	}
	wantRuns(t, busy)
	wantRuns(t, quiet, other)
	if files := busy.sizeFiles(); len(files) != 1 {
		t.Errorf("sizes of runs: %v, want one", files)
	}
	for _, spared := range []string{copied, underWay.Dir} {
		_, err := os.Stat(spared)
		must(t, err)
	}
}

func TestStoreFallsBackToAPrivateFolder(t *testing.T) {
	privateTemp(t)
	cache := filepath.Join(t.TempDir(), "cache")
	must(t, os.WriteFile(cache, nil, 0o666))
	s := NewStore(cache, t.TempDir())
	first := storeRun(t, s, 1)
	must(t, os.Remove(cache))
	must(t, os.MkdirAll(s.cached, 0o777))
	second := storeRun(t, s, 2)

	wantRuns(t, s, second, first)
	if got := []string{filepath.Dir(second), filepath.Dir(first)}; !slices.Equal(got, s.Folders()) {
		t.Errorf("stored in %v, want %v", got, s.Folders())
	}
	if runtime.GOOS == "windows" {
		return
	}
	for _, dir := range s.Folders() {
		info, err := os.Stat(dir)
		must(t, err)
		if info.Mode().Perm() != 0o700 {
			t.Errorf("%s has mode %v", dir, info.Mode())
		}
	}

	// A link in the temporary folder may be anyone's.
	must(t, os.Rename(s.temporary, s.temporary+"-moved"))
	must(t, os.Symlink(s.temporary+"-moved", s.temporary))
	wantRuns(t, s, second)
	if _, err := NewStore("", s.Root).Begin(time.Unix(3, 0), "id", t.Logf); err == nil {
		t.Error("a run was begun behind a link")
	}
}
