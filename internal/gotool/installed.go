package gotool

import (
	"fmt"
	"sync"
	"time"

	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/tree"
)

// settled is how old a file must be for its time to show any later edit, even on a file system with a coarse clock.
const settled = 2 * time.Second

// installedFiles hashes the files of the toolchain and of downloaded modules. They are many and seldom change,
// so it reads one again only if the system says that it was touched. It is safe for concurrent use.
type installedFiles struct {
	mu    sync.Mutex
	sums  map[string]installedFile
	grown bool
}

type installedFile struct {
	Changed int64
	Sum     string
}

func (u *Unit) installedQuestion() []string { return []string{"installed files", u.dir()} }

func (u *Unit) recallInstalled() *installedFiles {
	sums, found := bincache.Recall[map[string]installedFile](u.Notes, u.installedQuestion()...)
	if !found || sums == nil {
		sums = map[string]installedFile{}
	}
	return &installedFiles{sums: sums}
}

// keepInstalled follows the last call of quickSums.
func (u *Unit) keepInstalled(f *installedFiles) {
	if f.grown {
		bincache.Keep(u.Notes, f.sums, u.installedQuestion()...)
		f.grown = false
	}
}

// quickSums has one answer for all files that cannot be read: go builds with none of them.
func (f *installedFiles) quickSums(files []string) []string {
	sums := make([]string, len(files))
	for i, file := range files {
		sums[i] = f.quickSum(file)
	}
	return sums
}

func (f *installedFiles) quickSum(file string) string {
	changed := tree.LastChange(file)
	f.mu.Lock()
	known := f.sums[file]
	f.mu.Unlock()
	if known.Changed == changed.UnixNano() {
		return known.Sum
	}

	sum, err := tree.FileQuickSum(file)
	sum = fmt.Sprint(sum, err == nil)
	if time.Since(changed) > settled {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.sums[file] = installedFile{changed.UnixNano(), sum}
		f.grown = true
	}
	return sum
}
