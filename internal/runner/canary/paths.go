package canary

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// sideFile matches what databases keep beside their file.
var sideFile = regexp.MustCompile(`[-.](wal|shm|journal)$`)

// ScanPaths searches the files that the patterns match, whether or not git ignores them, and those of the confined canaries.
func (s *Sweep) ScanPaths(root string, patterns manifest.Globs) {
	s.scanPaths(s.scanner, root, patterns)
	for _, c := range s.confined {
		s.scanPaths(NewScanner(c.canaries), root, c.Scan)
	}
}

func (s *Sweep) scanPaths(scanner *Scanner, root string, patterns manifest.Globs) {
	for _, pattern := range patterns {
		scanned := observation.Surface{Name: "scan path " + pattern}
		wanted := manifest.Globs{pattern}
		top := path.Dir(pattern[:strings.IndexAny(pattern+"*", "*?[{")] + "x")
		walkThroughLinks(root, top, func(name string, err error) {
			matches := wanted.Match(name) || wanted.Match(sideFile.ReplaceAllString(name, ""))
			if err == nil && matches {
				var size int64
				size, err = scanFile(scanner, filepath.Join(root, name), s.found("file "+name, ""))
				scanned.Files = scanned.Files + 1
				scanned.Bytes = scanned.Bytes + size
			}
			if err != nil && (matches || name == top) && !errors.Is(err, fs.ErrNotExist) {
				s.unreadable(name, err)
			}
		})
		if scanned.Files >= s.surfaces[scanned.Name].Files {
			s.surfaces[scanned.Name] = scanned
		}
	}
}

// Unmatched names the scan paths in which no file was found.
func (s *Sweep) Unmatched() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.surfaces)), func(name string) bool { return s.surfaces[name].Files > 0 })
}

// walkThroughLinks visits the regular files under top, and the folders that cannot be read.
// It follows one link to each folder, so it ends.
func walkThroughLinks(root, top string, visit func(name string, err error)) {
	followed := map[string]bool{}
	for tops := []string{top}; len(tops) > 0; tops = tops[1:] {
		_ = fs.WalkDir(os.DirFS(root), tops[0], func(name string, entry fs.DirEntry, err error) error { // Each error is visited.
			switch info, statErr := os.Stat(filepath.Join(root, name)); {
			case err != nil || statErr == nil && info.Mode().IsRegular():
				visit(name, err)
			case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == tree.StoreDir || tree.IsDraft(entry.Name())):
				return fs.SkipDir
			case statErr == nil && info.IsDir() && !entry.IsDir():
				if target := tree.ResolveExisting(filepath.Join(root, name)); !followed[target] {
					followed[target] = true
					tops = append(tops, name)
				}
			}
			return nil
		})
	}
}

func scanFile(scanner *Scanner, name string, found func(Hit)) (int64, error) {
	file, _, err := tree.OpenRegular(name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return scanner.Copy(io.Discard, file, found)
}
