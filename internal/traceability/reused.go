package traceability

import (
	"cmp"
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
