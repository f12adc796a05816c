package gate

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/toolchain"
	"github.com/canonrun/canonrun/internal/tree"
)

// scan walks the tree, and reads it only if it holds nothing to refuse.
func (g *gate) scan(ctx context.Context) (err error) {
	g.Observer.Stage("scanning", 0)
	// This go command runs outside any module, so it reads nothing of the tree.
	var noGo error
	g.ambient, noGo = toolchain.Ambient(ctx, g.environ())
	g.snapshot, err = tree.Walk(ctx, tree.Scope{Root: g.root, Env: g.Environ, Own: g.ownPaths(), Streams: g.Streams, Excluded: g.excluded})
	if err != nil {
		return err
	}
	g.seen.Checkout = g.snapshot.Checkout
	g.report(admission.Irregular(g.snapshot.Irregular())...)
	if g.flags.RequireClean {
		g.report(admission.Clean(g.snapshot.Checkout)...)
	}
	if g.refused() {
		return nil
	}
	if noGo != nil {
		return noGo
	}
	return g.snapshot.Hash(ctx)
}

// excluded spares the files that say what the rest of the tree is.
func (g *gate) excluded(name string, isDir bool) bool {
	if isDir {
		return g.manifest.Exclude.Covers(name)
	}
	return g.manifest.Exclude.Match(name) && !slices.Contains([]string{manifest.FileName, manifest.LockName, "go.mod", "go.sum", "go.work"}, path.Base(name))
}

// ownPaths holds the caches, which CI systems often want under the root.
func (g *gate) ownPaths() []string {
	paths := append(toolchain.CacheFolders(toolchain.CacheDir(g.Environ)), g.ambient["GOCACHE"], g.ambient["GOTELEMETRYDIR"])
	if modules := g.ambient["GOMODCACHE"]; modules != "" {
		paths = append(paths, modules, filepath.Join(filepath.Dir(modules), "sumdb"))
	}
	var own []string
	for _, dir := range paths {
		if filepath.IsAbs(dir) {
			own = append(own, resolveExisting(dir))
		}
	}
	return own
}

// resolveExisting follows the links in as much of an absolute path as exists.
func resolveExisting(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolveExisting(parent), filepath.Base(path))
	}
	return path
}
