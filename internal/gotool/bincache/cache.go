// Package bincache keeps test binaries between runs, within a limit, and how long each took to run.
package bincache

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/robustio"

	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// Limit bounds the kept binaries, except for those of the latest run.
// Two hundred packages of a large command take about 2.5 GiB.
const Limit = 8 << 30

// The folders of a cache. The cache's own folder may hold other things, which
// canonrun never touches.
const (
	binariesDir = "binaries-v1"
	workDir     = "work-v1"
	timingsDir  = "timings-v1"
	notesDir    = "notes-v1"
)

// Dir returns CANONRUN_CACHE, else a folder in the user's cache, else "".
func Dir(environ []string) string {
	dir := proc.Getenv(environ, "CANONRUN_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		dir = filepath.Join(base, "canonrun")
	}
	dir, _ = filepath.Abs(dir) // It fails only without a working directory, and then gives "".
	return dir
}

// Folders returns the folders that canonrun writes in a cache.
func Folders(dir string) []string {
	if dir == "" {
		return nil
	}
	return []string{
		filepath.Join(dir, binariesDir), filepath.Join(dir, workDir), filepath.Join(dir, timingsDir), filepath.Join(dir, aliasesDir),
		filepath.Join(dir, notesDir),
	}
}

// A Cache keeps test binaries between runs, and gives one run a private folder.
//
// An entry is a file named "<key>.<hash of its content>", so it lands in one
// step and shows its own damage. A run uses hard links to the entries: removing
// one never disturbs a run beside it.
type Cache struct {
	// Work is this run's own folder.
	Work string
	// Problem says why nothing is kept, if that was not asked for.
	Problem error

	dir     string // empty if nothing is kept
	lock    *flock.Flock
	opened  time.Time
	entries map[string]string // key to hash
}

// Open opens the cache at dir. If dir is empty, cannot be written or lets no
// program start, the run keeps nothing and works where go would: under GOTMPDIR, which may be empty.
func Open(dir, goTmpDir string) (*Cache, error) {
	c := &Cache{opened: time.Now(), entries: map[string]string{}}
	if dir != "" {
		c.Problem = c.open(dir)
		if c.Problem == nil {
			return c, nil
		}
	}
	work, err := newWork(goTmpDir)
	if err != nil {
		return nil, fmt.Errorf("no folder for the test binaries: %w; set GOTMPDIR to one that can hold programs", err)
	}
	c.Work = work
	return c, nil
}

// newWork makes a folder from which programs can be started.
func newWork(parent string) (string, error) {
	work, err := os.MkdirTemp(parent, workPrefix)
	if err != nil {
		return "", err
	}
	probe := filepath.Join(work, "probe.exe")
	if err := os.WriteFile(probe, nil, 0o700); err != nil {
		return "", errors.Join(err, os.RemoveAll(work))
	}
	if _, err := exec.LookPath(probe); err != nil {
		return "", errors.Join(fmt.Errorf("no program may start from %s, as on a noexec mount", filepath.Dir(work)), os.RemoveAll(work))
	}
	return filepath.Abs(work)
}

// workPrefix is go's own: some code looks for it in os.Args[0] to tell that it is under test.
const workPrefix = "go-build"

func (c *Cache) open(dir string) error {
	for _, folder := range Folders(dir) {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(filepath.Join(dir, binariesDir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		key, sum, _ := strings.Cut(entry.Name(), ".")
		c.entries[key] = sum
	}
	removeAbandonedWork(dir)
	c.Work, err = newWork(filepath.Join(dir, workDir))
	if err != nil {
		return err
	}
	c.lock = flock.New(filepath.Join(c.Work, "lock"))
	if err := c.lock.Lock(); err != nil {
		return errors.Join(err, os.RemoveAll(c.Work))
	}
	c.dir = dir
	return nil
}

// removeAbandonedWork removes the folders of killed runs. A live run holds the lock of its own.
func removeAbandonedWork(dir string) {
	entries, _ := os.ReadDir(filepath.Join(dir, workDir))
	for _, entry := range entries {
		work := filepath.Join(dir, workDir, entry.Name())
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue // Its run may be about to take the lock.
		}
		lock := flock.New(filepath.Join(work, "lock"))
		if free, _ := lock.TryLock(); free {
			_ = lock.Close()
			_ = os.RemoveAll(work) // The next run tries again.
		}
	}
}

// Close removes the run's own folder.
func (c *Cache) Close() {
	if c.lock != nil {
		_ = c.lock.Close()
	}
	_ = os.RemoveAll(c.Work) // A later run sweeps up what is left.
}

func (c *Cache) entry(key, sum string) string { return filepath.Join(c.dir, binariesDir, key+"."+sum) }

// Keeps reports whether binaries outlast the run.
func (c *Cache) Keeps() bool { return c.dir != "" }

// Fetch puts the entry of a key at path, if there is a sound one. It removes a damaged one.
func (c *Cache) Fetch(key, path string) bool {
	want, ok := c.entries[key]
	if !ok {
		return false
	}
	entry := c.entry(key, want)
	if restore(entry, path, want) {
		_ = os.Chtimes(entry, time.Time{}, time.Now()) // It only orders the trimming.
		return true
	}
	_ = os.Remove(path)
	_ = os.RemoveAll(entry)
	return false
}

// restore puts an entry at path, and reports whether it has the wanted hash and can be started.
func restore(entry, path, want string) bool {
	info, err := os.Lstat(entry)
	if err != nil || !info.Mode().IsRegular() || LinkOrCopy(entry, path) != nil {
		return false
	}
	if got, err := tree.FileQuickSum(path); err != nil || got != want {
		return false
	}
	// Archives of CI caches can lose the permission to execute.
	return info.Mode()&0o100 != 0 || os.Chmod(path, 0o755) == nil
}

// A Staged is a file that is ready to be kept. The zero value stands for one that cannot be.
type Staged struct{ path, sum string }

// Stage hashes the file at path and sets it aside, so that what then happens at path does not reach the cache.
func (c *Cache) Stage(path string) Staged {
	if !c.Keeps() {
		return Staged{}
	}
	aside := path + ".keep"
	sum, err := tree.FileQuickSum(path)
	if err != nil || LinkOrCopy(path, aside) != nil {
		return Staged{}
	}
	return Staged{aside, sum}
}

// Store keeps a staged file. A failure costs only a link in the next run.
func (c *Cache) Store(key string, file Staged) {
	if file.path != "" {
		_ = robustio.Rename(file.path, c.entry(key, file.sum))
		_ = os.Remove(file.path)
	}
}

// Trim removes the entries that were used longest ago until limit holds. It
// spares those that this run used.
func (c *Cache) Trim(limit int64) {
	if c.dir == "" {
		return
	}
	c.trim(filepath.Join(c.dir, binariesDir), limit)
	c.trim(filepath.Join(c.dir, notesDir), notesLimit)
}

func (c *Cache) trim(folder string, limit int64) {
	files, total := filesIn(folder)
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files {
		// File times are coarser than the clock.
		if total <= limit || file.ModTime().After(c.opened.Add(-time.Second)) {
			return
		}
		if os.RemoveAll(filepath.Join(folder, file.Name())) == nil {
			total -= cost(file)
		}
	}
}

// cost counts a block even for an empty entry, so that those are bounded too.
func cost(file fs.FileInfo) int64 { return max(file.Size(), 4096) }

func filesIn(dir string) (files []fs.FileInfo, total int64) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
			total += cost(info)
		}
	}
	return files, total
}

// Clean empties the cache at dir, and returns the bytes that it freed. Runs
// that are under way go on.
func Clean(dir string) (int64, error) {
	_, total := filesIn(filepath.Join(dir, binariesDir))
	removeAbandonedWork(dir)
	return total, errors.Join(os.RemoveAll(filepath.Join(dir, binariesDir)), os.RemoveAll(filepath.Join(dir, timingsDir)),
		os.RemoveAll(filepath.Join(dir, notesDir)))
}

// LinkOrCopy serves file systems without hard links too.
func LinkOrCopy(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	source, _, err := tree.OpenRegular(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o777)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
