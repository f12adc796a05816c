package report

import (
	"fmt"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/traceability"
)

// reuseFacts says how many results are those of earlier runs.
func reuseFacts(record *traceability.Record) []fact {
	if record.Run.Reused == 0 {
		return nil
	}
	packages := map[string]bool{}
	for i := range record.Traceability.Tests {
		if row := &record.Traceability.Tests[i]; row.ReusedFrom != "" {
			packages[row.Package] = true
		}
	}

	runs := record.Run.ReusedRuns
	var ids []string
	for _, run := range runs {
		ids = append(ids, run.RunID)
	}
	source := finding.Some(ids)
	if len(runs) == 1 && origin(runs[0]) != "" {
		source += " (" + origin(runs[0]) + ")"
	}
	return []fact{{"reused", fmt.Sprintf("%s in %s, carried over from run %s",
		finding.Count(record.Run.Reused, "result"), finding.Count(len(packages), "package"), source)}}
}

// origin gives a run's commit and date, as far as they are known.
func origin(run traceability.ReusedRun) string {
	var known []string
	if run.Commit != "" {
		known = append(known, fmt.Sprintf("commit %.12s", run.Commit))
	}
	if !run.StartedAt.IsZero() {
		known = append(known, run.StartedAt.UTC().Format("2006-01-02 15:04 UTC"))
	}
	return strings.Join(known, ", ")
}

// notReusedFacts gives a line to each of the commonest reasons for which --reuse ran packages.
func notReusedFacts(reasons []traceability.NotReused) (all []fact) {
	const mostShown = 3
	rest := 0
	for i, r := range reasons {
		if i >= mostShown {
			rest += len(r.Dirs)
			continue
		}
		who := r.Dirs[0]
		if len(r.Dirs) > 1 {
			who = fmt.Sprintf("%s and %s", who, finding.Count(len(r.Dirs)-1, "more package"))
		}
		all = append(all, fact{"ran", who + ": " + r.Reason + exemption(r.Cause)})
	}
	if rest > 0 {
		all = append(all, fact{"ran", finding.Count(rest, "package") + " for other reasons, which `canonrun explain TEST` gives"})
	}
	return all
}

// exemption names the manifest's key that would have let the packages be carried.
func exemption(cause observation.Cause) string {
	switch {
	case cause.Rule == observation.SameFiles && cause.File != "":
		return "; if none does, add it to [reuse] ignore_paths"
	case cause.Rule == observation.SameEnvironment && cause.Variable != "":
		return "; if no test depends on it, add it to [reuse] ignore_env"
	}
	return ""
}
