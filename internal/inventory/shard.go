package inventory

import (
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/shard"
)

// items maps the name of each selected test to that of its item. The runners of
// one suite are one item, with its methods.
func (p *Package) items() map[string]string {
	items := map[string]string{}
	var find func(name string) string
	find = func(name string) string {
		if items[name] == name {
			return name
		}
		return find(items[name])
	}
	var methods []*Test
	for _, f := range p.Files {
		for _, t := range f.Tests {
			if t.Kind == KindMethod {
				methods = append(methods, t)
			} else if t.Owed() || t.LeftOut.Outcome == CompileOnly {
				items[t.Name] = t.Name
			}
		}
	}
	for _, t := range methods {
		runners := slices.DeleteFunc(slices.Clone(t.Runners), func(name string) bool { return items[name] == "" })
		for _, name := range runners {
			if t.Owed() {
				items[find(name)] = find(runners[0])
				items[t.Name] = runners[0]
			}
		}
	}
	for name := range items {
		items[name] = find(name)
	}
	return items
}

// Items returns what a plan can place apart, with the sum of the weights of its owed tests.
func (p *Package) Items(weigh func(*Test) int64) []shard.Item {
	names, weights := p.items(), map[string]int64{}
	for _, f := range p.Files {
		for _, t := range f.Tests {
			if item := names[t.Name]; item != "" && t.Owed() {
				weights[item] += weigh(t)
			} else if item != "" {
				weights[item] += 0
			}
		}
	}
	var items []shard.Item
	for name, weight := range weights {
		items = append(items, shard.Item{Name: name, Weight: weight})
	}
	return items
}

// Restrict leaves out what the plan gives to other shards, and reports whether this one has any of the package.
func (p *Package) Restrict(plan shard.Plan, spec shard.Spec) bool {
	names, mine := p.items(), plan[shard.Key{Dir: p.Dir}] == spec.Index
	for _, f := range p.Files {
		for _, t := range f.Tests {
			if names[t.Name] == "" || !t.Owed() && t.LeftOut.Outcome != CompileOnly {
				continue
			}
			if t.Shard = plan[shard.Key{Dir: p.Dir, Name: names[t.Name]}]; t.Shard == spec.Index {
				mine = true
			} else {
				t.LeftOut = &LeftOut{Outcome: NotSelected, Reason: fmt.Sprintf("shard %d/%d has it", t.Shard, spec.Count), There: t.LeftOut}
			}
		}
	}
	return mine
}

// Unshard makes the inventory of one shard that of all.
func (inv *Inventory) Unshard() {
	inv.TestIDs, inv.RoleCounts = nil, map[string]int{}
	for i := range inv.Tests {
		t := &inv.Tests[i]
		if t.Shard != 0 && !t.Owed() && t.LeftOut.Outcome == NotSelected {
			t.LeftOut = t.LeftOut.There
		}
		t.Listed = t.Kind != KindMethod && (t.Kind != KindExample || t.Owed())
	}
	inv.countListed()
}
