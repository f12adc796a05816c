package merge

import (
	"context"
	"runtime"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/finding"
)

// checkIntact refuses the first of the inputs that is not as it was sealed. Shards have their largest observations in
// common, so those are hashed in the first input, and compared with it in the others.
func checkIntact(ctx context.Context, inputs []*input) error {
	if err := inputs[0].checkIntact(nil); err != nil {
		return err
	}

	errs := make([]error, len(inputs))
	group := fault.NewGroup()
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, in := range inputs[1:] {
		group.Go(func() error {
			if ctx.Err() == nil {
				errs[i] = in.checkIntact(inputs[0].Sealed)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}

	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// checkIntact checks the input against its checksums. A file that equals one of intact, which may be nil, is not hashed again.
func (in *input) checkIntact(intact *evidence.Sealed) error {
	added, _ := in.Added()
	damaged := in.Damaged(func(name string) bool { return intact == nil || !in.Repeats(intact, name) })
	if problems := slices.Concat(damaged, added); len(problems) > 0 {
		return verify.Unsoundf("%s is not as it was sealed: %s", in.Dir, finding.Some(problems))
	}
	return nil
}
