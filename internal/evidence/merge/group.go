package merge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	scenarios []recorded
	// first is the run that the others are held to, and that copies are taken from.
	first *input
	// sources holds the checksums of the first run's files.
	sources map[string]string
}

// A recorded is a scenario, and the folder that it came from.
type recorded struct {
	*scenario.Scenario
	dir string
}

// A part is a run of the gate, which may have come inside another merge.
type part struct {
	observation.Observations
	from    *input
	verdict string
}

// setting is what makes running a test again worth something.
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
		m.scenarios = append(m.scenarios, recorded{in.scenario, in.Dir})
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
		m.scenarios = append(m.scenarios, recorded{s, in.Dir})
	}
	return nil
}

// compare holds a run to the first. Line ends do not count, since git may give Windows other ones.
func (m *merger) compare(in *input, inv *inventory.Inventory) error {
	sources := maps.Clone(inv.Sources)
	maps.Copy(sources, in.observed.Scan.WithLF)
	if m.first == nil {
		m.first = in
		m.sources = sources
		return nil
	}
	this := in.observed
	first := m.first.observed
	if in.manifest.Digest() != m.first.manifest.Digest() && len(this.Masked)+len(first.Masked) == 0 {
		return verify.Unsoundf("%s and %s ran under different manifests: merge only runs of one commit", m.first.Dir, in.Dir)
	}
	var differing []string
	incidental := setOf(this.Scan.Incidental, first.Scan.Incidental)
	adopted := setOf(this.Scan.Adopted, first.Scan.Adopted)
	for name := range setOf(slices.Collect(maps.Keys(sources)), slices.Collect(maps.Keys(m.sources))) {
		// Which ignored files go compiles depends on the profile and the platform.
		here := sources[name]
		there := m.sources[name]
		if here != there && !incidental[name] && (!adopted[name] || here != "" && there != "") {
			differing = append(differing, name)
		}
	}
	slices.Sort(differing)
	if len(differing) > 0 {
		return verify.Unsoundf("%s and %s are of different sources (%s): merge only runs of one tree",
			m.first.Dir, in.Dir, finding.Some(differing))
	}
	if here, there := this.Commit, first.Commit; here != there && here != "" && there != "" {
		return verify.Unsoundf("%s is of commit %s, and %s of %s: merge only runs of one commit", m.first.Dir, there, in.Dir, here)
	}
	return nil
}

func setOf(lists ...[]string) map[string]bool {
	set := map[string]bool{}
	for _, name := range slices.Concat(lists...) {
		set[name] = true
	}
	return set
}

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

func (g *group) add(p part, inv *inventory.Inventory) error {
	for _, other := range g.parts {
		switch {
		case p.Shard == nil:
			return verify.Unsoundf("%s and %s are runs of the same tests in the same way: each test must run exactly once, so leave one out",
				other.from.Dir, p.from.Dir)
		case p.Shard.Count != other.Shard.Count || p.Shard.Plan != other.Shard.Plan:
			return verify.Unsoundf("%s (shard %s) and %s (shard %s) follow different plans: "+
				"give every shard the same count, flags, --timings and --reuse",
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

// check judges the inputs as a whole.
func (m *merger) check(profiles []string) error {
	if len(m.groups) == 0 {
		return verify.Unsoundf("there is no run among the folders: a scenario needs one to be merged with")
	}
	for _, name := range profiles {
		if known := m.first.manifest.ProfileNames(); !slices.Contains(known, name) {
			return verify.Unsoundf("there is no profile %q%s; the runs' manifest has: %s",
				name, finding.Suggest(name, known), strings.Join(known, ", "))
		}
	}
	if err := m.checkOnce(); err != nil {
		return err
	}
	commit := ""
	dirty := false
	for _, g := range m.groups {
		for _, p := range g.parts {
			commit = cmp.Or(commit, p.Commit)
			dirty = dirty || len(p.Dirty) > 0
		}
	}
	for _, s := range m.scenarios {
		short, theirsDirty := strings.CutSuffix(s.Environment.Commit, "-dirty")
		if !strings.HasPrefix(commit, strings.ToLower(short)) || theirsDirty != dirty {
			return verify.Unsoundf("the scenario in %s is of commit %s, and the runs are of %s",
				s.dir, s.Environment.Commit, cmp.Or(commit, "no commit")+map[bool]string{true: "-dirty"}[dirty])
		}
	}
	return nil
}

// checkOnce refuses a test that two groups ran in one setting.
func (m *merger) checkOnce() error {
	if len(m.groups) == 1 {
		return nil
	}
	ranIn := map[[3]string]*group{}
	for _, g := range m.groups {
		setting := g.parts[0].setting()
		for _, t := range g.inv.Tests {
			if !t.Owed() {
				continue
			}
			key := [3]string{setting, t.ID, t.File}
			if other := ranIn[key]; other != nil && other != g && !t.Kind.Inner() && !runsSuite(g.inv, t) {
				return verify.Unsoundf("%s ran in both %s and %s: each test must run exactly once",
					t.ID, other.parts[0].from.Dir, g.parts[0].from.Dir)
			}
			ranIn[key] = g
		}
	}
	return nil
}

// runsSuite reports whether the test runs methods, so that the runs of two roles may both need it.
func runsSuite(inv *inventory.Inventory, t inventory.Test) bool {
	return slices.ContainsFunc(inv.Tests, func(method inventory.Test) bool {
		return method.Package == t.Package && !method.Owed() && slices.Contains(method.Runners, t.Name)
	})
}
