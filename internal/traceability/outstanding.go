package traceability

import (
	"slices"

	"github.com/canonrun/canonrun/internal/inventory"
)

// Outstanding gathers the tests whose newest outcome is a failure, or no outcome. The zero value is ready for Add.
type Outstanding struct {
	// Dirs maps the id of each such test to the folder of its package.
	Dirs map[string]string
	// settled holds the ids of the tests, and of the subtests, that a newer run has passed or skipped.
	settled map[string]bool
}

// Add takes the runs from the newest to the oldest.
func (o *Outstanding) Add(r *Record) {
	if o.Dirs == nil {
		o.Dirs = map[string]string{}
		o.settled = map[string]bool{}
	}
	filter, _ := inventory.NewFilter(r.Run.Flags.Run, r.Run.Flags.Skip) // The gate has checked them.
	toRerun := r.ToRerun()
	dirOf := r.packageDirs()

	for _, row := range r.Traceability.Tests {
		switch {
		case o.settled[row.ID]:
		case toRerun[row.ID] && !o.subtestsSettled(row):
			o.Dirs[row.ID] = dirOf(row)
		case len(row.Attempts) == 0:
		case filter.Deep(): // Other subtests of it may still fail.
			for _, s := range row.Subtests {
				o.settled[row.ID+"/"+s.Name] = true
			}
		default:
			o.settled[row.ID] = true
		}
	}
}

// subtestsSettled reports whether the test had failed subtests, and each of them has been mended since.
func (o *Outstanding) subtestsSettled(row Row) bool {
	failed := where(row.Subtests, func(s Subtest) bool { return s.Outcome == inventory.Failed })
	isOutstanding := func(s Subtest) bool { return !o.settled[row.ID+"/"+s.Name] }
	return row.Outcome == inventory.Failed && len(failed) > 0 && !slices.ContainsFunc(failed, isOutstanding)
}
