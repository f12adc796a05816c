package traceability

import (
	"cmp"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
)

// markReused sets ReusedFrom in each row whose outcome was carried over from an earlier run.
func (j *join) markReused() {
	byDir := map[string]string{}
	for _, x := range j.observed.Executions {
		byDir[x.Dir] = cmp.Or(byDir[x.Dir], x.ReusedFrom)
	}

	for i := range j.rows {
		row := &j.rows[i]
		dir := row.declared.Dir()
		leftOut := !row.declared.Owed() && len(row.Attempts) == 0
		if byDir[dir] == "" || leftOut {
			continue
		}

		row.ReusedFrom = byDir[dir]
		// The tests of one package can have run in several shards, so prefer the execution that ran this one.
		for _, name := range append([]string{row.Name}, row.declared.Runners...) {
			if x := j.folder(dir).firstIn[name]; x != nil {
				row.ReusedFrom = x.ReusedFrom
				break
			}
		}
	}
}

// A NotReused is one reason for which --reuse ran some packages.
type NotReused struct {
	observation.Cause
	// Reason is a clause in which "it" is the first of the packages.
	Reason string `json:"reason"`
	// Dirs holds the packages' folders.
	Dirs []string `json:"dirs"`
}

// notReused groups the packages that have tests by their reasons, the commonest first.
func notReused(grounds *observation.Grounds) []NotReused {
	if grounds == nil {
		return nil
	}
	type reason struct {
		observation.Cause
		text string
	}

	var all []NotReused
	position := map[reason]int{}
	for _, g := range grounds.Packages {
		if g.Cause.Rule == "" || g.Tests == 0 {
			continue
		}
		key := reason{Cause: g.Cause}
		if g.Cause.File == "" && g.Cause.Variable == "" {
			key.text = g.RanBecause
		}
		if _, known := position[key]; !known {
			position[key] = len(all)
			all = append(all, NotReused{Cause: g.Cause, Reason: g.RanBecause})
		}
		all[position[key]].Dirs = append(all[position[key]].Dirs, g.Dir)
	}
	slices.SortStableFunc(all, func(a, b NotReused) int { return len(b.Dirs) - len(a.Dirs) })
	return all
}
