package traceability

import (
	"cmp"
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// assemble builds the record from the settled rows and the conclusions drawn from them.
func (j *join) assemble(verdict Verdict, complete bool, findings []finding.Finding, requirements []Requirement) *Record {
	others := map[string]int{}
	reused := 0
	var excluded []*inventory.Test
	for _, row := range j.rows {
		slices.SortStableFunc(row.Subtests, func(a, b Subtest) int { return finding.Natural(a.Name, b.Name) })
		if row.ReusedFrom != "" {
			reused++
		}
		if row.Outcome == inventory.Excluded && !row.declared.Owed() {
			excluded = append(excluded, row.declared)
			for _, profile := range row.declared.LeftOut.Profiles {
				others[profile]++
			}
		}
	}

	return &Record{
		Run: Run{
			Schema: RunSchema, Verdict: verdict, Complete: complete, Counts: countOutcomes(j.rows), OtherProfiles: others,
			Needs: inventory.CountNeeds(excluded), LockChecked: j.inv.LockChecked, Findings: findings, Context: j.observed.Context,
			Written: j.observed.Rescans.Written(),
			Reused:  reused, ReusedRuns: reusedRuns(j.observed.Executions), NotReused: notReused(j.observed),
		},
		Traceability: Traceability{
			Schema: TraceabilitySchema, Complete: complete, LayersAre: layersAre, Removed: j.linkPredecessors(),
			Tests: j.rows, Requirements: requirements, Packages: packageTimes(j.observed.Executions),
		},
		Summary: summarize(j.rows, complete), Tree: j.tree(), Copies: j.copies(),
	}
}

// linkPredecessors gives each row the tests that it was before it was renamed or moved. It returns the tests that have no successor.
func (j *join) linkPredecessors() (removed []Predecessor) {
	bySuccessor := map[string][]Predecessor{}
	for _, d := range j.dispositions {
		if d.Fate.Leaves() {
			bySuccessor[d.To] = append(bySuccessor[d.To], Predecessor{ID: d.ID, File: d.File, Disposition: d.Fate, Reason: d.Reason})
		}
	}
	for _, list := range bySuccessor {
		slices.SortFunc(list, func(a, b Predecessor) int {
			return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.File, b.File), cmp.Compare(a.Reason, b.Reason))
		})
	}

	for i := range j.rows {
		j.rows[i].Predecessors = predecessorsOf(j.rows[i].ID, bySuccessor)
	}
	return bySuccessor[""]
}

// predecessorsOf follows a test's renames and moves back, the latest first. It visits each id once, since a test can be renamed back.
func predecessorsOf(id string, bySuccessor map[string][]Predecessor) (all []Predecessor) {
	queue := []string{id}
	for i := 0; i < len(queue); i++ {
		for _, p := range bySuccessor[queue[i]] {
			all = append(all, p)
			if !slices.Contains(queue, p.ID) {
				queue = append(queue, p.ID)
			}
		}
	}
	return all
}

func (j *join) tree() Tree {
	t := Tree{Sources: j.inv.Sources, Links: j.inv.Links, Manifest: j.manifest, Incidental: j.observed.Streams, Scan: j.observed.Scan}
	for _, change := range slices.Concat(j.observed.Rescans.AfterListing, j.observed.Rescans.AfterRun) {
		if !change.Allowed && admission.Drift([]tree.Change{change})[0].Code == admission.LeftoverFile.Code {
			t.Incidental = append(t.Incidental, change.Path)
		}
	}
	return t
}

// copies lists the run's copies of the manifest, the lock and the requirements, each with the checksum of its source.
// It leaves out a copy that cannot have that checksum: that of a link, or one in which a secret was masked.
func (j *join) copies() []Copy {
	names := map[string]string{observation.ManifestFile: manifest.FileName}
	if j.inv.LockChecked {
		names[observation.LockFile] = manifest.LockName
	}
	for _, r := range j.inv.Requirements {
		names[observation.RequirementsFile(r.File)] = r.File
	}

	var copies []Copy
	for _, name := range slices.Sorted(maps.Keys(names)) {
		source := names[name]
		sum := j.inv.Sources[source]
		isLink := j.inv.Links[source] != ""
		if sum != "" && !isLink && !slices.Contains(j.observed.Masked, name) {
			copies = append(copies, Copy{name, sum})
		}
	}
	return copies
}
