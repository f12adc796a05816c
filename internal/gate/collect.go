package gate

import (
	"cmp"
	"context"

	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/reuse"
)

// A Collection is the result of admission alone.
type Collection struct {
	// Prefix is the root's path in its checkout.
	Root, Prefix string
	Inventory    *inventory.Inventory
	// Reuse is nil without --reuse, and for a refused suite.
	Reuse *reuse.Plan
}

// Collect admits the suite and writes nothing to the tree. With --static, it
// also compiles nothing and runs none of the project's code.
func Collect(ctx context.Context, request load.Request, version string) (Collection, error) {
	p, split, err := open(ctx, request)
	if err != nil {
		return Collection{}, err
	}
	earlier := reuse.Open(p, version)
	defer earlier.Close()
	s, err := load.Read(ctx, p)
	if err != nil {
		return Collection{}, err
	}
	r := results{survey: s}
	search := p.Sweep(load.Scratch{})
	if earlier != nil && !s.Refused() {
		r.reuse = reuse.Decide(s, earlier)
	}
	if r.share = split.share(s, r.reuse); r.reuse != nil {
		r.reuse.Take(r.share.packages)
	}
	if !s.Refused() && !p.Flags.Static {
		r.listed, search, err = load.BuildAndList(ctx, s, r.share.packages)
	}
	r.findings = r.listed.Findings
	r.admitted = !s.Refused() && !p.Refuses(r.listed.Findings)
	c := Collection{Root: p.Root, Inventory: r.inventory(), Reuse: r.reuse}
	search.MaskFindings(c.Inventory.Findings)
	search.MaskReview(c.Inventory.Review)
	if r.share.plan != nil {
		c.Inventory = c.Inventory.ForShard(r.share.plan, r.share.shard.Spec)
	}
	if s.Snapshot != nil {
		c.Prefix = s.Snapshot.Checkout.Prefix
	}
	return c, cmp.Or(context.Cause(ctx), err)
}
