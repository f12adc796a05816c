package tree

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"runtime"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/canonrun/canonrun/internal/fault"
)

// MaxSource bounds a file that is read whole. The largest generated Go files
// in public repositories are a tenth of it.
const MaxSource = 256 << 20

// A Source is a set of files: the tree as it was hashed, or a commit.
type Source interface {
	// Paths is sorted, with forward slashes, relative to the root.
	Paths() []string
	Read(name string) ([]byte, error)
}

type digest struct {
	quick xxh3.Uint128
	// sha256 is empty in a rescan.
	sha256 string
	// withLF is the SHA-256 that a text file would have with no carriage returns, if it has any.
	withLF string
	// written is the time of the file before it was read.
	written time.Time
}

// Hash hashes the files that have no hash yet. One that has vanished since the
// walk leaves the snapshot, and one that may not be read is listed by Denied.
func (s *Snapshot) Hash(ctx context.Context) error {
	err := s.hash(ctx, s.entries, true)
	s.markApart()
	return err
}

func (s *Snapshot) hash(ctx context.Context, entries map[string]*Entry, withSHA bool) error {
	group, ctx := fault.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, e := range entries {
		if !e.readable || e.digest != nil {
			continue
		}
		group.Go(func() (err error) {
			if err := ctx.Err(); err != nil {
				return err
			}
			e.digest, err = hashFile(s.abs(e.Path), withSHA)
			switch {
			case errors.Is(err, fs.ErrPermission):
				e.denied = true
				e.readable = false
			case err != nil && !errors.Is(err, fs.ErrNotExist):
				return unreadable(err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	maps.DeleteFunc(entries, func(_ string, e *Entry) bool { return e.readable && e.digest == nil })
	return nil
}

func hashFile(path string, withSHA bool) (*digest, error) {
	file, _, err := OpenRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	quick := xxh3.New()
	sha := sha256.New()
	content := new(sniffer)
	to := io.Writer(quick)
	if withSHA {
		to = io.MultiWriter(quick, sha, content)
	}
	if err := stream(to, file); err != nil {
		return nil, err
	}
	d := &digest{quick: quick.Sum128(), written: info.ModTime()}
	if withSHA {
		d.sha256 = hex.EncodeToString(sha.Sum(nil))
	}
	if content.cr && !content.nul {
		sha.Reset()
		err = stream(withoutCR{sha}, io.NewSectionReader(file, 0, math.MaxInt64))
		d.withLF = hex.EncodeToString(sha.Sum(nil))
	}
	return d, err
}

// A sniffer notes whether a file has carriage returns, and whether git would take it for binary.
type sniffer struct{ cr, nul bool }

func (s *sniffer) Write(data []byte) (int, error) {
	s.nul = s.nul || bytes.IndexByte(data, 0) >= 0
	s.cr = s.cr || !s.nul && bytes.IndexByte(data, '\r') >= 0
	return len(data), nil
}

type withoutCR struct{ to io.Writer }

func (w withoutCR) Write(data []byte) (int, error) {
	_, err := w.to.Write(bytes.ReplaceAll(data, []byte("\r"), nil))
	return len(data), err
}

// Read returns exactly the bytes that were hashed, or a *ChangedError.
func (s *Snapshot) Read(name string) ([]byte, error) {
	e := s.entries[name]
	if e == nil || e.digest == nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	data, err := ReadRegular(s.abs(name), MaxSource)
	if errors.Is(err, fs.ErrNotExist) || err == nil && xxh3.Hash128(data) != e.digest.quick {
		// Whatever the file, canonrun was parsing it, so it weighs as much as Go source.
		return nil, &ChangedError{Change{Path: name, Verb: Changed, Class: GoSource}}
	}
	return data, err
}

// Sums maps each hashed file to its SHA-256.
func (s *Snapshot) Sums() map[string]string {
	sums := map[string]string{}
	for name, e := range s.entries {
		if e.digest != nil {
			sums[name] = e.digest.sha256
		}
	}
	return sums
}
