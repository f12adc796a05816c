package gotool

import (
	"fmt"
	"path/filepath"
	"slices"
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
	// MayUseC says that it is no Go file, or one that imports "C".
	MayUseC bool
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
		sums[i] = f.look(file).Sum
	}
	return sums
}

// mayUseC goes by what quickSums has seen of the files.
func (f *installedFiles) mayUseC(files []string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.ContainsFunc(files, func(file string) bool { return f.sums[file].MayUseC || f.sums[file].Sum == "" })
}

func (f *installedFiles) look(file string) installedFile {
	changed := tree.LastChange(file)
	f.mu.Lock()
	known := f.sums[file]
	f.mu.Unlock()
	if known.Changed == changed.UnixNano() {
		return known
	}

	sum, err := tree.FileQuickSum(file)
	now := installedFile{Sum: fmt.Sprint(sum, err == nil), MayUseC: filepath.Ext(file) != ".go" || importsC(file)}
	if time.Since(changed) > settled {
		now.Changed = changed.UnixNano()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sums[file] = now
	f.grown = f.grown || now != known
	return now
}
