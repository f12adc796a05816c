package traceability

import (
	"cmp"
	"slices"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
)

// markReused sets ReusedFrom in each row whose outcome was carried over from an earlier run.
func (j *join) markReused() {
	firstInDir := j.firstExecutions()
	for i := range j.rows {
		row := &j.rows[i]
		leftOut := !row.declared.Owed() && len(row.Attempts) == 0
		if x := j.executionOf(row, firstInDir); x != nil && !leftOut {
			row.ReusedFrom = x.ReusedFrom
		}
	}
}

// firstExecutions returns one execution for each package's folder: the first that was carried over, or else the first.
func (j *join) firstExecutions() map[string]*observation.Execution {
	firstInDir := map[string]*observation.Execution{}
	for i := range j.observed.Executions {
		x := &j.observed.Executions[i]
		if first := firstInDir[x.Dir]; first == nil || first.ReusedFrom == "" && x.ReusedFrom != "" {
			firstInDir[x.Dir] = x
		}
	}
	return firstInDir
}

// executionOf returns the execution that ran a test, which matters where shards split its package.
// If the events do not show that, it returns the package's first, or nil.
func (j *join) executionOf(row *Row, firstInDir map[string]*observation.Execution) *observation.Execution {
	dir := row.declared.Dir()
	if firstInDir[dir] == nil {
		return nil
	}
	for _, name := range append([]string{row.Name}, row.declared.Runners...) {
		if x := j.folder(dir).firstIn[name]; x != nil {
			return x
		}
	}
	return firstInDir[dir]
}

// A ReusedRun is an earlier run from which results were carried over. An earlier release recorded only its id.
type ReusedRun struct {
	RunID     string    `json:"run_id"`
	Commit    string    `json:"commit,omitempty"`
	StartedAt time.Time `json:"started_at,omitzero"`
}

// reusedRuns returns the runs that really made the executions which were carried over, sorted by id.
func reusedRuns(executions []observation.Execution) (runs []ReusedRun) {
	for _, x := range executions {
		if x.ReusedFrom != "" {
			runs = append(runs, ReusedRun{RunID: x.ReusedFrom, Commit: x.Origin.Commit, StartedAt: x.Origin.StartedAt.UTC()})
		}
	}
	slices.SortStableFunc(runs, func(a, b ReusedRun) int { return cmp.Compare(a.RunID, b.RunID) })
	return slices.CompactFunc(runs, func(a, b ReusedRun) bool { return a.RunID == b.RunID })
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
func notReused(observed *observation.Observations) []NotReused {
	type reason struct {
		observation.Cause
		text string
	}

	var all []NotReused
	position := map[reason]int{}
	for _, g := range packageGrounds(observed) {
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
		if group := &all[position[key]]; !slices.Contains(group.Dirs, g.Dir) {
			group.Dirs = append(group.Dirs, g.Dir)
		}
	}
	slices.SortStableFunc(all, func(a, b NotReused) int { return len(b.Dirs) - len(a.Dirs) })
	return all
}

// packageGrounds returns those of a run, or of all parts of a merge.
func packageGrounds(observed *observation.Observations) (all []observation.Ground) {
	if observed.Grounds != nil {
		return observed.Grounds.Packages
	}
	if observed.Merge != nil {
		for _, group := range observed.Merge.Groups {
			for i := range group.Parts {
				all = append(all, packageGrounds(&group.Parts[i])...)
			}
		}
	}
	return all
}
