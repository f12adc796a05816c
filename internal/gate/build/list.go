package build

import (
	"context"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/runner"
)

// NewRunner returns what starts the binaries as the flags say. coverDir takes their coverage profiles.
func NewRunner(p *load.Project, coverDir string) *runner.Runner {
	f := p.Flags
	return &runner.Runner{
		Jobs: f.Jobs, Timeout: f.TimeLimit(), Flags: f.For(flags.Binary), Args: f.Args, Filter: p.Selection.Filter, FailFast: f.FailFast,
		Retries: f.Retries, CoverDir: coverDir, Mark: p.Mark(), Bench: f.Bench != "", Fuzz: f.Fuzz != "",
		Exec: flags.Split(f.Get("exec")),
	}
}

// List finds the tests of each binary, and ends any process that one leaves behind.
func List(ctx context.Context, p *load.Project, targets []runner.Target, coverDir string) ([]observation.Listing, error) {
	p.Observer.Stage("listing", len(targets))
	lister := NewRunner(p, coverDir)
	defer lister.EndStrays()
	return lister.List(ctx, targets, p.Observer.Step)
}
