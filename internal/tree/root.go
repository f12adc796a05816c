// Package tree says what exists under the root: files and their hashes, links,
// modules, and the state of the git checkout.
package tree

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
)

// Resolve returns the absolute, link-free form of a folder's path, spelled as on disk.
func Resolve(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", dir)
	}
	return Spell(dir), nil
}

// ResolveExisting makes a path absolute, and follows the links in as much of it as exists.
func ResolveExisting(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return Spell(resolved)
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(ResolveExisting(parent), filepath.Base(path))
	}
	return path
}

// FindRoot returns the root for a resolved folder: the nearest manifest, else
// the workspace or module that go would use, else the top of the checkout, else
// the folder itself. With workspaces false, as under GOWORK=off, no go.work counts.
func FindRoot(dir string, workspaces bool) string {
	above := selfAndParents(dir)
	if root := nearest(above, ManifestName); root != "" {
		return root
	}
	module := nearest(above, "go.mod")
	if work := nearest(above, "go.work"); workspaces && work != "" {
		if module == "" || usesModule(work, module) {
			return work
		}
	}
	return cmp.Or(module, nearest(above, ".git"), dir)
}

// selfAndParents lists dir and its parents, never out of a testdata folder or a checkout.
func selfAndParents(dir string) []string {
	dirs := []string{dir}
	for filepath.Base(dir) != "testdata" && !exists(filepath.Join(dir, ".git")) && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

func nearest(dirs []string, name string) string {
	for _, dir := range dirs {
		if exists(filepath.Join(dir, name)) {
			return dir
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// usesModule is also true of a go.work that cannot be read, which the scan or go then reports.
func usesModule(work, module string) bool {
	data, err := ReadRegular(filepath.Join(work, "go.work"), MaxSource)
	return err != nil || work == module || namesModule(data, work, module)
}

// namesModule reports whether the go.work of the folder work uses the module's folder, or is invalid.
func namesModule(data []byte, work, module string) bool {
	uses, valid := workUses(data)
	return !valid || slices.ContainsFunc(uses, func(use string) bool {
		return filepath.Join(work, use) == module || filepath.Clean(use) == module
	})
}

func workUses(data []byte) (dirs []string, ok bool) {
	work, err := modfile.ParseWork("go.work", data, nil)
	if err != nil {
		return nil, false
	}
	for _, use := range work.Use {
		dirs = append(dirs, use.Path)
	}
	return dirs, true
}

// Relative returns an absolute path as a slash path under root, if it is there.
func Relative(root, path string) (string, bool) {
	rel, err := filepath.Rel(root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}
