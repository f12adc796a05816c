package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory/shard"
)

// planned reports whether a plan gives the test to a shard.
func (t *Test) planned() bool {
	return t.Owed() || t.LeftOut.Outcome == CompileOnly && !t.Kind.Inner()
}

// items maps the name of each selected test to that of its item. The runners of
// one suite are one item, with its methods, and so is all of a package whose TestMain may judge the run.
func (p *Package) items() map[string]string {
	items := map[string]string{}
	find := func(name string) string {
		for items[name] != name {
			name = items[name]
		}
		return name
	}
	var methods []*Test
	for t := range testsOf(p.Files) {
		if t.Kind.Inner() && t.Owed() {
			methods = append(methods, t)
		} else if t.planned() {
			items[t.Name] = t.Name
		}
	}
	for _, t := range methods {
		if slices.Contains(t.Runners, MainName) {
			items[MainName] = cmp.Or(items[MainName], MainName)
		}
		runners := slices.DeleteFunc(slices.Clone(t.Runners), func(name string) bool { return items[name] == "" })
		for _, name := range runners {
			items[find(name)] = find(runners[0])
			items[t.Name] = runners[0]
		}
	}
	for name := range items {
		items[name] = find(name)
	}
	if p.Main().MayJudge() {
		for name := range items {
			items[name] = MainName
		}
	}
	return items
}

// Weigh returns the package as a plan sees it.
func (p *Package) Weigh(weights shard.Weights, hasBinary bool) shard.Package {
	itemOf := p.items()
	items := map[string]shard.Item{}
	for t := range testsOf(p.Files) {
		name := itemOf[t.Name]
		if name == "" {
			continue
		}
		item := shard.Item{Name: name, Tests: append(items[name].Tests, t.Name), Weight: items[name].Weight}
		if t.Owed() && t.Kind.Inner() {
			item.Weight += weights.Method
		} else if t.Owed() {
			item.Weight += weights.Test(p.Dir, t.Name)
		}
		items[name] = item
	}
	weighed := shard.Package{Dir: p.Dir, Fixed: weights.Build, Items: slices.Collect(maps.Values(items))}
	if hasBinary {
		weighed.Fixed = weights.Link
	}
	return weighed
}

// ForShard returns a copy in which each test names its shard, and those of other shards are left out.
func (inv *Inventory) ForShard(plan shard.Plan, spec shard.Spec) *Inventory {
	return inv.edited(func(t *Test) {
		if t.planned() {
			t.Shard = plan.Of(t.Dir(), t.Name)
		}
		if t.Shard != 0 && t.Shard != spec.Index {
			t.LeftOut = &LeftOut{Outcome: NotSelected, Reason: fmt.Sprintf("shard %d/%d has it", t.Shard, spec.Count), There: t.LeftOut}
		}
	})
}

// Around returns a copy without the tests of other shards in the folders that one shard has nothing to do with.
// touched holds the folders that it must keep whole, and gains those in which the plan leaves it a test.
func (inv *Inventory) Around(plan shard.Plan, index int, touched map[string]bool) *Inventory {
	dirs := make([]string, len(inv.Tests))
	foreign := make([]bool, len(inv.Tests))
	var share shard.Share
	for i := range inv.Tests {
		t := &inv.Tests[i]
		if i > 0 && t.File == inv.Tests[i-1].File && t.PackageDir == "" {
			dirs[i] = dirs[i-1]
		} else {
			dirs[i] = t.Dir()
			share = plan[dirs[i]]
		}
		if !t.planned() {
			continue
		}
		owner := cmp.Or(share.Shard, share.Tests[t.Name])
		if foreign[i] = owner != 0 && owner != index; !foreign[i] {
			touched[dirs[i]] = true
		}
	}
	copied := *inv
	copied.Tests = nil
	for i := range inv.Tests {
		if !foreign[i] || touched[dirs[i]] {
			copied.Tests = append(copied.Tests, inv.Tests[i])
		}
	}
	return &copied
}

// ForAllShards returns a copy in which each test names its shard, and none is left to another.
// A shard that stored no plan has sealed its inventory as ForShard gives it, and that is undone here.
func (inv *Inventory) ForAllShards(plan shard.Plan) *Inventory {
	return inv.edited(func(t *Test) {
		if t.Shard != 0 && !t.Owed() && t.LeftOut.Outcome == NotSelected {
			t.LeftOut = t.LeftOut.There
		} else if t.Shard == 0 && t.planned() {
			t.Shard = plan.Of(t.Dir(), t.Name)
		}
		t.Listed = !t.Kind.Inner() && (t.Kind != KindExample || t.Owed()) // It is not stored.
	})
}

func (inv *Inventory) edited(edit func(*Test)) *Inventory {
	copied := *inv
	copied.Tests = slices.Clone(inv.Tests)
	copied.TestIDs = nil
	copied.RoleCounts = map[string]int{}
	for i := range copied.Tests {
		edit(&copied.Tests[i])
	}
	copied.countListed()
	return &copied
}
