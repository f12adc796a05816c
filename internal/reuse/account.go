package reuse

import (
	"fmt"

	"github.com/canonrun/canonrun/internal/evidence/verify"
)

// Outlook says what --reuse does with a package, or returns "" for one that is not this run's. It follows Take.
func (p *Plan) Outlook(dir string) string {
	if p == nil {
		return ""
	}
	switch e := p.entries[dir]; {
	case e == nil || e.carried == nil && e.RanBecause == "":
		return ""
	case e.carried != nil:
		return "with --reuse " + p.project.Flags.Reuse + ", its result is carried over"
	default:
		return "with --reuse " + p.project.Flags.Reuse + ", its package runs: " + e.RanBecause
	}
}

// Account says, by folder, what --reuse did with each package in a sealed run. A run that cannot be read says nothing.
func Account(run, dir string, environ []string) map[string]string {
	folder, err := verify.Locate(run, dir, environ)
	if err != nil {
		return nil
	}
	observed, err := readObservations(folder)
	if err != nil {
		return nil
	}
	account := map[string]string{}
	for _, g := range groupsOf(observed) {
		for _, part := range g.Parts {
			for _, x := range part.Executions {
				if x.ReusedFrom != "" {
					account[x.Dir] = fmt.Sprintf("in run %s, its result was carried over from run %s", part.RunID, x.ReusedFrom)
				}
			}
			for i := 0; part.Grounds != nil && i < len(part.Grounds.Packages); i++ {
				if ground := part.Grounds.Packages[i]; ground.RanBecause != "" {
					account[ground.Dir] = fmt.Sprintf("in run %s, its package ran: %s", part.RunID, ground.RanBecause)
				}
			}
		}
	}
	return account
}
