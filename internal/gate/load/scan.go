package load

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Tree is the files of a project, and what go says of them. If Scan ends early, the later fields are empty.
type Tree struct {
	Snapshot *tree.Snapshot
	// Unreadable holds the findings that ended the scan before any file was read.
	Unreadable []finding.Finding
	Modules    tree.Modules
	Units      []Unit
	// FixtureModules holds those that lie under a name that starts with _ or a dot, and do not load.
	FixtureModules []*tree.Module
	Toolchain      observation.Toolchain
	// Focus holds the folders of the selected packages if only those are read, with what they import. It is otherwise nil.
	Focus map[string]bool

	parsed *parsedSuite
}

// Scan walks the root, asks go for the packages, and hashes the files.
// These are one stage because go's answer decides the scope: what go compiles counts even if git ignores it.
func Scan(ctx context.Context, p *Project) (t Tree, err error) {
	p.Observer.Stage("scanning", 0)
	if t.Snapshot, err = tree.Walk(ctx, p.scope()); err != nil {
		return t, err
	}
	noteGitProblems(p, t.Snapshot)
	if p.focuses() {
		t.Snapshot.SetAside()
	}
	if err := t.read(ctx, p); err != nil || len(t.Unreadable) > 0 {
		return t, err
	}

	p.Observer.Stage("loading packages and downloading any missing modules", 0)
	if t.Modules, err = tree.ReadModules(p.Root, t.Snapshot); err != nil {
		return t, err
	}
	var toLoad []*gotool.Unit
	if p.focuses() {
		toLoad = t.focus(p)
		if err := t.read(ctx, p); err != nil || len(t.Unreadable) > 0 {
			return t, err
		}
	}

	var parsing *parsing
	if toLoad == nil { // All is in scope already, so it can be parsed while go works.
		toLoad = gotool.Units(p.Root, modulesToLoad(p.Selection, t.Snapshot, t.Modules), GoSettings(p, t.Commit()))
		parsing = startParsing(ctx, p, t)
		defer parsing.stop()
	}
	units, err := loadUnits(ctx, toLoad)
	if err != nil {
		return t, err
	}

	p.Observer.Stage("taking the inventory", 0)
	t.parsed = parsing.wait() // It reads the snapshot, which is about to change.
	t.Units, t.FixtureModules = splitFixtures(p, units)
	t.Toolchain = describeToolchain(p.Go, t.Units)
	t.Snapshot.Settle(compiledInputs(t.Units))
	if err := t.Snapshot.Hash(ctx); err != nil {
		return t, err
	}
	return t, checkDenied(p, t.Snapshot)
}

// read hashes the files in scope, unless it finds the tree unreadable.
func (t *Tree) read(ctx context.Context, p *Project) error {
	if t.Unreadable = unreadable(p, t.Snapshot); len(t.Unreadable) > 0 {
		return nil
	}
	return cmp.Or(p.goErr, t.Snapshot.Hash(ctx))
}

// checkDenied stops at what may not be read, unless it lies apart from the tests. It names each folder that it passes over.
// If ./... reaches such a folder, go itself refuses to load the module.
func checkDenied(p *Project, snapshot *tree.Snapshot) error {
	for _, e := range snapshot.Denied() {
		if !e.Apart {
			return fmt.Errorf("cannot scan the tree: %s: permission denied; make it readable, have git ignore it, or exclude it in %s",
				e.Path, manifest.FileName)
		}
		if e.Kind == tree.Folder {
			p.Observer.Notef("the folder %s cannot be read, so any tests in it are unknown", e.Path)
		}
	}
	return nil
}

// Commit is the one that the run attests, or "".
func (t Tree) Commit() string { return t.Snapshot.Checkout.Attested() }

// scope leaves out the caches, which CI systems often want under the root, and what the run itself writes.
func (p *Project) scope() tree.Scope {
	paths := append(bincache.Folders(bincache.Dir(p.Environ)), p.Go["GOCACHE"], p.Go["GOTMPDIR"], p.Go["GOTELEMETRYDIR"])
	paths = append(paths, p.Store().Folders()...)
	if modules := p.Go["GOMODCACHE"]; modules != "" {
		paths = append(paths, modules, filepath.Join(filepath.Dir(modules), "sumdb"))
	}
	scope := tree.Scope{Root: p.Root, Env: p.Environ, Streams: p.Streams, Excluded: p.Manifest.OutOfScope}
	documents := p.Manifest.RequirementPaths()
	scope.Reads = func(name string) bool { return requirement.IsFile(name) && documents.Match(name) }
	for _, own := range append(paths, p.Outputs()...) {
		if filepath.IsAbs(own) {
			scope.Own = append(scope.Own, tree.ResolveExisting(own))
		}
	}
	return scope
}

// unreadable returns the findings that make it unsafe or pointless to read the tree.
// Other links and special files are judged later, when go has said what it compiles.
func unreadable(p *Project, snapshot *tree.Snapshot) []finding.Finding {
	irregular := admission.Irregular(snapshot.Irregular())
	tooLarge := checkSizes(p, snapshot)
	if len(tooLarge) > 0 {
		return append(irregular, tooLarge...)
	}
	goCanLoad := p.goErr == nil && !snapshot.Unloadable()
	if !goCanLoad && p.Refuses(irregular) {
		return irregular
	}
	return nil
}

func checkSizes(p *Project, snapshot *tree.Snapshot) (found []finding.Finding) {
	for _, name := range snapshot.Paths() {
		rule, limit := sizeLimit(name, p.Manifest)
		if limit == 0 {
			continue
		}
		if info, err := os.Stat(filepath.Join(p.Root, name)); err == nil && info.Size() > limit {
			tooLarge := rule.New(fmt.Sprintf("this file is larger than the limit of %d MiB", limit>>20))
			found = append(found, tooLarge.At(name, 0).Fix("Split it, or exclude it in canonrun.toml.").Firmly())
		}
	}
	return found
}

// noteGitProblems says where the scope is wider than it would be with git's answer.
func noteGitProblems(p *Project, snapshot *tree.Snapshot) {
	for _, dir := range slices.Sorted(maps.Keys(snapshot.GitProblems)) {
		if problem := snapshot.GitProblems[dir]; problem != "" {
			p.Observer.Notef("the commit of %s is unknown, and the files that git ignores there are in scope: %s",
				filepath.Join(p.Root, dir), problem)
		}
	}
}

// sizeLimit is that of a file that is read whole, with the rule that a larger one breaks. For any other file it is zero.
func sizeLimit(name string, m *manifest.Manifest) (finding.Rule, int64) {
	isModuleFile := path.Base(name) == "go.mod" || path.Base(name) == "go.work"
	switch {
	case requirement.IsFile(name) && m.RequirementPaths().Match(name):
		return manifest.BadManifest, requirement.MaxSize
	case tree.IsOwnGo(name) || isModuleFile && !tree.IsFixture(name):
		return admission.ParseError, tree.MaxSource
	}
	return finding.Rule{}, 0
}
