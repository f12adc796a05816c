package traceability

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/shard"
)

// Summary is inventory-summary.json.
type Summary struct {
	Schema   string                   `json:"schema"`
	Complete bool                     `json:"complete"`
	Total    Tally                    `json:"total"`
	ByRole   map[string]Tally         `json:"by_role"`
	ByKind   map[inventory.Kind]Tally `json:"by_kind"`
	ByLevel  map[string]Tally         `json:"by_level"`
	// Documentation holds the examples and the tests of that level, and Production all others.
	Documentation Tally `json:"documentation"`
	Production    Tally `json:"production"`
	// ByLayer overlaps, and is never summed.
	ByLayer   map[string]Tally `json:"by_layer"`
	LayersAre string           `json:"layers_are"`
}

const layersAre = "a lower bound, inferred from each test's own calls; they overlap"

// A Tally sets what is declared beside what ran to an end. A skipped test executed nothing.
type Tally struct {
	Declared int `json:"declared"`
	Executed int `json:"executed"`
	Passed   int `json:"passed"`
}

func (t Tally) with(row *Row) Tally {
	t.Declared++
	switch row.Outcome {
	case inventory.Passed:
		t.Passed++
		t.Executed++
	case inventory.Failed, inventory.Flaky:
		t.Executed++
	}
	return t
}

func summarize(rows []Row, complete bool) Summary {
	s := Summary{
		Schema: SummarySchema, Complete: complete, LayersAre: layersAre,
		ByRole: map[string]Tally{}, ByKind: map[inventory.Kind]Tally{}, ByLevel: map[string]Tally{}, ByLayer: map[string]Tally{},
	}
	for i := range rows {
		row := &rows[i]
		s.Total = s.Total.with(row)
		s.ByRole[row.Role] = s.ByRole[row.Role].with(row)
		s.ByKind[row.Kind] = s.ByKind[row.Kind].with(row)
		s.ByLevel[row.Level] = s.ByLevel[row.Level].with(row)
		for _, layer := range row.Layers {
			s.ByLayer[layer.Layer] = s.ByLayer[layer.Layer].with(row)
		}
		if row.Kind == inventory.KindExample || row.Level == "documentation" || row.Level == "docs" {
			s.Documentation = s.Documentation.with(row)
		} else {
			s.Production = s.Production.with(row)
		}
	}
	return s
}

func countOutcomes(rows []Row) Counts {
	counts := Counts{}
	for _, outcome := range inventory.Outcomes() {
		counts[outcome] = 0
	}
	for i := range rows {
		counts[rows[i].Outcome]++
	}
	return counts
}

func packageTimes(executions []observation.Execution) []Package {
	byDir := map[string]Package{}
	for _, x := range executions {
		seconds := byDir[x.Dir].Elapsed + x.Elapsed
		byDir[x.Dir] = Package{Package: x.Package, Dir: x.Dir, Elapsed: math.Round(seconds*1000) / 1000}
	}
	return slices.SortedFunc(maps.Values(byDir), func(a, b Package) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Dir, b.Dir))
	})
}

// Timings returns how long each package and the first attempt of each top-level test took, to balance shards by.
func (t *Traceability) Timings() (timings []shard.Timing) {
	for _, row := range t.Tests {
		if len(row.Attempts) > 0 && !row.Kind.Inner() {
			timings = append(timings, shard.Timing{Dir: path.Dir(row.File), Name: row.Name, Seconds: row.Attempts[0].Elapsed})
		}
	}
	for _, p := range t.Packages {
		timings = append(timings, shard.Timing{Dir: p.Dir, Seconds: p.Elapsed})
	}
	return timings
}
