// Package merge decides which sealed runs may be joined, and copies their observations into one run.
package merge

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/coverage"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/traceability"
)

// A Request says what to merge, and into what.
type Request struct {
	Inputs []string
	Out    string
	// Profiles narrows the claim.
	Profiles []string
	// CoverProfile is the path under the root that the joined profile will be written to, if it is there.
	CoverProfile string
	// Context names the merge itself: its id, release and start.
	Context observation.Context
}

// A Merged is a sealed merge.
type Merged struct {
	Record *traceability.Record
	Folder string
	// Coverage is the joined profile, or nil.
	Coverage []byte
}

// Merge joins sealed runs and scenarios into one sealed run. It takes only
// their observations: every conclusion is drawn anew.
func Merge(ctx context.Context, request Request) (Merged, error) {
	var m merger
	defer m.close()
	if err := m.open(request.Inputs); err != nil {
		return Merged{}, err
	}
	// Checksums are half of the work, so they are checked beside the rest. Damage explains whatever else goes wrong.
	intact := sync.OnceValue(func() error { return checkIntact(ctx, m.inputs) })
	go intact() //nolint:errcheck // It is asked again below.
	merged, err := m.merge(ctx, request, intact)
	return merged, cmp.Or(intact(), err)
}

// merge seals nothing unless intact succeeds.
func (m *merger) merge(ctx context.Context, request Request, intact func() error) (Merged, error) {
	if err := m.addAll(ctx); err != nil {
		return Merged{}, err
	}
	if err := m.check(request.Profiles); err != nil {
		return Merged{}, err
	}
	draft, err := evidence.Begin(request.Out)
	if err != nil {
		return Merged{}, err
	}
	defer draft.Discard()
	merged := Merged{Folder: draft.Target}
	merged.Coverage, err = m.write(draft, request)
	if err != nil {
		return merged, err
	}
	m.groups = nil // The replay reads the inventories anew.
	merged.Record, err = traceability.Replay(os.DirFS(draft.Dir))
	if err != nil {
		return merged, verify.Unsoundf("%w", err)
	}
	if err := cmp.Or(draft.Add(report.Derived(merged.Record)...), intact(), ctx.Err()); err != nil {
		return merged, err
	}
	return merged, draft.SealWith(nil)
}

func (m *merger) write(draft *evidence.Draft, request Request) ([]byte, error) {
	m.sort()
	observed := observation.Observations{
		Schema: observation.Schema, Context: m.context(request), Scan: m.first.observed.Scan, Masked: m.first.observed.Masked,
		Merge: &observation.Merge{Profiles: slices.Compact(slices.Sorted(slices.Values(request.Profiles)))},
	}
	if err := m.writeEvents(draft); err != nil {
		return nil, err
	}
	for i, g := range m.groups {
		group := observation.Group{Inventory: observation.InventoryFile, Verdicts: map[string]string{}}
		if i > 0 {
			group.Inventory = fmt.Sprintf("raw/inventories/%d.json", i+1)
		}
		for _, p := range g.parts {
			group.Parts = append(group.Parts, p.Observations)
			group.Verdicts[p.RunID] = p.verdict
			observed.Streams = slices.Compact(slices.Sorted(slices.Values(slices.Concat(observed.Streams, p.Streams))))
		}
		if err := evidence.WriteDocument(draft, group.Inventory, g.inv); err != nil {
			return nil, err
		}
		observed.Merge.Groups = append(observed.Merge.Groups, group)
	}
	for i, s := range m.scenarios {
		name := fmt.Sprintf("raw/scenarios/%d-%s.json", i+1, s.Name[:min(len(s.Name), 100)])
		if err := evidence.WriteDocument(draft, name, s.Scenario); err != nil {
			return nil, err
		}
		observed.Merge.Scenarios = append(observed.Merge.Scenarios, name)
	}
	profile, err := m.copyRaw(draft)
	// A source that the profile replaces must still be found to differ.
	isSource := m.sources[request.CoverProfile] != "" && !slices.Contains(observed.Scan.Incidental, request.CoverProfile)
	if request.CoverProfile != "" && profile != nil && !isSource {
		observed.Streams = append(observed.Streams, request.CoverProfile)
	}
	observed.FinishedAt = time.Now().UTC().Truncate(time.Millisecond)
	return profile, cmp.Or(err, evidence.WriteDocument(draft, observation.ObservationsFile, &observed))
}

// sort makes the result the same in whatever order the runs were named.
func (m *merger) sort() {
	slices.SortStableFunc(m.groups, func(a, b *group) int { return strings.Compare(a.key, b.key) })
	for _, g := range m.groups {
		// Only shards share a group.
		slices.SortStableFunc(g.parts, func(a, b part) int { return a.Shard.Index - b.Shard.Index })
	}
	slices.SortStableFunc(m.scenarios, func(a, b recorded) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), a.StartedAt.Compare(b.StartedAt))
	})
	m.first = m.groups[0].parts[0].from
}

func (m *merger) context(request Request) observation.Context {
	c := request.Context
	first := m.groups[0].parts[0]
	c.Root = first.Root
	c.Checkout = first.Checkout
	c.Toolchain = first.Toolchain
	c.Edition = report.Edition
	c.Rules = finding.CurrentRules
	c.Flags.Profile = first.Flags.Profile
	for _, g := range m.groups {
		for _, p := range g.parts {
			c.Dirty = append(slices.Clip(c.Dirty), p.Dirty...)
			c.Subjects = observation.JoinSubjects(c.Subjects, p.Subjects)
			if p.Flags.Profile != c.Flags.Profile {
				c.Flags.Profile = ""
			}
		}
	}
	c.Dirty = slices.Compact(slices.Sorted(slices.Values(c.Dirty)))
	return c
}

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
			written = written + count
			err = errors.Join(err, copyErr)
		}
	}
	return errors.Join(err, file.Close())
}

// eventRange returns the lines that are the part's own. In a run that is no merge those are all, its build's too.
func (p part) eventRange() (first, end int) {
	if p.from.observed.Merge == nil {
		return 0, math.MaxInt
	} else if len(p.Executions) == 0 {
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
	for reader := events.NewReader(source); reader.Count < end; {
		if _, err := reader.Next(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return 0, verify.Unsoundf("%s: %s: %w", in.Dir, observation.EventsFile, err)
		}
		if reader.Count > first {
			count++
			_, _ = buffered.Write(append(reader.Line(), '\n')) // Flush reports it.
		}
	}
	return count, buffered.Flush()
}

// copyRaw takes manifest, lock and requirements from one run, and logs and artifacts from each.
func (m *merger) copyRaw(draft *evidence.Draft) (joined []byte, err error) {
	var profile *coverage.Profile
	for _, in := range m.inputs {
		if in.scenario != nil {
			continue
		}
		for _, name := range in.Names() {
			switch top, _, _ := strings.Cut(strings.TrimPrefix(name, "raw/"), "/"); {
			case name == observation.CoverageFile:
				profile = cmp.Or(profile, new(coverage.Profile))
				data, readErr := in.ReadFile(name)
				err = cmp.Or(readErr, profile.Add(bytes.NewReader(data)))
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
