package gate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/coverage"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/runner/secrets"
	"github.com/canonrun/canonrun/internal/traceability"
)

func beginEvidence(p *load.Project) (*evidence.Draft, error) {
	if p.Flags.Out != "" {
		return evidence.Begin(p.Path(p.Flags.Out))
	}
	draft, err := p.Store().Begin(p.StartedAt, p.RunID, p.Observer.Notef)
	if err == nil {
		draft.Hasty = p.Flags.Desk
	}
	return draft, err
}

// seal derives the record from the very files that the draft holds, and publishes both.
func seal(draft *evidence.Draft) (*traceability.Record, error) {
	record, err := traceability.Replay(os.DirFS(draft.Dir))
	if err != nil {
		return nil, err
	}
	return record, draft.SealWith(report.Derived(record))
}

// writeEvidence stores all that the replay reads. It empties r.inspection.
func writeEvidence(p *load.Project, r *results, o *observation.Observations, search *secrets.Search, draft *evidence.Draft) error {
	err := gather(p, *r, o, search, draft)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the evidence was removed during the run, by a test perhaps; name a folder outside the root with --out: %w", err)
	}
	if err != nil {
		return err
	}
	if err := errors.Join(gatherCoverage(p, *r, draft), showHeld(o.Executions, draft, p.Observer)); err != nil {
		return err
	}

	p.Observer.Stage("sealing", 0)
	if err := writeInventory(p, *r, search, draft); err != nil {
		return err
	}

	// Recording what the tests read takes memory too, so a large suite is let go first.
	r.inspection = Inspection{}
	o.Grounds = r.reuse.Record(o, r.targets, r.binaries.Scratch.Folder, r.admitted)
	o.FinishedAt = load.Now()
	return evidence.WriteDocument(draft, observation.ObservationsFile, o)
}

// gather brings all that the run produced into the draft, with every canary and secret masked.
func gather(p *load.Project, r results, o *observation.Observations, search *secrets.Search, draft *evidence.Draft) error {
	logs := map[string]string{}
	for _, service := range o.Services {
		logs[service.Name] = r.services.LogFile(service.Name)
	}
	err := search.Gather(draft, logs, r.binaries.Scratch.Artifacts)
	o.UnsealedArtifacts = search.Unsealed()
	for _, artifact := range o.UnsealedArtifacts {
		p.Observer.Notef("not sealed: %s", artifact)
	}

	search.MaskObservations(o)
	manifestText, masked := search.MaskManifest(p.Config.ManifestText)
	if masked {
		o.Masked = []string{observation.ManifestFile}
	}
	if err == nil && manifestText != nil {
		err = draft.Write(observation.ManifestFile, manifestText)
	}
	profileSearched := p.Profile.Canary != nil && r.services != nil
	if err == nil && (profileSearched || !search.Empty()) {
		o.Canaries, err = search.Result()
	}
	return err
}

// gatherCoverage joins the profiles into the draft, and into the user's file.
func gatherCoverage(p *load.Project, r results, draft *evidence.Draft) error {
	if !p.Flags.Cover || !r.admitted {
		return nil
	}
	entries, err := os.ReadDir(r.binaries.Scratch.Cover)
	var profile coverage.Profile
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(r.binaries.Scratch.Cover, entry.Name()))
		// A binary that was killed can leave half a profile, and has failed the run anyway.
		if err == nil && strings.HasSuffix(entry.Name(), ".out") && profile.Add(bytes.NewReader(data)) != nil {
			p.Observer.Notef("a coverage profile was cut short, and is left out")
		}
	}
	data := profile.Bytes(p.Flags.CoverMode)
	if err := errors.Join(err, draft.Write(observation.CoverageFile, data)); err != nil || p.Flags.CoverProfile == "" {
		return err
	}
	if err := os.WriteFile(p.Path(p.Flags.CoverProfile), data, 0o666); err != nil {
		return fmt.Errorf("--coverprofile: %w", err)
	}
	return nil
}

// showHeld shows the events that had to wait for the canaries.
func showHeld(executions []observation.Execution, draft *evidence.Draft, watcher runner.Watcher) error {
	journal, err := os.Open(filepath.Join(draft.Dir, observation.EventsFile))
	if err != nil {
		return err
	}
	defer journal.Close()
	return runner.Release(executions, journal, watcher)
}

// writeInventory stores the inventory, and copies of the lock and the files of requirements.
func writeInventory(p *load.Project, r results, search *secrets.Search, draft *evidence.Draft) (err error) {
	copies := map[string][]byte{}
	if r.inspection.Tree.Focus == nil { // Else only a part of the lock was read.
		copies[observation.LockFile] = p.Config.LockText
	}
	for name, data := range r.inspection.Declared.Requirements.Files {
		copies[observation.RequirementsFile(name)] = data
	}
	for name, data := range copies {
		if data != nil {
			err = errors.Join(err, draft.Write(name, data))
		}
	}
	return errors.Join(err, evidence.WriteDocument(draft, observation.InventoryFile, r.inventory(p, search)))
}
