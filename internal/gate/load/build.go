package load

import (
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
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/runner/canary"
	"github.com/canonrun/canonrun/internal/runner/framework"
)

// Binaries holds the test binaries of a run, in a folder of its own that Close removes.
type Binaries struct {
	Scratch
	Cache    *gotool.Cache
	Targets  []runner.Target
	Counts   observation.Binaries
	Findings []finding.Finding
	// Carried holds the listings of the binaries that an earlier run stands in for.
	Carried []observation.Listing
}

// Scratch names what a run keeps in its own folder.
type Scratch struct {
	CanaryFile, Artifacts, ServiceLogs string
	// Cover takes the profiles of go and of the binaries, each in a file that ends in .out. It is empty without coverage.
	Cover string
}

// Environ holds the variables that point into the folder.
func (s Scratch) Environ() []string { return []string{canary.CanaryVariable + "=" + s.CanaryFile} }

func newScratch(dir string, cover bool) (Scratch, error) {
	s := Scratch{CanaryFile: filepath.Join(dir, "canaries"), Artifacts: filepath.Join(dir, "output"), ServiceLogs: filepath.Join(dir, "logs")}
	err := errors.Join(os.WriteFile(s.CanaryFile, nil, 0o600), os.Mkdir(s.Artifacts, 0o700), os.Mkdir(s.ServiceLogs, 0o700))
	if cover {
		s.Cover = filepath.Join(dir, "cover")
		err = errors.Join(err, os.Mkdir(s.Cover, 0o700))
	}
	return s, err
}

// Close may be called on Binaries that were never built.
func (b Binaries) Close() {
	if b.Cache != nil {
		b.Cache.Close()
	}
}

// Build links the binary of each package once, or finds it in the cache. go's events about failures go to journal.
func Build(ctx context.Context, s *Survey, packages []*gotool.Package, journal io.Writer) (b Binaries, err error) {
	if files := s.Flags.Profiles(); len(files) > 0 && len(packages) > 1 {
		return b, flags.Usagef("cannot use --%s with several packages: name one", files[0].Name)
	}
	s.Observer.Stage("building", len(packages))
	dir := gotool.CacheDir(s.Environ)
	if s.Flags.NoCache {
		dir = ""
	}
	if b.Cache, err = gotool.OpenCache(dir, s.Go["GOTMPDIR"]); err != nil {
		return Binaries{}, err
	}
	if b.Cache.Problem != nil {
		s.Observer.Notef("keeping no binaries: %v; set CANONRUN_CACHE to a writable folder that can hold programs", b.Cache.Problem)
	}
	if b.Scratch, err = newScratch(b.Cache.Work, s.Flags.Cover); err != nil {
		return b, err
	}
	builder := gotool.Builder{
		Cache: b.Cache, CoverDir: b.Cover, Events: io.MultiWriter(journal, s.Observer.BuildEvents()), Progress: s.Observer.Step,
		Notef: s.Observer.Notef,
	}
	built, err := builder.Build(ctx, packages)
	if err != nil {
		return b, err
	}
	b.Counts = observation.Binaries{Linked: built.Linked, Kept: built.Kept}
	b.Findings = admission.Built(built.Failures)
	for _, p := range packages {
		if binary := built.Binaries[p.Dir]; binary != "" {
			b.Targets = append(b.Targets, s.target(p, binary, b.Scratch))
		}
	}
	return b, diskFull(built.Failures)
}

// diskFull tells the machine's failure from the project's, although go reports both alike.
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

func (s *Survey) target(p *gotool.Package, binary string, scratch Scratch) runner.Target {
	declared := s.Suite.Package(p.Dir)
	t := runner.Target{
		Package: p.ImportPath, Dir: p.Dir, Folder: filepath.Join(s.Root, filepath.FromSlash(p.Dir)), Binary: binary,
		Env: append(p.Unit.TestEnviron(p.Dir), scratch.Environ()...), Declared: declared.Listing(),
	}
	t.HasMain = declared.Main() != ""
	t.Owed, t.All = declared.Owed(s.Filter)
	if s.Flags.Fuzz != "" {
		t.Flags = append(t.Flags, "-test.fuzzcachedir="+filepath.Join(p.Unit.Env["GOCACHE"], "fuzz", p.ImportPath))
	}
	if skip := declared.SkipMethods(); skip != "" {
		t.Flags = append(t.Flags, "-test.skip="+strings.TrimPrefix(s.Flags.Skip+"|"+skip, "|"))
	}
	runners := declared.Frameworks()
	for _, name := range slices.Sorted(maps.Keys(runners)) {
		if reader, known := framework.Named(name); known {
			f := runner.Framework{Framework: reader, Runners: runners[name]}
			if !framework.Filtered(s.Flags.Args) { // Two filters of one framework do not add up.
				f.Selection = framework.Select(declared, s.Filter, name, f.Runners)
			}
			t.Frameworks = append(t.Frameworks, f)
		}
	}
	if inventory.Minor(p.Unit.Env.Release()) >= 26 { // t.ArtifactDir came with Go 1.26.
		t.Flags = append(t.Flags, "-test.artifacts", "-test.outputdir="+scratch.Artifacts)
	}
	return t
}
