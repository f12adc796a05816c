package inputs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/canonrun/canonrun/internal/tree"
)

const (
	absent = "absent"
	// largestFile bounds the time that one file may cost every run.
	largestFile = 256 << 20
)

// An access is a path, as it is recorded, and whether its content matters.
type access struct {
	name   string
	opened bool
}

// A sight is what a path holds at present.
type sight struct {
	state string
	// problem says why the state cannot be told.
	problem string
	folder  bool
	changed time.Time
}

// A memo computes the value of each key once.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	if m.values == nil {
		m.values = map[K]func() V{}
	}
	if m.values[key] == nil {
		m.values[key] = sync.OnceValue(compute)
	}
	value := m.values[key]
	m.mu.Unlock()
	return value()
}

type disk struct {
	root string
	// sums holds the SHA-256 of the files under the root that need no hashing.
	sums   map[string]string
	sights memo[access, sight]
}

func newDisk(root string, sums map[string]string) *disk { return &disk{root: root, sums: sums} }

func (d *disk) path(name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(d.root, name)
}

func (d *disk) look(a access) sight {
	return d.sights.get(a, func() sight { return see(d.path(a.name), a.opened, d.sums[a.name]) })
}

// see takes the SHA-256 of the file, if that is known.
func see(path string, opened bool, sum string) (s sight) {
	if target, err := os.Readlink(path); err == nil {
		s.state = fmt.Sprintf("link %.8x ", sha256.Sum256([]byte(target)))
	}
	info, err := os.Stat(path)
	if err != nil {
		return s.failed(err)
	}
	s.folder = info.IsDir()
	s.state += info.Mode().String()
	content := ""
	switch {
	case info.Mode().IsRegular() && !opened:
		content = fmt.Sprint(info.Size())
	case !opened || info.Mode()&fs.ModeCharDevice != 0:
		if s.folder {
			s.changed = tree.LastChange(path)
		}
		return s
	case s.folder:
		content, err = listingDigest(path)
	case !info.Mode().IsRegular():
		return sight{problem: "is no regular file"}
	case sum != "":
		content = sum
	case info.Size() > largestFile:
		return sight{problem: "is too large to compare"}
	default:
		content, err = tree.FileSHA256(path)
	}
	if err != nil {
		return s.failed(err)
	}
	// The time is taken last, so that it covers a write during the hashing.
	s.state = fmt.Sprintf("%s %.32s", s.state, content)
	s.changed = tree.LastChange(path)
	return s
}

func (s sight) failed(err error) sight {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR),
		errors.Is(err, syscall.EINVAL), errors.Is(err, syscall.ENAMETOOLONG):
		s.state += absent
	case errors.Is(err, fs.ErrPermission):
		s.state += " denied"
	default:
		s.problem = "cannot be read"
	}
	return s
}

// isOwnEntry reports whether a name is that of one of canonrun's folders, which come and go with each run.
func isOwnEntry(name string) bool { return strings.HasPrefix(name, ".canonrun") }

func listingDigest(path string) (string, error) {
	entries, err := os.ReadDir(path)
	hash := sha256.New()
	for _, entry := range entries {
		if !isOwnEntry(entry.Name()) {
			fmt.Fprintf(hash, "%q %s\n", entry.Name(), entry.Type())
		}
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil)), err
}
