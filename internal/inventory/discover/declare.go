// Package discover reads what Go sources declare as tests.
package discover

import (
	"context"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// Parse reads what the files declare. It builds nothing, and loads no other module.
func Parse(ctx context.Context, source tree.Source, modules tree.Modules, m *manifest.Manifest) (*inventory.Suite, error) {
	suite := &inventory.Suite{Packages: slices.DeleteFunc(Folders(source, modules), func(p *inventory.Package) bool {
		return !slices.ContainsFunc(p.GoFiles, func(name string) bool { return !m.Exclude.Match(name) })
	})}
	corpora := corpora(source)
	packages, err := readPackages(ctx, suite, source, corpora, m)
	if err != nil {
		return nil, err
	}
	pending, err := orphans(suite, source, corpora)
	if err != nil {
		return nil, err
	}
	if err := confirmUnused(ctx, suite, source, append(pending, declareAcross(packages)...)); err != nil {
		return nil, err
	}
	for _, p := range packages {
		p.reportStrayDirectives()
		p.LookAlikes = slices.DeleteFunc(p.LookAlikes, func(f finding.Finding) bool { return m.Exclude.Match(f.File) })
	}
	return suite, nil
}

// readPackages reads each by itself.
func readPackages(
	ctx context.Context, s *inventory.Suite, source tree.Source, all corpusFiles, m *manifest.Manifest,
) ([]*sourcePackage, error) {
	cited, err := compileCitations(m.Citations)
	if err != nil {
		return nil, err
	}
	var packages []*sourcePackage
	inTree := map[string]bool{}
	for _, p := range s.Packages {
		inTree[p.ImportPath] = true
		packages = append(packages, &sourcePackage{Package: p, inTree: inTree, citations: cited, corpus: all[p.Dir]})
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range packages {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return r.read(source, m)
		})
	}
	return packages, group.Wait()
}

// declareAcross declares what needs every package to be read: suites can inherit across them.
func declareAcross(packages []*sourcePackage) (pending []pendingFinding) {
	all := graph{}
	for _, r := range packages {
		maps.Copy(all, r.decls)
	}
	for _, r := range packages {
		maps.Copy(all, r.decls) // Of two modules with one path, a package's own declarations count.
		pending = append(append(pending, r.pending...), all.findSuites(r)...)
		for _, step := range r.later {
			if step != nil {
				pending = append(pending, step(all)...)
			}
		}
	}
	return pending
}

// Folders returns the packages of a tree, going by the names of its files alone.
func Folders(source tree.Source, modules tree.Modules) []*inventory.Package {
	var pkgs []*inventory.Package
	byDir := map[string]*inventory.Package{}
	for _, name := range source.Paths() {
		// go reads no x_test.GO, which makes it a place to lose a test in.
		if !tree.IsOwnGo(strings.TrimSuffix(name, path.Ext(name)) + strings.ToLower(path.Ext(name))) {
			continue
		}
		dir := path.Dir(name)
		p := byDir[dir]
		if p == nil {
			p = &inventory.Package{Dir: dir, ImportPath: dir, Module: modules.Of(dir)}
			if p.Module != nil {
				p.ImportPath = p.Module.ImportPath(dir)
			}
			byDir[dir] = p
			pkgs = append(pkgs, p)
		}
		p.GoFiles = append(p.GoFiles, name)
	}
	slices.SortFunc(pkgs, func(a, b *inventory.Package) int { return strings.Compare(a.Dir, b.Dir) })
	return pkgs
}
