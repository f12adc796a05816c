package secrets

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
func (s *Search) ScanPaths(root string, patterns manifest.Globs) {
	s.scanPaths(s.scanner, root, patterns)
	for _, c := range s.confined {
		s.scanPaths(newScanner(c.canaries), root, c.Scan)
	}
}

func (s *Search) scanPaths(by *scanner, root string, patterns manifest.Globs) {
	for _, pattern := range patterns {
		scanned := observation.Surface{Name: "scan path " + pattern}
		wanted := manifest.Globs{pattern}
		top := fixedFolder(pattern)
		walkThroughLinks(root, top, func(name string, err error) {
			matches := wanted.Match(name) || wanted.Match(sideFile.ReplaceAllString(name, ""))
			if err == nil && matches {
				var size int64
				size, err = scanFile(by, filepath.Join(root, name), s.found("file "+name, ""))
				scanned.Files++
				scanned.Bytes += size
			}

			unreadable := err != nil && !errors.Is(err, fs.ErrNotExist)
			if unreadable && (matches || name == top) {
				s.unreadable(name, err)
			}
		})
		if scanned.Files >= s.surfaces[scanned.Name].Files {
			s.surfaces[scanned.Name] = scanned
		}
	}
}

// fixedFolder returns the folder that a pattern names before its first wildcard.
func fixedFolder(pattern string) string {
	if i := strings.IndexAny(pattern, "*?[{"); i >= 0 {
		return path.Dir(pattern[:i+1])
	}
	return path.Dir(pattern)
}

// Unmatched names the scan paths in which no file was found.
func (s *Search) Unmatched() []string {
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
			case entry.IsDir() && isToolFolder(entry.Name()):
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

// isToolFolder reports whether a folder of this name is git's or canonrun's own.
func isToolFolder(name string) bool {
	return name == ".git" || name == tree.StoreDir || tree.IsDraft(name)
}

func scanFile(by *scanner, name string, found func(hit)) (int64, error) {
	file, _, err := tree.OpenRegular(name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return by.Copy(io.Discard, file, found)
}
