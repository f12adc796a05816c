package load

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
	"github.com/canonrun/canonrun/internal/tree"
)

// scope leaves out the caches, which CI systems often want under the root, and what the run itself writes.
func (p *Project) scope() tree.Scope {
	paths := append(gotool.CacheFolders(gotool.CacheDir(p.Environ)), p.Go["GOCACHE"], p.Go["GOTMPDIR"], p.Go["GOTELEMETRYDIR"])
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

// checkTree applies the rules that need no file read, and reports whether the tree can be read on.
// If so it leaves the links for later, when go has said what it compiles.
func (s *Survey) checkTree() (readable bool) {
	noteGitProblems(s.Project, s.Snapshot)
	if s.Flags.RequireClean {
		s.add(admission.Clean(s.Snapshot.Checkout)...)
	}
	irregular := admission.Irregular(s.Snapshot.Irregular())
	tooLarge := checkSizes(s.Project, s.Snapshot)
	if len(tooLarge) == 0 && (!s.Refuses(irregular) || s.goErr == nil && !s.Snapshot.Unloadable()) {
		return true
	}
	s.add(append(irregular, tooLarge...)...)
	return false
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
	switch base := path.Base(name); {
	case requirement.IsFile(name) && m.RequirementPaths().Match(name):
		return manifest.BadManifest, requirement.MaxSize
	case tree.IsOwnGo(name) || (base == "go.mod" || base == "go.work") && !tree.IsFixture(name):
		return admission.ParseError, tree.MaxSource
	}
	return finding.Rule{}, 0
}
