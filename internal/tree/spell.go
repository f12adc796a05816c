package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Spell returns a clean, absolute path with each name as its folder lists it. A file system that ignores letter case, as on macOS,
// opens Src/API for src/api. But git and the walk give only the listed names, and paths are compared as text.
func Spell(path string) string {
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	parent = Spell(parent)
	return filepath.Join(parent, listedName(os.DirFS(parent), filepath.Base(path)))
}

// listedName returns the entry that a folder opens for a name, or the name itself if there is none.
func listedName(folder fs.FS, name string) string {
	if !opensOtherSpellings(folder, name) {
		return name
	}
	entries, _ := fs.ReadDir(folder, ".") // A folder that cannot be listed leaves the name as it was typed.
	listed := name
	for _, entry := range entries {
		if entry.Name() == name {
			return name
		}
		if strings.EqualFold(norm.NFC.String(entry.Name()), norm.NFC.String(name)) {
			listed = entry.Name()
		}
	}
	return listed
}

// opensOtherSpellings spares most folders the listing. macOS also takes é as one letter or as e with an accent.
func opensOtherSpellings(folder fs.FS, name string) bool {
	opens := func(name string) bool {
		_, err := fs.Lstat(folder, name)
		return err == nil
	}
	for _, other := range []string{strings.ToUpper(name), strings.ToLower(name), norm.NFC.String(name), norm.NFD.String(name)} {
		if other != name && opens(other) {
			return opens(name)
		}
	}
	return false
}
