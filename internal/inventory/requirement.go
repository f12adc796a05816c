package inventory

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
)

// A Requirement is one thing that tests are to prove.
type Requirement struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Text is all that it says, without markup or line breaks.
	Text string `json:"text"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Suspect says that the text has changed since its links were reviewed.
	Suspect bool `json:"suspect,omitempty"`
	// Parents holds the ids of the requirements that it is part of.
	Parents []string `json:"parents,omitempty"`
	// Retired says that it is owed nothing.
	Retired bool `json:"retired,omitempty"`

	// Digested stands in for Text in the digest, if it is set. It is the text of a row together with its parent column.
	Digested string `json:"-"`
	// Prefix is the start of ID that the manifest gave it.
	Prefix string `json:"-"`
	// Convention says what the reader took from a tool's way of writing requirements.
	Convention Convention `json:"-"`
	// Informality is 0 for a heading or row, and more for a bullet. Of two with one id, the less formal is a mention.
	Informality int `json:"-"`
	// Sheet is that of a workbook's row.
	Sheet string `json:"-"`
	// Tests holds the names in its tests column.
	Tests []string `json:"-"`
}

// A Convention says how much of a requirement is read by more than the two plain forms: a heading that starts with an id,
// and a table with a column named id.
type Convention int

// The degrees.
const (
	NoConvention Convention = iota
	// TextByConvention has a plain form, but part of its section or row does not count as its text.
	TextByConvention
	// FoundByConvention has no plain form.
	FoundByConvention
	// FoundByShape has none of a tool's usual words or marks either, such as Kiro's "Acceptance Criteria".
	FoundByShape
)

// Digest is what a lock holds of the text.
func (r Requirement) Digest() string {
	sum := sha256.Sum256([]byte(cmp.Or(r.Digested, r.Text)))
	return fmt.Sprintf("%x", sum[:16])
}

// Finding returns one about the requirement, which a waiver can name by its id.
func (r Requirement) Finding(rule finding.Rule, message string) finding.Finding {
	f := rule.New(message).At(r.File, r.Line)
	f.Subjects = []string{r.ID}
	return f
}

// AskingForReview gives a finding the remedy for a suspect requirement.
func AskingForReview(f finding.Finding, id string) finding.Finding {
	command := "lock --reviewed " + finding.ShellWord(id)
	return f.FixWith("Check its tests against the new text, then run `canonrun "+command+"`.", command)
}

// A SubtestLink is a requirement that names one subtest in its tests column.
type SubtestLink struct {
	Requirement string `json:"requirement"`
	Subtest     string `json:"subtest"`
}

// Linked returns every requirement that the sources link to the test or a part of it, sorted.
func (t *Test) Linked() []string {
	ids := slices.Concat(t.Covers, t.Attrs)
	for _, link := range t.SubtestLinks {
		ids = append(ids, link.Requirement)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// SplitIDs reads a list of requirement ids.
func SplitIDs(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ';' || r == ' ' || r == '\t' })
}
