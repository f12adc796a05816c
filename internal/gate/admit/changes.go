package admit

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// Changes scans the tree again. It marks the changes that the desk or --allow-writes permits, and those that cannot affect a narrowed run.
// Their paths are as the evidence records them.
func Changes(ctx context.Context, p *load.Project, scanned load.Tree, suite *inventory.Suite) ([]tree.Change, error) {
	changes, err := scanned.Snapshot.Rescan(ctx)
	for i, c := range changes {
		changes[i].Allowed = p.Flags.Desk || p.Flags.AllowWrites && writable(c)
	}
	if len(changes) > 0 && !p.Flags.Desk && narrowed(p, suite) {
		used := findUsedDirs(scanned, suite)
		for i, c := range changes {
			changes[i].Unrelated = !used.concerns(c)
		}
	}
	for i, c := range changes {
		changes[i].Path = tree.Recorded(c.Path)
	}
	return changes, err
}

// writable reports whether --allow-writes covers a change. Golden files may be embedded, or lie outside testdata.
func writable(c tree.Change) bool {
	own := c.Path == manifest.FileName || c.Path == manifest.LockName
	fixture := c.Class != tree.GoSource && tree.IsFixture(c.Path)
	trackedData := c.Class == tree.Tracked && path.Ext(c.Path) != ".go"
	return fixture || trackedData && !own
}

// usedDirs holds the folders of the packages whose tests run, and of those that their binaries are made from.
type usedDirs struct{ tested, compiled map[string]bool }

// findUsedDirs follows the imports of every file, whatever its constraint.
func findUsedDirs(scanned load.Tree, suite *inventory.Suite) usedDirs {
	used := usedDirs{map[string]bool{}, map[string]bool{}}
	files := map[string][]string{}
	dirs := map[string][]string{}
	for _, name := range scanned.Snapshot.Paths() {
		if dir := path.Dir(name); path.Ext(name) == ".go" {
			if module := scanned.Modules.Of(dir); module != nil && files[dir] == nil {
				dirs[module.ImportPath(dir)] = append(dirs[module.ImportPath(dir)], dir)
			}
			files[dir] = append(files[dir], name)
		}
	}

	var queue []string
	for t := range suite.Tests() {
		if t.Owed() {
			used.tested[t.Dir()] = true
			queue = append(queue, t.Dir())
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		dir := queue[0]
		if used.compiled[dir] {
			continue
		}
		used.compiled[dir] = true
		for _, name := range files[dir] {
			if !used.tested[dir] && strings.HasSuffix(name, "_test.go") {
				continue
			}
			data, _ := scanned.Snapshot.Read(name)  // One that has changed is itself drift.
			imports, _ := syntax.ParseImports(data) // A file that does not parse still imports what could be read.
			for _, imported := range imports {
				queue = append(queue, dirs[imported.Path]...)
			}
		}
	}
	return used
}

// concerns reports whether a change can bear on the tests that run.
func (u usedDirs) concerns(c tree.Change) bool {
	dir := path.Dir(c.Path)
	switch {
	case c.Class == tree.BuildInput || slices.Contains(strings.Split(dir, "/"), "vendor"):
		return true
	case c.Class == tree.GoSource:
		return u.tested[dir] || u.compiled[dir] && !strings.HasSuffix(c.Path, "_test.go")
	case c.Class == tree.Fixture:
		// The packages below a folder often share its testdata.
		owner, _, _ := strings.Cut("/"+c.Path, "/testdata/")
		for tested := range u.tested {
			if strings.HasPrefix("/"+tested+"/", owner+"/") {
				return true
			}
		}
		return u.compiled[path.Clean("."+owner)]
	}
	return u.tested[dir] && path.Ext(c.Path) != ".md"
}
