package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/canonrun/canonrun/internal/finding"
)

// Version is the only version of the manifest.
const Version = 1

// topKeys belong above the first table. TOML gives one that stands lower to that table.
var topKeys = []string{"version", "exclude", "support_files", "requirements", "citations"}

// Parse reads a manifest. It returns every problem, and a manifest only if there is none.
// The manifest may name only the codes of the given rules. With nil it may name any, which suits one that was admitted before.
func Parse(data []byte, rules finding.Rules) (*Manifest, []finding.Finding) {
	data = PlainText(data)
	if line := tooDeep(data); line > 0 {
		message := fmt.Sprintf("lists, tables or keys are nested more than %d deep", maxDepth)
		return nil, []finding.Finding{badManifest(line, 1, message)}
	}
	var values map[string]any
	if err := toml.Unmarshal(data, &values); err != nil {
		return nil, []finding.Finding{syntaxProblem(err)}
	}
	top := &table{
		decoder: &decoder{positions: locate(data), rules: rules},
		title:   "the manifest",
		values:  values,
	}

	version, ok := get[int64](top, "version", "the number 1")
	if ok && version != Version {
		top.fail("version", "this release reads version %d, not %d: use a release of canonrun that knows it", Version, version)
		return nil, top.problems
	}
	if !top.has("version") {
		top.problem("", "the manifest has no version: start it with `version = %d`", Version)
	}

	m := readManifest(top)
	if len(top.problems) > 0 {
		return nil, finding.Sorted(top.problems)
	}
	return m, nil
}

func readManifest(top *table) *Manifest {
	defer top.rejectUnknownKeys()
	m := &Manifest{
		Exclude:      top.globs("exclude"),
		Requirements: top.globs("requirements"),
		Rules:        readRules(top),
		Reuse:        readReuse(top),
		Coverage:     readCoverage(top),
	}
	if support := top.globs("support_files"); top.has("support_files") {
		m.SupportFiles = new(append(Globs{}, support...)) // The digest covers an empty list as [], not null.
	}
	m.Citations = top.set("citations", checkCitation)
	for _, t := range top.tables("specification") {
		m.Specifications = append(m.Specifications, readSpecification(t))
	}

	var roleNames, profileNames, serviceNames []string
	for _, t := range top.tables("service") {
		m.Services = append(m.Services, readService(t, &serviceNames))
	}
	for _, t := range top.tables("role") {
		m.Roles = append(m.Roles, readRole(t, &roleNames))
	}
	for _, t := range top.tables("profile") {
		m.Profiles = append(m.Profiles, readProfile(t, &profileNames, serviceNames))
	}
	for _, t := range top.tables("waiver") {
		m.Waivers = append(m.Waivers, readWaiver(t))
	}
	return m
}

// maxDepth keeps the TOML parser, which recurses, within bounds.
const maxDepth = 32

// quotedOrComment matches TOML's strings and comments, in which brackets and dots do not nest anything.
var quotedOrComment = regexp.MustCompile(`(?s)"""(?:[^\\]|\\.)*?"""|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*`)

// tooDeep returns the line at which a document nests too deep, or 0.
func tooDeep(data []byte) int {
	line := 1
	depth := 0
	dots := 0
	onlyNewlines := func(text []byte) []byte { return bytes.Repeat([]byte("\n"), bytes.Count(text, []byte("\n"))) }
	for _, b := range quotedOrComment.ReplaceAllFunc(data, onlyNewlines) {
		switch b {
		case '\n':
			line++
			dots = 0
		case ',':
			dots = 0
		case '.':
			dots++
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if max(depth, dots) > maxDepth {
			return line
		}
	}
	return 0
}

func syntaxProblem(err error) finding.Finding {
	line := 1
	column := 1
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column = decode.Position()
	}
	f := badManifest(line, column, "not valid TOML: "+strings.TrimPrefix(err.Error(), "toml: "))
	if strings.Contains(f.Message, "escape") || strings.Contains(f.Message, "unicode") {
		f = f.Fix("Inside double quotes a backslash starts an escape: write forward slashes, or use single quotes.")
	}
	return f
}

var validName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)

// readName returns the table's name, which must not be taken yet, and adds it to those that are.
func readName(t *table, taken *[]string) string {
	t.need("name")
	name, ok := get[string](t, "name", "text in quotes")
	switch {
	case !ok:
	case !validName.MatchString(name):
		t.fail("name", "the name %q may hold only letters, digits, dots, dashes and underscores", name)
	case slices.Contains(*taken, name):
		t.fail("name", "the name %q is used twice", name)
	}
	*taken = append(*taken, name)
	return name
}
