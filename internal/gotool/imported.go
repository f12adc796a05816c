package gotool

import (
	"iter"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/canonrun/canonrun/internal/tree"
)

// imported yields the packages and all that they import, once for each unit.
func imported(tested []*Package) iter.Seq2[*Unit, *packages.Package] {
	roots := map[*Unit][]*packages.Package{}
	for _, p := range tested {
		roots[p.Unit] = append(roots[p.Unit], p.Variants...)
	}
	return func(yield func(*Unit, *packages.Package) bool) {
		for u, variants := range roots {
			for p := range packages.Postorder(variants) {
				if !yield(u, p) {
					return
				}
			}
		}
	}
}

// OutsideRoot returns the files that go builds the packages from, in the modules that it takes from folders outside the root.
func OutsideRoot(tested []*Package) (files []string) {
	for u, p := range imported(tested) {
		_, inside := tree.Relative(u.Root, p.Dir)
		if inside || p.Module == nil || u.isDownloaded(p.Module) {
			continue
		}
		files = append(files, slices.Concat(p.GoFiles, p.OtherFiles, p.EmbedFiles)...)
		if p.Module.GoMod != "" {
			files = append(files, p.Module.GoMod)
		}
	}
	return files
}

// MissingFolders returns the folders of the root's modules in which go looked in vain for a package that the tested ones import.
func MissingFolders(tested []*Package) (folders []string) {
	for u, p := range imported(tested) {
		if len(p.GoFiles) > 0 || len(p.Errors) == 0 {
			continue
		}
		for _, module := range u.Modules {
			if below, ok := strings.CutPrefix(p.ID, module.Path+"/"); ok {
				folders = append(folders, u.abs(path.Join(module.Dir, below)))
			}
		}
	}
	return folders
}
