package evidence

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

// StoreDir is the folder under the root that takes runs when no other is named.
const StoreDir = ".canonrun"

const keptRuns = 20

const runPattern = `\d{8}T\d{6}\.\d{3}Z-\w+`

var runName = regexp.MustCompile(`^` + runPattern + `$`)

// A Store is a root's default place for runs.
type Store struct{ Root string }

func (s Store) runs() string { return filepath.Join(s.Root, StoreDir, "runs") }

// Begin starts the draft of a new run, in a store that git ignores.
func (s Store) Begin(started time.Time, id string) (*Draft, error) {
	draft, err := Begin(filepath.Join(s.runs(), started.UTC().Format("20060102T150405.000Z")+"-"+id))
	if err != nil {
		return nil, err
	}
	ignore := filepath.Join(s.Root, StoreDir, ".gitignore")
	if info, err := os.Lstat(ignore); err != nil || info.Size() == 0 {
		if err := os.WriteFile(ignore, []byte("*\n"), 0o666); err != nil {
			draft.Discard()
			return nil, unwritable(err)
		}
	}
	return draft, nil
}

// Runs returns the folders of the sealed runs, oldest first.
func (s Store) Runs() []string {
	entries, _ := os.ReadDir(s.runs()) // No folder, no runs.
	var runs []string
	for _, entry := range entries {
		if entry.IsDir() && runName.MatchString(entry.Name()) {
			runs = append(runs, filepath.Join(s.runs(), entry.Name()))
		}
	}
	return runs
}

// Prune removes all but the newest runs. What it cannot remove is left for the next run.
func (s Store) Prune() {
	runs := s.Runs()
	for _, run := range runs[:max(0, len(runs)-keptRuns)] {
		_ = s.Remove(run)
	}
}

// Clear removes every sealed run, and returns their number and size. A run that is under way keeps its draft.
func (s Store) Clear() (count int, freed int64, err error) {
	for _, run := range s.Runs() {
		var size int64
		_ = filepath.Walk(run, func(_ string, info os.FileInfo, err error) error { // What cannot be read is not counted.
			if err == nil && info.Mode().IsRegular() {
				size += info.Size()
			}
			return nil
		})
		if err := s.Remove(run); err != nil {
			return count, freed, err
		}
		count = count + 1
		freed = freed + size
	}
	return count, freed, nil
}

// Remove takes one run away. It renames first, so that a half-removed run never stands under a run's name.
func (s Store) Remove(run string) error {
	renamed := filepath.Join(s.runs(), draftPrefix+filepath.Base(run))
	if err := robustio.Rename(run, renamed); err != nil {
		return err
	}
	return os.RemoveAll(renamed)
}

// IsDraft reports whether a file or folder of this name is still being written, or was abandoned.
func IsDraft(name string) bool { return strings.HasPrefix(name, draftPrefix) }

// IsOutput reports whether a folder with this name and these entries is one
// that canonrun wrote: a store or a sealed run or scenario.
func IsOutput(name string, entries []os.DirEntry) bool {
	marks := []string{SumsFile, "run.json", "traceability.json", "scenario.json", "scenario.md"}
	found := 0
	for _, entry := range entries {
		if slices.Contains(marks, entry.Name()) {
			found++
		}
	}
	isGo := func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), ".go") }
	return name == StoreDir || found == 3 && !slices.ContainsFunc(entries, isGo)
}
