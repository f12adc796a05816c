package runner

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

// leastListingTime keeps a short -timeout from refusing a binary that is merely slow to start.
const leastListingTime = 10 * time.Second

// List finds the tests of a binary.
func (r *Runner) List(ctx context.Context, t Target) observation.Listing {
	// m.Run returns after it has listed, so a teardown would act as if no test had needed anything, and might delete every snapshot.
	if t.TearsDown {
		return observation.Listing{Package: t.Package, Dir: t.Dir, FromTable: true, Names: t.Table}
	}

	all, exit := r.ask(ctx, t, ".")
	listing := observation.Listing{Package: t.Package, Dir: t.Dir, Exit: exit, Names: slices.Sorted(slices.Values(all.lines))}
	if listing.Exit.OK() && slices.Equal(listing.Names, t.Declared) {
		return listing
	}
	// A listing that matches no test shows what init and TestMain print by themselves.
	noise := new(printed)
	if listing.Exit.OK() || listing.Exit.ByItself() && len(all.lines) > 0 {
		noise, _ = r.ask(ctx, t, "^$")
	}
	listing.Names = names(all.lines, noise, t.Declared)
	if !listing.Exit.OK() || !slices.Equal(listing.Names, t.Declared) {
		listing.Output = all.excerpt.String()
	}
	return listing
}

func (r *Runner) ask(ctx context.Context, t Target, pattern string) (*printed, proc.Exit) {
	out := &printed{room: 2*len(t.Declared) + spareLines}
	command := r.command(t, "-test.list="+pattern)
	command.Stdout = out
	command.Deadline = max(cmp.Or(r.Timeout, flags.DefaultTimeout), leastListingTime)
	exit, err := proc.Run(ctx, command)
	if err != nil {
		out.excerpt.Add(err.Error())
		exit.Code = -1
	}
	out.endLine()
	return out, exit
}
