// Package merge decides which sealed runs may be joined, and copies their observations into one run.
package merge

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/report"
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

	// Checking the checksums is half of the work, so it runs concurrently with the rest.
	intact := sync.OnceValue(func() error { return checkIntact(ctx, m.inputs) })
	go fault.Catch(intact) //nolint:errcheck // It is asked again below, and then repeats its error or panic.
	merged, err := m.merge(ctx, request, intact)
	if damage := intact(); damage != nil {
		return merged, damage // It is the likely cause of any other error.
	}
	return merged, err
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
	if err := draft.Add(report.Derived(merged.Record)...); err != nil {
		return merged, err
	}

	if err := intact(); err != nil {
		return merged, err
	}
	if err := ctx.Err(); err != nil {
		return merged, err
	}
	return merged, draft.SealWith(nil)
}

// write writes the merge's observations into the draft. It returns the joined coverage profile, or nil.
func (m *merger) write(draft *evidence.Draft, request Request) ([]byte, error) {
	m.sort()
	observed := observation.Observations{
		Schema: observation.Schema, Context: m.context(request), Scan: m.first.observed.Scan, Masked: m.first.observed.Masked,
		Merge: &observation.Merge{Profiles: slices.Compact(slices.Sorted(slices.Values(request.Profiles)))},
	}
	if err := m.writeEvents(draft); err != nil {
		return nil, err
	}
	if err := m.writeGroups(draft, &observed); err != nil {
		return nil, err
	}
	if err := m.writeScenarios(draft, observed.Merge); err != nil {
		return nil, err
	}
	profile, err := m.copyRaw(draft)
	if err != nil {
		return nil, err
	}

	// The joined profile is recorded as a file that the run wrote. If it overwrites a source, it is not: verify must see that change.
	isSource := m.sources[request.CoverProfile] != "" && !slices.Contains(observed.Scan.Incidental, request.CoverProfile)
	if request.CoverProfile != "" && profile != nil && !isSource {
		observed.Streams = append(observed.Streams, request.CoverProfile)
	}
	observed.FinishedAt = time.Now().UTC().Truncate(time.Millisecond)
	return profile, evidence.WriteDocument(draft, observation.ObservationsFile, &observed)
}

// writeGroups writes each group's inventory, and adds the group to observed.
func (m *merger) writeGroups(draft *evidence.Draft, observed *observation.Observations) error {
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
			return err
		}
		observed.Merge.Groups = append(observed.Merge.Groups, group)
	}
	return nil
}

// writeScenarios writes each scenario, and adds its file to merge.
func (m *merger) writeScenarios(draft *evidence.Draft, merge *observation.Merge) error {
	for i, s := range m.scenarios {
		name := fmt.Sprintf("raw/scenarios/%d-%s.json", i+1, s.Name[:min(len(s.Name), 100)])
		if err := evidence.WriteDocument(draft, name, s.Scenario); err != nil {
			return err
		}
		merge.Scenarios = append(merge.Scenarios, name)
	}
	return nil
}

// sort makes the result the same in whatever order the runs were named.
func (m *merger) sort() {
	slices.SortStableFunc(m.groups, func(a, b *group) int { return strings.Compare(a.key, b.key) })
	for _, g := range m.groups {
		// Only shards share a group.
		slices.SortStableFunc(g.parts, func(a, b part) int { return a.Shard.Index - b.Shard.Index })
	}
	slices.SortStableFunc(m.scenarios, func(a, b inputScenario) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), a.StartedAt.Compare(b.StartedAt))
	})
	m.first = m.groups[0].parts[0].from
}

// context describes the merge as a run: it takes what the parts have in common from the first.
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
