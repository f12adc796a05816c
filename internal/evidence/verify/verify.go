package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/traceability/scenario"
)

// A Request says what to check besides the run itself.
type Request struct {
	// Source is a folder that is to match the run's sources, and AllowedSigners a file of trusted keys.
	Source, AllowedSigners string
	Environ                []string
	// Streams holds the files that standard output and error go to.
	Streams []fs.FileInfo
}

// Verify answers each question about a run apart. An error means that it could not ask.
func Verify(ctx context.Context, dir string, request Request) (report.Verification, error) {
	var v report.Verification
	sealed, err := Open(dir)
	if err != nil {
		return v, err
	}
	defer sealed.Close()
	added, litter := sealed.Added()
	v.Files = report.Check{
		Asked: true, Note: finding.Count(len(sealed.Names()), "file") + " intact, none added" + besides(litter),
		Problems: append(sealed.Damaged(func(string) bool { return true }), added...),
	}
	if IsScenario(sealed) {
		v.Scenario, v.Derivation = ReproduceScenario(sealed)
	} else {
		v.Record, v.Derivation = reproduce(sealed)
	}
	if request.Source != "" {
		v.Source, err = compareSource(ctx, v.Record, request)
		if err != nil {
			return v, err
		}
	}
	if request.AllowedSigners != "" {
		v.Signer, err = checkSigner(ctx, sealed, request, finishedAt(v))
	}
	return v, err
}

// besides ends a note with the files of a file browser that were passed over.
func besides(litter []string) string {
	if len(litter) == 0 {
		return ""
	}
	return ", apart from a file browser's " + finding.Some(slices.Sorted(slices.Values(litter)))
}

// finishedAt is zero for evidence that cannot be read.
func finishedAt(v report.Verification) time.Time {
	switch {
	case v.Record != nil:
		return v.Record.Run.FinishedAt
	case v.Scenario != nil:
		return v.Scenario.FinishedAt
	}
	return time.Time{}
}

func failed(problem string) report.Check {
	return report.Check{Asked: true, Problems: []string{problem}}
}

// reproduce replays the code that the gate ran, and compares what it gives with what was sealed.
func reproduce(sealed *evidence.Sealed) (*traceability.Record, report.Check) {
	check := report.Check{Asked: true, Note: "reproduced from the observations"}
	inv, observed, err := traceability.Observed(sealed)
	if err != nil {
		return nil, failed(err.Error())
	}
	record, err := traceability.ReplayObserved(sealed, inv, new(*observed))
	if err != nil {
		return nil, failed(err.Error())
	}
	documents := report.Derived(record)
	if isEarlier(record) {
		check.Note = "today's rules give the sealed verdict, outcomes and states; the rest of an earlier release's reports " +
			"is held to its checksums only"
		check.Differences, err = compareConclusions(sealed, record)
		if err != nil {
			check.Problems = []string{err.Error()}
		}
	} else {
		check.Problems = compareBytes(sealed, documents)
	}
	check.Problems = append(check.Problems, compareNames(sealed, documents, observation.IsFile)...)
	if err := CheckListings(sealed, inv, observed, record.Tree.Manifest); err != nil {
		check.Problems = append(check.Problems, err.Error())
	}
	for _, copied := range record.Copies {
		if sealed.Sum(copied.Name) != copied.SHA256 {
			check.Problems = append(check.Problems, copied.Name+" is not the file that the inventory hashed")
		}
	}
	return record, check
}

// compareBytes names each of the documents that was sealed with other bytes.
func compareBytes(sealed *evidence.Sealed, documents []evidence.Document) (problems []string) {
	for _, document := range documents {
		if err := reproduces(sealed, document); err != nil {
			problems = append(problems, err.Error())
		}
	}
	return problems
}

// compareNames names each sealed file that has no place in the folder.
func compareNames(sealed *evidence.Sealed, documents []evidence.Document, observed func(string) bool) (problems []string) {
	for _, name := range sealed.Names() {
		derived := slices.ContainsFunc(documents, func(d evidence.Document) bool { return d.Name == name })
		if !observed(name) && !derived {
			problems = append(problems, name+" is neither an observation nor derived from one")
		}
	}
	return problems
}

// IsScenario reports whether the folder holds a scenario and no run.
func IsScenario(sealed *evidence.Sealed) bool {
	return sealed.Sum(scenario.File) != "" && sealed.Sum(traceability.RunFile) == ""
}

// ReproduceScenario reads a sealed scenario, and compares its Markdown with what the payload gives.
func ReproduceScenario(sealed *evidence.Sealed) (*scenario.Scenario, report.Check) {
	check := report.Check{Asked: true, Note: "the payload is valid, and gives its Markdown"}
	data, err := sealed.ReadFile(scenario.File)
	if err != nil {
		return nil, failed(err.Error())
	}
	s, problems := scenario.Parse(data)
	check.Problems = problems
	if s == nil {
		return nil, check
	}
	documents, err := report.Scenario(s)
	if err != nil {
		check.Problems = []string{err.Error()}
	}
	if s.Edition <= report.Edition { // A later release may seal files that this one does not know.
		check.Problems = append(check.Problems, compareNames(sealed, documents, func(string) bool { return false })...)
	}
	if s.Edition != report.Edition {
		check.Note = "the payload is valid; the Markdown of another release is held to its checksum only"
		documents = slices.DeleteFunc(documents, func(d evidence.Document) bool { return d.Name != scenario.File })
	}
	check.Problems = append(check.Problems, compareBytes(sealed, documents)...)
	return s, check
}

// reproduces compares a document with the sealed file while it is rendered.
func reproduces(sealed *evidence.Sealed, want evidence.Document) error {
	file, err := sealed.Open(want.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	c := comparer{got: file}
	if err := want.Render(&c); err != nil {
		return err
	}
	if _, err := io.ReadFull(file, make([]byte, 1)); !c.differs && errors.Is(err, io.EOF) {
		return nil
	}
	if got, err := sealed.ReadFile(want.Name); err != nil {
		return err
	} else if path.Ext(want.Name) == ".json" && !json.Valid(got) {
		return fmt.Errorf("%s: %w", want.Name, evidence.CheckJSON(got))
	}
	return fmt.Errorf("%s is not what the observations give, from line %d", want.Name, c.lines+1)
}

// A comparer holds what is written to what it reads, and counts the lines before the first difference.
type comparer struct {
	got     io.Reader
	chunk   [32 << 10]byte
	lines   int
	differs bool
}

func (c *comparer) Write(data []byte) (int, error) {
	for want := range slices.Chunk(data, len(c.chunk)) {
		if c.differs {
			break
		}
		same, _ := io.ReadFull(c.got, c.chunk[:len(want)]) // What cannot be read differs.
		if got := c.chunk[:same]; !bytes.Equal(got, want) {
			c.differs = true
			same = 0
			for same < len(got) && got[same] == want[same] {
				same++
			}
		}
		c.lines += bytes.Count(want[:same], []byte("\n"))
	}
	return len(data), nil
}
