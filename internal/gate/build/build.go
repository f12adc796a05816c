// Package build holds the stages that build the test binaries and ask them for their tests.
package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/runner/framework"
	"github.com/canonrun/canonrun/internal/runner/secrets"
)

// A Set holds the test binaries of a run, in a folder of its own that Close removes.
type Set struct {
	Scratch  Scratch
	Cache    *bincache.Cache
	Targets  []runner.Target
	Counts   observation.Binaries
	Findings []finding.Finding
	// Broken holds the folders of the packages that did not build.
	Broken []string

	// listings is nil unless the binaries were listed as they came.
	listings []observation.Listing
}

// Scratch names what a run keeps in its own folder.
type Scratch struct {
	Folder                             string
	CanaryFile, Artifacts, ServiceLogs string
	// Cover takes the profiles of go and of the binaries, each in a file that ends in .out. It is empty without coverage.
	Cover string
}

// Environ holds the variables that point into the folder.
func (s Scratch) Environ() []string { return []string{secrets.CanaryVariable + "=" + s.CanaryFile} }

func newScratch(dir string, cover bool) (Scratch, error) {
	s := Scratch{
		Folder: dir, CanaryFile: filepath.Join(dir, "canaries"),
		Artifacts: filepath.Join(dir, "output"), ServiceLogs: filepath.Join(dir, "logs"),
	}
	err := errors.Join(os.WriteFile(s.CanaryFile, nil, 0o600), os.Mkdir(s.Artifacts, 0o700), os.Mkdir(s.ServiceLogs, 0o700))
	if cover {
		s.Cover = filepath.Join(dir, "cover")
		err = errors.Join(err, os.Mkdir(s.Cover, 0o700))
	}
	return s, err
}

// Close may be called on a Set that was never built.
func (b Set) Close() {
	if b.Cache != nil {
		b.Cache.Close()
	}
}

// Build links the binary of each package once, or finds it in the cache. go's events about failures go to journal.
// Unless a service must be started first, each binary is listed while the others are built.
func Build(
	ctx context.Context, p *load.Project, suite *inventory.Suite, packages []*gotool.Package, journal io.Writer,
) (b Set, err error) {
	if files := p.Flags.Profiles(); len(files) > 0 && len(packages) > 1 {
		return b, flags.Usagef("cannot use --%s with several packages: name one", files[0].Name)
	}
	p.Observer.Stage("building", len(packages))
	dir := bincache.Dir(p.Environ)
	if p.Flags.NoCache {
		dir = ""
	}
	if b.Cache, err = bincache.Open(dir, p.Go["GOTMPDIR"]); err != nil {
		return Set{}, err
	}
	if b.Cache.Problem != nil {
		p.Observer.Notef("keeping no binaries: %v; set CANONRUN_CACHE to a writable folder that can hold programs", b.Cache.Problem)
	}
	if b.Scratch, err = newScratch(b.Cache.Work, p.Flags.Cover); err != nil {
		return b, err
	}

	lister := startLister(ctx, p, b.Scratch.Cover, len(packages))
	defer lister.stop()
	listsEarly := len(p.Profile.Services) == 0
	targets := map[string]runner.Target{}
	var targetErr error
	ready := func(pkg *gotool.Package, binary string) {
		t := newTarget(p, suite.Package(pkg.Dir), pkg, binary, b.Scratch)
		if t.TearsDown && targetErr == nil {
			t.Table, targetErr = pkg.TestTable()
		}
		targets[pkg.Dir] = t
		if listsEarly {
			lister.add(t)
		}
	}

	masker := p.Masker(nil)
	builder := gotool.Builder{
		Cache: b.Cache, CoverDir: b.Scratch.Cover, Events: io.MultiWriter(journal, masker.EventWriter(p.Observer.BuildEvents())),
		Progress: p.Observer.Step, Ready: ready,
		Notef: func(format string, args ...any) { p.Observer.Notef("%s", masker.Text(fmt.Sprintf(format, args...))) },
	}
	built, err := builder.Build(ctx, withHooks(suite, packages))
	if err := cmp.Or(err, targetErr); err != nil {
		return b, err
	}

	b.Counts = observation.Binaries{Linked: built.Linked, Kept: built.Kept}
	for _, failure := range built.Failures {
		for _, pkg := range failure.Stopped {
			b.Broken = append(b.Broken, pkg.Dir)
		}
		if len(failure.Stopped[0].Errors) == 0 { // Else admission has reported it.
			b.Findings = append(b.Findings, admission.Built([]gotool.BuildFailure{failure})...)
		}
	}
	for _, pkg := range packages {
		if t, ok := targets[pkg.Dir]; ok {
			b.Targets = append(b.Targets, t)
		}
	}
	if err := diskFull(built.Failures); err != nil || !listsEarly || p.Halts(b.Findings) {
		return b, err
	}
	b.listings, err = lister.finish(ctx)
	return b, err
}

// diskFull returns an error if a build failed for lack of space, which go reports like a fault of the project.
func diskFull(failures []gotool.BuildFailure) error {
	for _, failure := range failures {
		for line := range strings.Lines(failure.Output) {
			if cause, ok := strings.CutSuffix(strings.TrimSpace(line), syscall.ENOSPC.Error()); ok {
				return fmt.Errorf("%s%w", cause, syscall.ENOSPC)
			}
		}
	}
	return nil
}

func newTarget(p *load.Project, declared *inventory.Package, pkg *gotool.Package, binary string, scratch Scratch) runner.Target {
	t := runner.Target{
		Package: pkg.ImportPath, Dir: pkg.Dir, Folder: filepath.Join(p.Root, filepath.FromSlash(pkg.Dir)), Binary: binary,
		Env: append(pkg.Unit.TestEnviron(pkg.Dir), scratch.Environ()...), Declared: declared.Listing(),
	}
	t.TearsDown = declared.TearsDown()
	t.Quarantined = quarantined(p.Policy, declared)
	t.Owed, t.All = declared.Owed(p.Selection.Filter)
	if p.Flags.Fuzz != "" {
		t.Flags = append(t.Flags, "-test.fuzzcachedir="+filepath.Join(pkg.Unit.Env["GOCACHE"], "fuzz", pkg.ImportPath))
	}
	if skip := declared.SkipMethods(); skip != "" {
		t.Flags = append(t.Flags, "-test.skip="+strings.TrimPrefix(p.Flags.Skip+"|"+skip, "|"))
	}
	runners := declared.Frameworks()
	for _, name := range slices.Sorted(maps.Keys(runners)) {
		if reader, known := framework.Named(name); known {
			f := runner.Framework{Framework: reader, Runners: runners[name]}
			if !framework.Filtered(p.Flags.Args) { // Two filters of one framework do not add up.
				f.Selection = framework.Select(declared, p.Selection.Filter, name, f.Runners)
			}
			t.Frameworks = append(t.Frameworks, f)
		}
	}
	if inventory.Minor(pkg.Unit.Env.Release()) >= 26 { // t.ArtifactDir came with Go 1.26.
		t.Flags = append(t.Flags, "-test.artifacts", "-test.outputdir="+scratch.Artifacts)
	}
	return t
}
