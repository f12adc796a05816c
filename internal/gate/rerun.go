package gate

import (
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/traceability"
)

// earlierRun opens the RUN that a flag names.
func earlierRun(p *load.Project, flag, name string) (*traceability.Record, error) {
	folder, err := verify.Locate(name, p.Dir, p.Environ)
	var trace verify.Trace
	if err == nil {
		trace, err = verify.Rebuild(folder)
	}
	if err != nil {
		return nil, flags.Usagef("--%s: %w", flag, err)
	}
	return trace.Record, nil
}

// readRerun returns the ids of the tests that --rerun selects, or nil without that flag.
func readRerun(p *load.Project) (map[string]bool, error) {
	if p.Flags.Rerun == "" {
		return nil, nil
	}
	earlier, err := earlierRun(p, "rerun", p.Flags.Rerun)
	if err != nil {
		return nil, err
	}
	ids := earlier.ToRerun()
	if len(ids) == 0 {
		return nil, flags.Usagef("--rerun %s: no test failed or lacks an outcome in that run (verdict: %s), so run without --rerun",
			p.Flags.Rerun, earlier.Run.Verdict)
	}
	return ids, nil
}
