package gotool

import (
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/canonrun/canonrun/internal/tree"
)

// Folder is the package's absolute path.
func (p *Package) Folder() string { return p.Unit.abs(p.Dir) }

// A Source is one package of a test binary.
type Source struct {
	// Path is the import path. That of an external test package ends in _test.
	Path string
	// Files holds the absolute paths of the Go files that are built, cgo's and the tests' among them.
	Files []string
	// Fixed says that the files never change under these paths, as in the module cache.
	Fixed bool
}

// Closure returns the packages of the test binary, without the standard library's and the generated main.
func (p *Package) Closure() (closure []Source) {
	// The plain package is no part of the binary where a variant with the tests takes its place.
	mains := slices.DeleteFunc(slices.Clone(p.Variants), func(v *packages.Package) bool { return v.ID != p.ImportPath+".test" })
	if len(mains) == 0 {
		mains = p.Variants
	}
	for imported := range packages.Postorder(mains) {
		if files := ownFiles(imported, imported.GoFiles); len(files) > 0 && !p.Unit.isStandard(imported) {
			closure = append(closure, Source{Path: imported.PkgPath, Files: files, Fixed: p.Unit.isDownloaded(imported.Module)})
		}
	}
	return closure
}

// ownFiles drops the main that go generates, which lies in its cache and follows from the test files.
func ownFiles(p *packages.Package, files ...[]string) []string {
	return slices.DeleteFunc(slices.Concat(files...), func(file string) bool { return filepath.Dir(file) != p.Dir })
}

func (u *Unit) isStandard(p *packages.Package) bool {
	_, inside := tree.Relative(filepath.Join(u.Env["GOROOT"], "src"), p.Dir)
	return inside && p.Module == nil
}

// isDownloaded reports whether the module is compiled from the module cache, and not from a vendor folder or a replacement's.
func (u *Unit) isDownloaded(m *packages.Module) bool {
	if m == nil || m.Main {
		return false
	}
	vendored := m.Dir == ""
	replacedByFolder := m.Replace != nil && m.Replace.Version == ""
	if vendored || replacedByFolder {
		return false
	}
	_, cached := tree.Relative(u.Env["GOMODCACHE"], m.Dir)
	return cached
}
