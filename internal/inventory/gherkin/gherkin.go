// Package gherkin names the scenarios of a feature file. The inventory and the reader of godog's report both use it, so they agree.
package gherkin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	cucumber "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"
	"github.com/zeebo/xxh3"
)

// IsFile reports whether godog takes a file of this name from a folder.
func IsFile(name string) bool { return strings.HasSuffix(name, ".feature") }

// A Scenario is what godog runs as one: a plain scenario, or one row of an outline's examples.
type Scenario struct {
	// Name joins the titles of its feature, its rule and itself. A row of examples is numbered, and so is a repeated name.
	Name string
	// Line is that of its title, or of its row.
	Line int
	// Tags holds its own and those above it, without the @.
	Tags []string
	// Checks counts its Then steps, with the And and But that follow one.
	Checks int
	// Fingerprint digests its steps and those of its backgrounds.
	Fingerprint string
}

// Parse returns the scenarios of a file. dialect is the language of a file that names none, or empty for English.
func Parse(data []byte, dialect string) (scenarios []Scenario, err error) {
	defer func() {
		if cause := recover(); cause != nil { // As for a dialect that the parser does not know.
			err = fmt.Errorf("the parser of Gherkin gave up: %v", cause)
		}
	}()

	newID := (&messages.Incrementing{}).NewId
	document, err := cucumber.ParseGherkinDocumentForLanguage(bytes.NewReader(data), cmp.Or(dialect, cucumber.DefaultDialect), newID)
	if err != nil || document.Feature == nil {
		return nil, err
	}

	titles := titlesOf(document.Feature)
	count := map[string]int{}
	taken := map[string]bool{}
	for _, pickle := range cucumber.Pickles(*document, "", newID) {
		title := titles[pickle.AstNodeIds[0]]
		name := title
		isRow := len(pickle.AstNodeIds) > 1
		if !isRow && !taken[name] {
			count[title]++
		}
		for taken[name] || isRow && name == title {
			count[title]++
			name = fmt.Sprintf("%s #%d", title, count[title])
		}
		taken[name] = true

		s := Scenario{Name: name, Line: int(pickle.Location.Line), Fingerprint: fingerprint(pickle)}
		for _, tag := range pickle.Tags {
			s.Tags = append(s.Tags, strings.TrimPrefix(tag.Name, "@"))
		}
		for _, step := range pickle.Steps {
			if step.Type == messages.PickleStepType_OUTCOME {
				s.Checks++
			}
		}
		scenarios = append(scenarios, s)
	}
	return scenarios, nil
}

// titlesOf returns the full title of each scenario and outline, by the id of its node.
func titlesOf(feature *messages.Feature) map[string]string {
	titles := map[string]string{}
	add := func(above string, s *messages.Scenario) {
		if s != nil {
			titles[s.Id] = above + ": " + cmp.Or(s.Name, "(no title)")
		}
	}
	top := cmp.Or(feature.Name, "(no title)")
	for _, child := range feature.Children {
		add(top, child.Scenario)
		if child.Rule == nil {
			continue
		}
		for _, inRule := range child.Rule.Children {
			add(top+": "+cmp.Or(child.Rule.Name, "(no title)"), inRule.Scenario)
		}
	}
	return titles
}

// fingerprint spells out what it digests, since locks hold the result and the parser's own types may grow.
func fingerprint(pickle *messages.Pickle) string {
	var steps [][]string
	for _, step := range pickle.Steps {
		steps = append(steps, []string{step.Text})
		argument := cmp.Or(step.Argument, new(messages.PickleStepArgument))
		if argument.DocString != nil {
			steps = append(steps, []string{`"""`, argument.DocString.Content})
		}
		for _, row := range cmp.Or(argument.DataTable, new(messages.PickleTable)).Rows {
			cells := []string{"|"}
			for _, cell := range row.Cells {
				cells = append(cells, cell.Value)
			}
			steps = append(steps, cells)
		}
	}
	data, _ := json.Marshal(steps) // Strings cannot fail.
	return fmt.Sprintf("%x", xxh3.Hash128(data).Bytes())
}
