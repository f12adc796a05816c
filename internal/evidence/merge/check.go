package merge

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/tree"
)

// compare requires a run to have the manifest, sources and commit of the first.
// Line ends do not count, since git may check files out with CRLF on Windows.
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

	differing := differingSources(sources, m.sources, this.Scan, first.Scan)
	if len(differing) > 0 {
		return verify.Unsoundf("%s and %s are of different sources (%s): merge only runs of one tree",
			m.first.Dir, in.Dir, finding.Some(differing))
	}

	if this.Commit != "" && first.Commit != "" && this.Commit != first.Commit {
		return verify.Unsoundf("%s is of commit %s, and %s of %s: merge only runs of one commit",
			m.first.Dir, first.Commit, in.Dir, this.Commit)
	}
	return nil
}

// differingSources returns the sorted names of the files whose checksums differ between two runs.
func differingSources(these, those map[string]string, thisScan, thatScan tree.Scan) (differing []string) {
	incidental := setOf(thisScan.Incidental, thatScan.Incidental)
	adopted := setOf(thisScan.Adopted, thatScan.Adopted)
	for name := range setOf(slices.Collect(maps.Keys(these)), slices.Collect(maps.Keys(those))) {
		if these[name] == those[name] || incidental[name] {
			continue
		}
		// A file that git ignores is a source only where go compiles it, which depends on the profile and the platform.
		inOneOnly := these[name] == "" || those[name] == ""
		if adopted[name] && inOneOnly {
			continue
		}
		if thisScan.PassedOver(name) || thatScan.PassedOver(name) {
			continue
		}
		differing = append(differing, name)
	}
	slices.Sort(differing)
	return differing
}

func setOf(lists ...[]string) map[string]bool {
	set := map[string]bool{}
	for _, name := range slices.Concat(lists...) {
		set[name] = true
	}
	return set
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
	return m.checkScenarios()
}

// checkScenarios requires each scenario to be of the runs' commit, and dirty exactly if they are.
func (m *merger) checkScenarios() error {
	commit := ""
	dirty := false
	for _, g := range m.groups {
		for _, p := range g.parts {
			commit = cmp.Or(commit, p.Commit)
			dirty = dirty || len(p.Dirty) > 0
		}
	}
	described := cmp.Or(commit, "no commit")
	if dirty {
		described += "-dirty"
	}

	for _, s := range m.scenarios {
		short, theirsDirty := strings.CutSuffix(s.Environment.Commit, "-dirty")
		if !strings.HasPrefix(commit, strings.ToLower(short)) || theirsDirty != dirty {
			return verify.Unsoundf("the scenario in %s is of commit %s, and the runs are of %s",
				s.dir, s.Environment.Commit, described)
		}
	}
	return nil
}

// checkOnce refuses a test that two groups ran in one setting.
func (m *merger) checkOnce() error {
	if len(m.groups) == 1 {
		return nil
	}

	type execution struct{ setting, id, file string }
	ranIn := map[execution]*group{}
	for _, g := range m.groups {
		setting := g.parts[0].setting()
		for _, t := range g.inv.Tests {
			if !t.Owed() {
				continue
			}
			key := execution{setting, t.ID, t.File}
			other := ranIn[key]
			ranTwice := other != nil && other != g
			if ranTwice && !t.Kind.Inner() && !runsSuite(g.inv, t) {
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
