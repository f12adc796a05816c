// Package coverage joins go's coverage profiles.
package coverage

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"golang.org/x/tools/cover"
)

// A Profile is the sum of several coverage profiles. The zero value is empty.
type Profile struct {
	mode   string
	counts map[block]int
}

type block struct {
	file string
	cover.ProfileBlock
}

// Add adds a profile. A block that several have counts once.
func (p *Profile) Add(from io.Reader) error {
	profiles, err := cover.ParseProfilesFromReader(from)
	if err != nil {
		return fmt.Errorf("not a coverage profile: %w", err)
	}
	for _, profile := range profiles {
		if p.counts == nil {
			p.mode = profile.Mode
			p.counts = map[block]int{}
		} else if (p.mode == "set") != (profile.Mode == "set") {
			p.mode = "set" // All that both still say is whether a block ran.
		}
		for _, b := range profile.Blocks {
			count := b.Count
			b.Count = 0
			p.counts[block{profile.FileName, b}] += count
		}
	}
	return nil
}

// Bytes is what `go tool cover` reads. mode is that of an empty profile.
func (p *Profile) Bytes(mode string) []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "mode: %s\n", cmp.Or(p.mode, mode))
	for _, b := range slices.SortedFunc(maps.Keys(p.counts), func(a, b block) int {
		return cmp.Or(cmp.Compare(a.file, b.file), a.StartLine-b.StartLine, a.StartCol-b.StartCol,
			a.EndLine-b.EndLine, a.EndCol-b.EndCol, a.NumStmt-b.NumStmt)
	}) {
		count := p.counts[b]
		if p.mode == "set" {
			count = min(count, 1)
		}
		fmt.Fprintf(&out, "%s:%d.%d,%d.%d %d %d\n", b.file, b.StartLine, b.StartCol, b.EndLine, b.EndCol, b.NumStmt, count)
	}
	return out.Bytes()
}

// A Total says how many statements ran.
type Total struct {
	Statements int     `json:"statements"`
	Covered    int     `json:"covered"`
	Percent    float64 `json:"percent"`
}

// Total counts the profile's statements.
func (p *Profile) Total() (t Total) {
	for b, count := range p.counts {
		t.Add(b.NumStmt, count > 0)
	}
	return t
}

// Add counts statements.
func (t *Total) Add(statements int, ran bool) {
	t.Statements += statements
	if ran {
		t.Covered += statements
	}
	if t.Statements > 0 {
		t.Percent = math.Round(1000*float64(t.Covered)/float64(t.Statements)) / 10
	}
}

// Below reports whether less than so many percent of the statements ran. It does not round.
func (t Total) Below(percent float64) bool {
	return 100*float64(t.Covered) < percent*float64(t.Statements)
}
