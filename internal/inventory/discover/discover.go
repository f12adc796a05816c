// Package discover reads what Go sources declare as tests, and reports what looks like a test and would never run.
//
// [Parse] works in three steps:
//
//  1. It parses each package by itself and declares its test functions. Of the syntax it keeps only a graph of who mentions whom.
//  2. With the graphs of all packages joined, it declares the methods of suites, which can be inherited across packages.
//  3. It searches the tree for the names that still look unused, and reports those that nothing refers to.
package discover

import (
	"context"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// Parse reads what the files declare. It builds nothing, and loads no other module.
func Parse(ctx context.Context, source tree.Source, modules tree.Modules, m *manifest.Manifest) (*inventory.Suite, error) {
	return ParsePart(ctx, source, nil, modules, m)
}

// ParsePart is Parse for some packages of a tree. The rest, which may be nil, is read only if a name looks unused without it.
func ParsePart(ctx context.Context, source, rest tree.Source, modules tree.Modules, m *manifest.Manifest) (*inventory.Suite, error) {
	whollyExcluded := func(p *inventory.Package) bool { return matchesAll(m.Exclude, p.GoFiles) }
	suite := &inventory.Suite{Packages: slices.DeleteFunc(Folders(source, modules), whollyExcluded)}
	corpora := findCorpora(source)
	packages, err := readPackages(ctx, suite, source, corpora, newFeatureFiles(m, rest, source), m)
	if err != nil {
		return nil, err
	}

	suite.Buried, err = buriedTests(suite.Packages, source, modules, m)
	if err != nil {
		return nil, err
	}

	pending, err := orphanCorpora(suite, source, corpora)
	if err != nil {
		return nil, err
	}
	pending = append(pending, declareAcross(packages)...)
	pending, err = unreferred(ctx, suite.Packages, source, pending)
	if err == nil && rest != nil && len(pending) > 0 {
		pending, err = unreferred(ctx, Folders(rest, modules), rest, pending)
	}
	if err != nil {
		return nil, err
	}
	for _, f := range pending {
		f.confirm()
	}
	for _, p := range packages {
		p.reportStrayDirectives()
		p.LookAlikes = slices.DeleteFunc(p.LookAlikes, func(f finding.Finding) bool { return m.Exclude.Match(f.File) })
	}
	return suite, nil
}

func matchesAll(patterns manifest.Globs, names []string) bool {
	for _, name := range names {
		if !patterns.Match(name) {
			return false
		}
	}
	return true
}

// readPackages reads the packages in parallel, each without regard to the others.
func readPackages(
	ctx context.Context, s *inventory.Suite, source tree.Source, all corpusFiles, features *featureFiles, m *manifest.Manifest,
) ([]*sourcePackage, error) {
	cited, err := compileCitations(m.Citations)
	if err != nil {
		return nil, err
	}
	var packages []*sourcePackage
	inTree := map[string]bool{}
	helpers := indexHelpers(s.Packages, source)
	for _, p := range s.Packages {
		inTree[p.ImportPath] = true
		packages = append(packages, &sourcePackage{
			Package: p, inTree: inTree, citations: cited, helpers: helpers, corpus: all[p.Dir], features: features,
		})
	}

	group, ctx := fault.WithContext(ctx)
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
		pending = append(pending, r.pending...)
		pending = append(pending, all.findSuites(r)...)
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
		// go does not read x_test.GO. It is taken in here, so that the tests in it are reported.
		ext := path.Ext(name)
		if !tree.IsOwnGo(strings.TrimSuffix(name, ext) + strings.ToLower(ext)) {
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
