package gotool

import (
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/canonrun/canonrun/internal/tree"
)

// OutsideRoot returns the files that go builds the packages from, in the modules that it takes from folders outside the root.
func OutsideRoot(tested []*Package) (files []string) {
	roots := map[*Unit][]*packages.Package{}
	for _, p := range tested {
		roots[p.Unit] = append(roots[p.Unit], p.Variants...)
	}
	for u, variants := range roots {
		for p := range packages.Postorder(variants) {
			_, inside := tree.Relative(u.Root, p.Dir)
			if inside || p.Module == nil || u.isDownloaded(p.Module) {
				continue
			}
			files = append(files, slices.Concat(p.GoFiles, p.OtherFiles, p.EmbedFiles)...)
			if p.Module.GoMod != "" {
				files = append(files, p.Module.GoMod)
			}
		}
	}
	return files
}
