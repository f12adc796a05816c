package traceability

import (
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
	"github.com/canonrun/canonrun/internal/traceability/scenario"
)

// noteLinks adds the links that the node made with t.Attr to the row of its test or method.
func (n *node) noteLinks() {
	for _, list := range n.Covers {
		underCut := false
		for above := n; above != n.top && !underCut; above = above.parent {
			underCut = above.parent.cut
		}
		for _, id := range inventory.SplitIDs(list) {
			link := attrLink{Requirement: id, Subtest: n.suffix(), Outcome: provenOutcome(n.outcome, n.cut), UnderCut: underCut}
			n.row.links = append(n.row.links, link)
		}
	}
}

// trace fills in each row's covers, and judges the requirements. Only a complete run can leave one unverified.
// It also reports the links to unknown ids that only the run showed, except at the desk, where the inventory may lack some.
func (j *join) trace(scenarios []Scenario, complete bool) ([]Requirement, []finding.Finding) {
	proofs := map[string][]Proof{}
	for _, r := range j.inv.Requirements {
		if !r.Retired {
			proofs[r.ID] = nil
		}
	}

	var found []finding.Finding
	unknown := requirement.Unknown(j.inv.Requirements)
	for i := range j.rows {
		row := &j.rows[i]
		byID := row.proofs()
		linked := row.declared.Linked()
		row.Covers = slices.Sorted(maps.Keys(byID))
		for _, id := range row.Covers {
			if _, known := proofs[id]; known {
				proofs[id] = append(proofs[id], byID[id]...)
			} else if _, inSource := slices.BinarySearch(linked, id); !inSource && !j.observed.Flags.Desk {
				found = append(found, unknown(id, row.Name).At(row.File, row.Line).About(row.ID))
			}
		}
	}

	for _, s := range scenarios {
		p := Proof{ID: "scenario:" + s.Name, Outcome: inventory.Passed, File: s.File, Outside: true}
		if s.Result != scenario.Pass {
			p.Outcome = inventory.Failed
			found = append(found, TestFailed.New("the scenario "+s.Name+" failed").About(p.ID).Fix("Read its assertions in "+s.File+".").Firmly())
		}
		for _, id := range s.Covers {
			if _, known := proofs[id]; known {
				proofs[id] = append(proofs[id], p)
			} else {
				found = append(found, unknown(id, "the scenario "+s.Name).About(p.ID))
			}
		}
	}
	requirements := judgeRequirements(j.inv.Requirements, proofs)
	if complete {
		found = append(found, reportUnverified(requirements)...)
	}
	return requirements, found
}
