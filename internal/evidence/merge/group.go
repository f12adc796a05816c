package merge

import (
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/traceability/scenario"
	"github.com/canonrun/canonrun/internal/tree"
)

// A merger sorts runs into groups, and refuses those that do not belong together.
// It holds one inventory for each group, however many shards there are.
type merger struct {
	inputs    []*input
	groups    []*group
	scenarios []inputScenario
	// first is the run that the others are held to, and that copies are taken from.
	first *input
	// sources holds the checksums of the first run's files.
	sources map[string]string
}

// An inputScenario is a scenario, and the folder that it came from.
type inputScenario struct {
	*scenario.Scenario
	dir string
}

// A part is a run of the gate, which may have come inside another merge.
type part struct {
	observation.Observations
	from    *input
	verdict string
}

// setting describes the conditions that the part ran under. A merge may hold one test twice only if these differ.
func (p part) setting() string {
	f := p.Flags
	tool := p.Toolchain
	// The default profile sorts first.
	return fmt.Sprint(f.Profile != manifest.DefaultProfile, f.Profile, tool.Platform, inventory.Minor(tool.Version),
		tool.Cgo, f.Race, f.Tags)
}

// A group is one run, or the shards of one plan.
type group struct {
	key   string
	inv   *inventory.Inventory
	parts []part
}

func (m *merger) close() {
	for _, in := range m.inputs {
		in.Close()
	}
}

func (m *merger) add(in *input, inv *inventory.Inventory) error {
	if in.scenario != nil {
		m.scenarios = append(m.scenarios, inputScenario{in.scenario, in.Dir})
		return nil
	}
	if err := m.compare(in, inv); err != nil {
		return err
	}

	if in.observed.Merge == nil {
		p := part{*in.observed, in, string(in.verdict)}
		in.observed.Plan = nil // It can name every test, and would be held once for each shard.
		return m.addPart(p, inv)
	}

	for _, g := range in.observed.Merge.Groups {
		own, _ := traceability.GroupInventory(in, g, inv) // The replay has read it.
		for _, observed := range g.Parts {
			if err := m.addPart(part{observed, in, g.Verdicts[observed.RunID]}, own); err != nil {
				return err
			}
		}
	}
	for _, name := range in.observed.Merge.Scenarios {
		data, _ := in.ReadFile(name) // The replay has read it.
		s, _ := scenario.Parse(data)
		m.scenarios = append(m.scenarios, inputScenario{s, in.Dir})
	}
	return nil
}

// addPart puts a part in the group of the runs that were made in the same way, or starts a new group.
func (m *merger) addPart(p part, inv *inventory.Inventory) error {
	plan := p.Plan
	p.Scan = tree.Scan{}
	p.Plan = nil // The merge keeps one scan, and each group's inventory names the shards.

	// Each role may have shards of its own.
	key := fmt.Sprint(p.setting(), slices.Sorted(slices.Values(p.Flags.Roles)))
	key += " " + p.Flags.Describe(flags.SameOutcomes)
	if p.Shard == nil {
		key = fmt.Sprintf("%s %q %s", key, p.Flags.Packages, p.Flags.Describe(flags.SameChecks))
	} else if !p.Shard.Valid() {
		return verify.Unsoundf("%s is not sound: there is no shard %s", p.from.Dir, p.Shard.Spec)
	}
	if i := slices.IndexFunc(m.groups, func(g *group) bool { return g.key == key }); i >= 0 {
		return m.groups[i].add(p, inv)
	}

	own := new(*inv)
	if p.Shard != nil {
		own = inv.ForAllShards(plan)
		own.Complete = p.Shard.Complete
	}
	own.Findings = finding.Sorted(slices.Clone(inv.Findings))
	m.groups = append(m.groups, &group{key: key, inv: own, parts: []part{p}})
	return nil
}

// add requires the part to be another shard of the group's plan.
func (g *group) add(p part, inv *inventory.Inventory) error {
	for _, other := range g.parts {
		switch {
		case p.Shard == nil:
			return verify.Unsoundf("%s and %s are runs of the same tests in the same way: each test must run exactly once, so leave one out",
				other.from.Dir, p.from.Dir)
		case p.Shard.Count != other.Shard.Count || p.Shard.Plan != other.Shard.Plan:
			return verify.Unsoundf("%s (shard %s) and %s (shard %s) follow different plans: "+
				"give every shard the same count, flags and --timings",
				other.from.Dir, other.Shard.Spec, p.from.Dir, p.Shard.Spec)
		case p.Shard.Index == other.Shard.Index:
			return verify.Unsoundf("%s and %s are both shard %s: each test must run exactly once", other.from.Dir, p.from.Dir, p.Shard.Spec)
		}
	}

	g.parts = append(g.parts, p)
	g.inv.Admitted = g.inv.Admitted && inv.Admitted
	g.inv.ListingChecked = g.inv.ListingChecked && inv.ListingChecked
	g.inv.Findings = finding.Sorted(slices.Concat(g.inv.Findings, inv.Findings))
	g.inv.Review = g.inv.Review.With(inv.Review)
	return nil
}
