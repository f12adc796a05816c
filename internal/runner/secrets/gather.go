package secrets

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/tree"
)

// Gather masks the draft's events, and brings in the services' logs, by name, and the folder of tests' artifacts, if there is one.
func (s *Search) Gather(draft *evidence.Draft, logs map[string]string, artifacts string) error {
	tests, err := s.maskEvents(draft)
	if err != nil {
		return err
	}
	for name, file := range logs {
		err = errors.Join(err, s.copyLog(draft, name, file))
	}
	return errors.Join(err, s.copyArtifacts(draft, artifacts, tests))
}

// maskEvents rewrites events.jsonl, and returns the tests of the artifact folders.
func (s *Search) maskEvents(draft *evidence.Draft) (map[string]string, error) {
	name := filepath.Join(draft.Dir, observation.EventsFile)
	plain, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	if s.Empty() && len(s.masker.values) == 0 && !mayHoldPassword(plain) {
		return nil, nil
	}
	masked, err := os.Create(name + ".masked")
	if err != nil {
		return nil, err
	}
	r := redaction{scanner: s.scanner, masker: s.masker, Found: func(h hit, e events.Event) {
		if e.Test == "" {
			s.found("test output of "+e.Package+e.ImportPath, "")(h)
		} else {
			s.found("test output", e.Package+"."+e.Test)(h)
		}
	}}
	if err := errors.Join(r.Copy(masked, plain), masked.Close(), plain.Close()); err != nil {
		return nil, err
	}
	if !s.Empty() {
		s.count("test output", 1, r.Scanned)
	}
	return r.Artifacts, robustio.Rename(masked.Name(), name)
}

// mayHoldPassword looks for the @ that ends one in a URL, which is far quicker than decoding the events.
func mayHoldPassword(file io.ReaderAt) bool {
	piece := make([]byte, pieceSize)
	for offset := int64(0); ; offset += pieceSize {
		n, err := file.ReadAt(piece, offset)
		if bytes.IndexByte(piece[:n], '@') >= 0 {
			return true
		} else if err != nil {
			return !errors.Is(err, io.EOF)
		}
	}
}

// copyLog also searches for the canaries that are confined from this service.
func (s *Search) copyLog(draft *evidence.Draft, service, file string) error {
	name := "raw/services/" + service + ".log"
	source, _, err := tree.OpenRegular(file)
	if err != nil {
		s.unreadable(name, err)
		return nil
	}
	defer source.Close()
	canaries := slices.Clone(s.canaries)
	for _, c := range s.confined {
		if slices.Contains(c.Services, service) {
			canaries = append(canaries, c.canaries...)
		}
	}
	size, err := s.copyMasked(s.masker.beside(canaries), draft, source, name, s.found("the log of service "+service, ""))
	s.count("service logs", 1, size)
	return err
}

// Unsealed names the artifacts that Gather could not bring in, each with the cause.
func (s *Search) Unsealed() []string { return s.unsealed }

// copyArtifacts takes the regular files that tests put in t.ArtifactDir, whatever their modes, and names the rest.
func (s *Search) copyArtifacts(draft *evidence.Draft, top string, tests map[string]string) error {
	by := s.masker.beside(s.canaries)
	return filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		name, _ := tree.Relative(top, file)
		name = "raw/artifacts/" + strings.TrimPrefix(name, "_artifacts/")
		var source *os.File
		switch {
		case err != nil:
		case entry.IsDir():
			_ = os.Chmod(file, 0o700) // If the folder stays closed, the walk comes back with that error.
			return nil
		case !entry.Type().IsRegular():
			s.unsealed = append(s.unsealed, s.mask(name+" is no regular file"))
			return nil
		default:
			source, err = openOwn(file)
		}
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) { // A test may take its own files away.
				s.unsealed = append(s.unsealed, s.unreadable(name, err))
			}
			return nil
		}
		defer source.Close()
		test := ""
		for dir := file; test == "" && len(dir) > len(top); dir = filepath.Dir(dir) {
			test = tests[dir]
		}
		size, err := s.copyMasked(by, draft, source, name, s.found("the artifact "+name, test))
		s.count("test artifacts", 1, size)
		return err
	})
}

// openOwn opens a file that its owner may not read too. The mode is put back, since a hard link shares it.
func openOwn(name string) (*os.File, error) {
	file, _, err := tree.OpenRegular(name)
	if info, statErr := os.Lstat(name); errors.Is(err, fs.ErrPermission) && statErr == nil && os.Chmod(name, info.Mode()|0o400) == nil {
		file, _, err = tree.OpenRegular(name)
		_ = os.Chmod(name, info.Mode()) // The same call has just worked.
	}
	return file, err
}

func (s *Search) copyMasked(by *scanner, to *evidence.Draft, from io.Reader, name string, found func(hit)) (int64, error) {
	target, err := to.Create(evidence.SafeName(s.scanner.Redact(name, found)))
	if err != nil {
		return 0, err
	}
	size, err := by.Copy(target, from, found)
	return size, errors.Join(err, target.Close())
}
