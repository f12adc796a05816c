package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/canonrun/canonrun/internal/gate/build"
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
	// Strict says that --strict was given.
	Strict bool
}

// Collect admits the suite and writes nothing to the tree. With --static, it
// also compiles nothing and runs none of the project's code.
func Collect(ctx context.Context, request load.Request) (Collection, error) {
	p, split, err := open(ctx, request)
	if err != nil {
		return Collection{}, err
	}
	earlier := reuse.Open(p)
	defer earlier.Close()

	in, err := Inspect(ctx, p)
	if err != nil {
		return Collection{}, err
	}
	refused := p.Refuses(in.Findings)

	r := results{inspection: in}
	if earlier != nil && !refused {
		r.reuse = reuse.Decide(ctx, p, in.Tree, in.Declared, earlier)
	}
	r.share = split.share(p, in.Declared)
	if r.reuse != nil {
		r.reuse.Take(r.share.packages, r.share.plan)
	}

	search := newCanarySearch(p, build.Scratch{})
	if !refused && !p.Flags.Static {
		r.listed, search, err = BuildAndList(ctx, p, in, r.share.packages)
	}
	r.findings = slices.Concat(in.Findings, r.listed.Findings)
	r.admitted = !p.Refuses(r.findings)

	c := Collection{Root: p.Root, Inventory: r.inventory(p, search.Masking(r.masker(p))), Reuse: r.reuse}
	c.Strict = p.Flags.Strict
	if r.share.plan != nil {
		c.Inventory = c.Inventory.ForShard(r.share.plan, r.share.shard.Spec)
	}
	if in.Tree.Snapshot != nil {
		c.Prefix = in.Tree.Snapshot.Checkout.Prefix
	}
	return c, cmp.Or(context.Cause(ctx), err)
}
