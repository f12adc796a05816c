package history

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"time"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability"
)

// A Reader takes runs one by one, in any order, and keeps little of each.
type Reader struct {
	started []time.Time
	// seen holds the ids of the runs and of their parts, so that a shard and its merge count once.
	seen    map[string]bool
	codes   map[string]int32
	samples map[string][]sample
}

// NewReader returns one that has read nothing.
func NewReader() *Reader {
	return &Reader{seen: map[string]bool{}, codes: map[string]int32{}, samples: map[string][]sample{}}
}

// rows is the part of traceability.json that history needs.
type rows struct {
	Tests []struct {
		ID         string                 `json:"id"`
		Package    string                 `json:"package"`
		Attempts   []traceability.Attempt `json:"attempts"`
		ReusedFrom string                 `json:"reused_from"`
	} `json:"tests"`
}

// Read adds the run in a folder or archive. After an error it has added nothing.
func (r *Reader) Read(folder string) error {
	observed, tests, err := open(folder)
	if err != nil {
		return err
	}
	parts := []observation.Observations{*observed}
	if observed.Merge != nil {
		parts = nil
		for _, g := range observed.Merge.Groups {
			parts = append(parts, g.Parts...)
		}
	}

	// Of a merge, only the packages of the parts that were not read before count.
	codeIn := map[string]string{}
	for _, part := range parts {
		if !r.seen[part.RunID] {
			r.seen[part.RunID] = true
			addCodes(codeIn, part)
		}
	}
	if len(codeIn) == 0 {
		return nil
	}

	r.started = append(r.started, observed.StartedAt)
	codes := map[string]int32{}
	for importPath, code := range codeIn {
		if _, known := r.codes[code]; !known {
			r.codes[code] = int32(len(r.codes))
		}
		codes[importPath] = r.codes[code]
	}
	for _, row := range tests.Tests {
		code, ran := codes[row.Package]
		if s := newSample(row.Attempts, observed.Signal != ""); ran && row.ReusedFrom == "" && s.passed+s.failed > 0 {
			s.run = int32(len(r.started) - 1)
			s.code = code
			r.samples[row.ID] = append(r.samples[row.ID], s)
		}
	}
	return nil
}

func open(folder string) (*observation.Observations, *rows, error) {
	sealed, err := verify.Open(folder)
	if err != nil {
		return nil, nil, err
	}
	defer sealed.Close()
	isRead := func(name string) bool {
		return name == observation.ObservationsFile || name == traceability.TraceabilityFile
	}
	if problems := sealed.Damaged(isRead); len(problems) > 0 {
		return nil, nil, fmt.Errorf("it is not as it was sealed: %s", finding.Some(problems))
	}

	observed, err := traceability.ReadObservations(sealed)
	if err != nil {
		return nil, nil, err
	}
	data, err := sealed.ReadFile(traceability.TraceabilityFile)
	if err != nil {
		return nil, nil, err
	}
	tests, err := evidence.Decode[rows](data, traceability.TraceabilitySchema)
	return observed, tests, err
}

// addCodes gives each package that the run executed a text that is the same wherever the same code ran in the same way.
// Without the package's key, only a clean commit says that.
func addCodes(codeIn map[string]string, run observation.Observations) {
	f := run.Flags
	way := fmt.Sprint(run.Toolchain.Platform, f.Profile, f.Tags, f.Race, f.Short, f.Args)
	commit := run.RunID
	if len(run.Dirty) == 0 {
		commit = cmp.Or(run.Commit, run.RunID)
	}

	keys := map[string]string{}
	for _, g := range cmp.Or(run.Grounds, new(observation.Grounds)).Packages {
		keys[g.Dir] = g.Key + g.Files
	}
	for _, x := range run.Executions {
		codeIn[x.Package] = fmt.Sprintf("%.16x", sha256.Sum256([]byte(way+cmp.Or(keys[x.Dir], commit))))
	}
}

// newSample counts a test that never ended as failed, unless a signal ended the run.
func newSample(attempts []traceability.Attempt, interrupted bool) (s sample) {
	for _, a := range attempts[:min(len(attempts), math.MaxInt16)] {
		if a.Outcome == inventory.Passed || a.Outcome == inventory.Flaky {
			s.passed++
			s.seconds = float32(a.Elapsed)
		}
		hung := a.Outcome == inventory.Unfinished && !interrupted
		if a.Outcome == inventory.Failed || a.Outcome == inventory.Flaky || hung {
			s.failed++
		}
	}
	return s
}
