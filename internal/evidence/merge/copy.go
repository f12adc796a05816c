package merge

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"path"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/gotool/coverage"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// writeEvents copies each part's events, and moves its executions' offsets along.
func (m *merger) writeEvents(draft *evidence.Draft) error {
	file, err := draft.Create(observation.EventsFile)
	if err != nil {
		return err
	}
	written := 0
	for _, g := range m.groups {
		for i := range g.parts {
			p := &g.parts[i]
			first, end := p.eventRange()
			count, copyErr := copyEvents(file, p.from, first, end)
			for x := range p.Executions {
				p.Executions[x].FirstEvent += written - first
			}
			written += count
			err = errors.Join(err, copyErr)
		}
	}
	return errors.Join(err, file.Close())
}

// eventRange returns the lines of the events file that belong to the part. If the part's folder is a plain run,
// that is the whole file, including the events of the build.
func (p part) eventRange() (first, end int) {
	if p.from.observed.Merge == nil {
		return 0, math.MaxInt
	}
	if len(p.Executions) == 0 {
		return 0, 0
	}
	last := p.Executions[len(p.Executions)-1]
	return p.Executions[0].FirstEvent, last.FirstEvent + last.Events
}

func copyEvents(to io.Writer, in *input, first, end int) (int, error) {
	source, err := in.Open(observation.EventsFile)
	if err != nil {
		return 0, err
	}
	defer source.Close()

	buffered := bufio.NewWriter(to)
	count := 0
	reader := events.NewReader(source)
	for reader.Count < end {
		_, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return 0, verify.Unsoundf("%s: %s: %w", in.Dir, observation.EventsFile, err)
		}
		if reader.Count > first {
			count++
			_, _ = buffered.Write(append(reader.Line(), '\n')) // Flush reports it.
		}
	}
	return count, buffered.Flush()
}

// copyRaw copies the manifest, the lock and the requirements from the first run, and the logs and artifacts from each.
// It also joins the runs' coverage profiles, and returns the result, or nil if there are none.
func (m *merger) copyRaw(draft *evidence.Draft) (joined []byte, err error) {
	var profile *coverage.Profile
	for _, in := range m.inputs {
		if in.scenario != nil {
			continue
		}
		for _, name := range in.Names() {
			switch top, _, _ := strings.Cut(strings.TrimPrefix(name, "raw/"), "/"); {
			case name == observation.CoverageFile:
				if profile == nil {
					profile = new(coverage.Profile)
				}
				err = addCoverage(profile, in)
			case name == observation.ManifestFile || name == observation.LockFile || top == "requirements":
				if in == m.first {
					err = copyFile(draft, in, name, name)
				}
			case top == "parts":
				err = copyFile(draft, in, name, name)
			case top == "services" || top == "artifacts":
				folder := "raw/parts/run-" + url.PathEscape(in.observed.RunID)
				err = copyFile(draft, in, name, path.Join(folder, strings.TrimPrefix(name, "raw/")))
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", in.Dir, err)
			}
		}
	}

	if profile == nil {
		return nil, nil
	}
	joined = profile.Bytes("set")
	return joined, draft.Write(observation.CoverageFile, joined)
}

func addCoverage(profile *coverage.Profile, in *input) error {
	data, err := in.ReadFile(observation.CoverageFile)
	if err != nil {
		return err
	}
	return profile.Add(bytes.NewReader(data))
}

func copyFile(draft *evidence.Draft, in *input, name, to string) error {
	source, err := in.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := draft.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
