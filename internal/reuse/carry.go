package reuse

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/runner"
)

// Listings returns those of the carried packages.
func (p *Plan) Listings() (listings []observation.Listing) {
	for _, e := range p.own {
		if e.carried != nil && e.carried.listing != nil {
			listings = append(listings, *e.carried.listing)
		}
	}
	return listings
}

// Carry copies the events of the carried packages to the journal, where the join judges them as it does any others,
// and their part of the coverage profile to coverDir. The watcher is shown each package.
func (p *Plan) Carry(journal *runner.Journal, coverDir string, watcher runner.Watcher) ([]observation.Execution, error) {
	var all []observation.Execution
	for i, source := range p.sources() {
		executions, importPaths := p.carriedFrom(source)
		if err := copyEvents(journal, source.events, executions, watcher); err != nil {
			return nil, fmt.Errorf("--reuse %s: %s: %w; run without --reuse", p.project.Flags.Reuse, observation.EventsFile, err)
		}
		all = append(all, executions...)

		if coverDir == "" {
			continue
		}
		name := filepath.Join(coverDir, fmt.Sprintf("carried-%d.out", i))
		if err := os.WriteFile(name, coverageOf(source.coverage, importPaths), 0o600); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// sources returns the runs that results are carried from.
func (p *Plan) sources() (runs []*run) {
	for _, e := range p.own {
		if e.carried != nil && !slices.Contains(runs, e.carried.from) {
			runs = append(runs, e.carried.from)
		}
	}
	return runs
}

// carriedFrom returns the executions that are carried from a run, in the order of their events, and their packages.
func (p *Plan) carriedFrom(source *run) (executions []observation.Execution, importPaths map[string]bool) {
	importPaths = map[string]bool{}
	for _, e := range p.own {
		if e.carried != nil && e.carried.from == source {
			executions = append(executions, e.carried.executions...)
			importPaths[e.pkg.ImportPath] = true
		}
	}
	slices.SortFunc(executions, func(a, b observation.Execution) int { return a.FirstEvent - b.FirstEvent })
	return executions, importPaths
}

// copyEvents takes the executions in the order of their events, and gives each its new place.
func copyEvents(journal *runner.Journal, from io.Reader, executions []observation.Execution, watcher runner.Watcher) error {
	in := bufio.NewReaderSize(from, 64<<10)
	read := 0
	var lines []byte
	for i, x := range executions {
		if x.FirstEvent < read || x.Events < 0 {
			return errors.New("the events of two executions overlap")
		}
		for lines = lines[:0]; read < x.FirstEvent+x.Events; read++ {
			line, err := in.ReadBytes('\n')
			if err != nil {
				return err
			}
			if read >= x.FirstEvent {
				lines = append(lines, line...)
			}
		}

		executions[i].FirstEvent = journal.Lines()
		if _, err := journal.Write(lines); err != nil {
			return err
		}
		watcher.Carried(x, bytes.NewReader(lines))
	}
	return nil
}

// coverageOf keeps a profile's mode, and the blocks of the packages. Without -coverpkg only a package's own tests count there.
func coverageOf(profile []byte, importPaths map[string]bool) (kept []byte) {
	for line := range bytes.Lines(profile) {
		file := line[:max(0, bytes.LastIndexByte(line, ':'))]
		if kept == nil || importPaths[path.Dir(string(file))] {
			kept = append(kept, line...)
		}
	}
	return kept
}
