package evidence

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// The limits of the store, for all roots together.
const (
	storedRuns  = 500
	storedBytes = 2 << 30
)

// sizeName matches the empty file beside a run whose name gives the run's size. With these, pruning measures a run only once.
var sizeName = regexp.MustCompile(`^(` + runPattern + `)\.(\d{1,15})\.size$`)

// Prune brings the runs of all roots within the limits. The run that was just sealed stays, whatever its size.
// What cannot be removed is left for the next run.
func (s Store) Prune(sealed string) { s.prune(sealed, room{runs: storedRuns, bytes: storedBytes}) }

func (s Store) prune(sealed string, limit room) {
	runs := s.allRuns()
	sizes := map[string]int64{}
	for _, file := range s.sizeFiles() {
		sizes[file.run] = file.size
	}
	for i, run := range runs {
		size, known := sizes[run.dir]
		if !known {
			size = measure(run.dir)
			_ = os.WriteFile(fmt.Sprintf("%s.%d.size", run.dir, size), nil, 0o666) // Without it, the run is measured again.
		}
		runs[i].size = size
	}

	for _, run := range slices.Backward(surplus(runs, sealed, limit)) {
		_ = s.Remove(run)
	}
	s.removeStaleSizes()
	s.removeStaleIndexes()
}

// room is how much more the store can take.
type room struct {
	runs  int
	bytes int64
}

// take makes room for a run, if it fits.
func (r *room) take(run storedRun) bool {
	if r.runs == 0 || run.size > r.bytes {
		return false
	}
	r.runs--
	r.bytes -= run.size
	return true
}

// surplus returns the folders of the runs that do not fit. Both lists are newest first.
//
// Room goes first to the run that was just sealed, then to the newest run of each root, and then to the others by age.
// The second kind gets only half of the places in that way, or checkouts that are long gone would leave none for a history.
func surplus(runs []storedRun, sealed string, left room) []string {
	kept := map[string]bool{sealed: true}
	reserved := left.runs / 2
	for _, run := range runs {
		if run.dir == sealed && !left.take(run) {
			left.runs-- // It is too large by itself, so removing the others for its bytes would not help.
		}
	}

	seen := map[string]bool{}
	for _, run := range runs {
		claims := !seen[run.key] && !kept[run.dir] && reserved > 0
		seen[run.key] = true
		if claims && left.take(run) {
			kept[run.dir] = true
			reserved--
		}
	}

	// A root that loses a run loses its older ones too, so that none of those passes for the last.
	var dirs []string
	cut := map[string]bool{}
	for _, run := range runs {
		stays := kept[run.dir] || !cut[run.key] && left.take(run)
		if !stays {
			cut[run.key] = true
			dirs = append(dirs, run.dir)
		}
	}
	return dirs
}

// A sizeFile is a file that sizeName matches.
type sizeFile struct {
	path, run string
	size      int64
	// stale means that the run is gone.
	stale bool
}

func (s Store) sizeFiles() []sizeFile {
	var files []sizeFile
	for _, dir := range s.Folders() {
		present := map[string]bool{}
		for _, entry := range readOwnFolder(dir) { // In order of names, so a run comes before its size.
			present[entry.Name()] = true
			if m := sizeName.FindStringSubmatch(entry.Name()); m != nil {
				size, _ := strconv.ParseInt(m[3], 10, 64) // The pattern admits only what fits.
				files = append(files, sizeFile{
					path: filepath.Join(dir, entry.Name()), run: filepath.Join(dir, m[1]), size: size, stale: !present[m[1]],
				})
			}
		}
	}
	return files
}

func (s Store) removeStaleSizes() {
	for _, file := range s.sizeFiles() {
		if file.stale {
			_ = os.Remove(file.path) // The next run tries again.
		}
	}
}

// measure adds up the files of a folder. What cannot be read is not counted.
func measure(dir string) (size int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return nil
	})
	return size
}
