package evidence

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/canonrun/canonrun/internal/tree"
)

// runPattern is the name of a stored run: when it started, its id, and the key of its root.
const runPattern = `\d{8}T\d{6}\.\d{3}Z-\w+-([0-9a-f]{16})`

var runName = regexp.MustCompile(`^` + runPattern + `$`)

// A Store holds the runs of one root that were given no --out. All roots share its folders, and its limits.
type Store struct {
	Root string
	// key tells this root's runs from those of others.
	key string
	// cached is the folder in canonrun's cache, or "" if there is no cache. temporary takes the runs that it cannot.
	cached, temporary string
}

// NewStore returns a root's store, for the cache at cacheDir, which may be "". It creates nothing.
func NewStore(cacheDir, root string) Store {
	s := Store{
		Root:      root,
		key:       fmt.Sprintf("%.8x", sha256.Sum256([]byte(tree.ResolveExisting(root)))),
		temporary: filepath.Join(tree.ResolveExisting(os.TempDir()), fmt.Sprint("canonrun-runs-", os.Getuid())),
	}
	if cacheDir != "" {
		s.cached = filepath.Join(tree.ResolveExisting(cacheDir), "runs-v1")
	}
	return s
}

// Folders returns the folders that the store may write.
func (s Store) Folders() []string {
	if s.cached == "" {
		return []string{s.temporary}
	}
	return []string{s.cached, s.temporary}
}

// Begin starts the draft of a new run. If the cache cannot take it, it goes to the temporary folder, and notef says so.
func (s Store) Begin(started time.Time, id string, notef func(format string, args ...any)) (*Draft, error) {
	name := started.UTC().Format("20060102T150405.000Z") + "-" + id + "-" + s.key

	problem := errors.New("there is no cache folder")
	if s.cached != "" {
		draft, err := beginPrivate(s.cached, name)
		if err == nil {
			return draft, nil
		}
		problem = err
	}

	draft, err := beginPrivate(s.temporary, name)
	if err != nil {
		return nil, unwritable(fmt.Errorf("%w, and %w", problem, err))
	}
	notef("storing the run in %s: %v; set CANONRUN_CACHE to a writable folder of your own", s.temporary, problem)
	return draft, nil
}

// beginPrivate starts a draft in a folder that no other user can enter, since a run holds what tests printed.
func beginPrivate(dir, name string) (*Draft, error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	info, err := statOwnFolder(dir)
	if err != nil {
		return nil, err
	}
	if mode := info.Mode().Perm(); mode&0o077 != 0 { // An archive that restored the cache may have widened it.
		if err := os.Chmod(dir, mode&0o700); err != nil {
			return nil, err
		}
	}

	// CI systems often want the cache inside the checkout.
	ignore := filepath.Join(dir, ".gitignore")
	if info, err := os.Lstat(ignore); err != nil || info.Size() == 0 {
		if err := os.WriteFile(ignore, []byte("*\n"), 0o666); err != nil {
			return nil, err
		}
	}
	return newDraft(filepath.Join(dir, name))
}

// statOwnFolder refuses a link, and what is another user's: anyone can take a name in the temporary folder.
func statOwnFolder(dir string) (fs.FileInfo, error) {
	info, err := os.Lstat(dir)
	if err == nil && (!info.IsDir() || !isOwn(info)) {
		return nil, fmt.Errorf("%s is not a folder of this user's", dir)
	}
	return info, err
}

// A storedRun is a sealed run of any root.
type storedRun struct {
	dir, key string
	// size is in bytes. Only Prune fills it in.
	size int64
}

// readOwnFolder lists one of the store's folders. One that is absent or is not the user's holds nothing.
func readOwnFolder(dir string) []fs.DirEntry {
	if _, err := statOwnFolder(dir); err != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	return entries
}

// allRuns returns the runs of every root, newest first.
func (s Store) allRuns() []storedRun {
	var runs []storedRun
	for _, dir := range s.Folders() {
		for _, entry := range readOwnFolder(dir) {
			if m := runName.FindStringSubmatch(entry.Name()); m != nil && entry.IsDir() {
				runs = append(runs, storedRun{dir: filepath.Join(dir, entry.Name()), key: m[1]})
			}
		}
	}
	slices.SortFunc(runs, func(a, b storedRun) int { return strings.Compare(filepath.Base(b.dir), filepath.Base(a.dir)) })
	return runs
}

// Runs returns the folders of the root's sealed runs, the one that started last first. It opens none of them.
// Another process may prune one at any time: it is then absent, or reading it fails with ErrRemoved.
func (s Store) Runs() []string {
	var dirs []string
	for _, run := range s.allRuns() {
		if run.key == s.key {
			dirs = append(dirs, run.dir)
		}
	}
	return dirs
}

// OldFolder returns the folder in which an earlier release left runs of the root, or "". Nothing there is ever removed.
func (s Store) OldFolder() string {
	dir := filepath.Join(s.Root, tree.StoreDir, "runs")
	if entries, _ := os.ReadDir(dir); len(entries) == 0 {
		return ""
	}
	return dir
}

// Clear removes the root's sealed runs, and returns their number and size. A run that is under way keeps its draft.
func (s Store) Clear() (count int, freed int64, err error) {
	defer s.removeStaleSizes()
	defer s.removeStaleIndexes()
	for _, run := range slices.Backward(s.Runs()) { // If it stops halfway, the newest run is still the newest.
		size := measure(run)
		if err := s.Remove(run); err != nil {
			return count, freed, err
		}
		count++
		freed += size
	}
	return count, freed, nil
}

// Remove takes one run away, if it is still there. It renames first, so that a half-removed run never stands under a run's name.
func (s Store) Remove(run string) error {
	renamed := filepath.Join(filepath.Dir(run), tree.DraftPrefix+rand.Text())
	if err := robustio.Rename(run, renamed); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(renamed)
}
