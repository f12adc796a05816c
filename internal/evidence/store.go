package evidence

import (
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/canonrun/canonrun/internal/tree"
)

const keptRuns = 20

const runPattern = `\d{8}T\d{6}\.\d{3}Z-\w+`

var runName = regexp.MustCompile(`^` + runPattern + `$`)

// A Store is a root's default place for runs.
type Store struct{ Root string }

func (s Store) runs() string { return filepath.Join(s.Root, tree.StoreDir, "runs") }

// Begin starts the draft of a new run, in a store that git ignores.
func (s Store) Begin(started time.Time, id string) (*Draft, error) {
	draft, err := Begin(filepath.Join(s.runs(), started.UTC().Format("20060102T150405.000Z")+"-"+id))
	if err != nil {
		return nil, err
	}
	ignore := filepath.Join(s.Root, tree.StoreDir, ".gitignore")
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
		count++
		freed += size
	}
	return count, freed, nil
}

// Remove takes one run away. It renames first, so that a half-removed run never stands under a run's name.
func (s Store) Remove(run string) error {
	renamed := filepath.Join(s.runs(), tree.DraftPrefix+filepath.Base(run))
	if err := robustio.Rename(run, renamed); err != nil {
		return err
	}
	return os.RemoveAll(renamed)
}
