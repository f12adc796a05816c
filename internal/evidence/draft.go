// Package evidence publishes and opens checksummed folders that land whole or
// not at all.
package evidence

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/robustio"

	"github.com/canonrun/canonrun/internal/tree"
)

// SumsFile lists every other file of a sealed folder, as `sha256sum -c` reads it.
const SumsFile = "SHA256SUMS"

// ErrTaken means that the folder to seal into already holds something.
var ErrTaken = errors.New("already exists, and evidence is never overwritten: name a new folder with --out")

// A Draft is a folder that is being written beside its final place.
type Draft struct {
	// Dir is where the files are until SealWith, and Target where they are after it.
	Dir, Target string
	// Hasty leaves out the wait for the disk. After a loss of power, the checksums show such a run as damaged.
	Hasty bool
	// lock is held until Discard, and shows other runs that this one is alive.
	lock *flock.Flock
}

// Begin starts a draft for target, which must be absent or an empty folder. One that ends in .zip is sealed as an archive.
// Discard must follow, after SealWith too.
func Begin(target string) (*Draft, error) {
	target = filepath.Clean(target)
	if err := checkUnused(target); err != nil {
		return nil, err
	}
	// A folder that cannot be replaced, such as a mount point, is best refused before the tests run.
	if err := os.Remove(target); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot put the evidence in place of %s: %w; name a new folder inside a writable one with --out",
			target, err)
	}
	d, err := newDraft(target)
	if err != nil {
		return nil, unwritable(err)
	}
	return d, nil
}

func newDraft(target string) (*Draft, error) {
	beside := filepath.Dir(target)
	if err := os.MkdirAll(beside, 0o777); err != nil {
		return nil, err
	}
	removeAbandoned(beside)
	dir := filepath.Join(beside, tree.DraftPrefix+rand.Text())
	d := &Draft{Dir: dir, Target: target, lock: flock.New(dir + lockSuffix())}
	if d.lock.Lock() != nil {
		_ = os.Remove(d.lock.Path()) // A free lock would say that this run is dead. With none, only the draft's age counts.
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		d.Discard()
		return nil, err
	}
	return d, nil
}

func unwritable(err error) error {
	return fmt.Errorf("cannot write the evidence: %w; name a writable folder with --out or CANONRUN_OUT", err)
}

func checkUnused(target string) error {
	info, err := os.Lstat(target)
	if err != nil {
		return nil // Any cause but absence is reported when the draft is created.
	}
	if info.IsDir() {
		if entries, err := os.ReadDir(target); err == nil && len(entries) == 0 {
			return nil
		}
	}
	return fmt.Errorf("%s %w", target, ErrTaken)
}

// Create opens a new file of the draft. The name has forward slashes.
func (d *Draft) Create(name string) (*os.File, error) {
	path := filepath.Join(d.Dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.Create(path)
}

// Write adds a whole file.
func (d *Draft) Write(name string, data []byte) error { return d.Add(NewDocument(name, data)) }

// Add renders documents into the draft.
func (d *Draft) Add(documents ...Document) error {
	for _, document := range documents {
		file, err := d.Create(document.Name)
		if err == nil {
			err = errors.Join(document.Render(file), file.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A Document is one file of a sealed folder. It is rendered when it is wanted, so that large ones are never held together.
type Document struct {
	Name   string
	Render func(io.Writer) error
}

// NewDocument returns the document that holds data.
func NewDocument(name string, data []byte) Document {
	return Document{name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}}
}

// JSONDocument returns the document that holds a value as Encode renders it.
func JSONDocument[T any](name string, value *T) Document {
	return Document{name, func(w io.Writer) error { return EncodeTo(w, value) }}
}

// SealWith adds the last files and the checksums, flushes everything to disk and moves the draft into place.
func (d *Draft) SealWith(documents []Document) error {
	if err := d.Add(documents...); err != nil {
		return err
	}
	var sums bytes.Buffer
	err := fs.WalkDir(os.DirFS(d.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		sum, err := d.flush(name)
		fmt.Fprintf(&sums, "%s  %s\n", sum, name)
		return err
	})
	if err != nil {
		return err
	}
	if err := d.Write(SumsFile, sums.Bytes()); err != nil {
		return err
	}
	if _, err := d.flush(SumsFile); err != nil {
		return err
	}
	if IsArchive(d.Target) {
		return d.pack()
	}
	if err := checkUnused(d.Target); err != nil {
		return err
	}
	_ = os.Remove(d.Target) // An empty folder at most; Rename reports what is in the way.
	return robustio.Rename(d.Dir, d.Target)
}

// flush writes a file through to the disk and returns its SHA-256.
func (d *Draft) flush(name string) (string, error) {
	file, err := os.OpenFile(filepath.Join(d.Dir, filepath.FromSlash(name)), os.O_RDWR, 0)
	if err != nil {
		return "", err
	}
	sum, err := tree.SHA256(file)
	if err == nil && !d.Hasty {
		err = file.Sync()
	}
	return sum, errors.Join(err, file.Close())
}

// Discard removes what is left of a draft. What it cannot remove, a later run may.
func (d *Draft) Discard() {
	_ = os.RemoveAll(d.Dir)
	_ = os.Remove(d.Dir + packedSuffix)
	_ = d.lock.Close()
	_ = os.Remove(d.lock.Path())
}
