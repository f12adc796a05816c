package gate

import (
	"context"
	"path/filepath"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/toolchain"
	"github.com/canonrun/canonrun/internal/tree"
)

// scan walks the tree, and reads it only if it holds nothing to refuse.
func (g *gate) scan(ctx context.Context) (err error) {
	g.Observer.Stage("scanning", 0)
	g.snapshot, err = tree.Walk(ctx, tree.Scope{Root: g.root, Env: g.Environ, Own: g.ownPaths(), Streams: g.Streams})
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
	return g.snapshot.Hash(ctx)
}

// ownPaths holds the caches, which CI systems often want under the root.
func (g *gate) ownPaths() []string {
	paths := append(toolchain.CacheFolders(toolchain.CacheDir(g.Environ)), toolchain.Getenv(g.Environ, "GOCACHE"), toolchain.Getenv(g.Environ, "GOMODCACHE"))
	for _, gopath := range filepath.SplitList(toolchain.Getenv(g.Environ, "GOPATH")) {
		paths = append(paths, filepath.Join(gopath, "pkg"))
	}
	var own []string
	for _, path := range paths {
		if filepath.IsAbs(path) {
			own = append(own, resolveExisting(path))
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
