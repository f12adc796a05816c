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

// readRerun returns the folder of each test that --rerun selects, by its id.
func readRerun(p *load.Project) (map[string]string, error) {
	if p.Flags.Rerun == verify.Last {
		return storedFailures(p)
	}
	earlier, err := earlierRun(p, "rerun", p.Flags.Rerun)
	if err != nil {
		return nil, err
	}
	var failures traceability.Outstanding
	failures.Add(earlier)
	if len(failures.Dirs) == 0 {
		return nil, flags.Usagef("--rerun %s: no test failed or lacks an outcome in that run (verdict: %s), so run without --rerun",
			p.Flags.Rerun, earlier.Run.Verdict)
	}
	return failures.Dirs, nil
}

// storedFailures goes back through the store as far as the last whole run. It passes over a run that is damaged or gone.
func storedFailures(p *load.Project) (map[string]string, error) {
	if _, err := verify.Locate(verify.Last, p.Dir, p.Environ); err != nil {
		return nil, flags.Usagef("--rerun: %w", err)
	}

	var failures traceability.Outstanding
	for _, folder := range p.Store().Runs() {
		record, err := verify.ReadRecord(folder)
		if err != nil {
			continue
		}
		failures.Add(record)
		if record.Run.Complete && record.Run.Flags.Profile == p.Profile.Name {
			break
		}
	}
	if len(failures.Dirs) == 0 {
		return nil, flags.Usagef("--rerun last: there is nothing to run again, as no test's newest outcome is a failure; run without --rerun")
	}
	return failures.Dirs, nil
}
