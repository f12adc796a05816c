package requirement

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/canonrun/canonrun/internal/inventory"
)

// A headingForm is one way in which a heading defines a requirement.
type headingForm struct {
	// pattern has the groups id and title.
	pattern *regexp.Regexp
	// spelled makes the id of a name; nil leaves it as it is.
	spelled func(string) string
	// criteria says that the items under Acceptance Criteria are numbered below it.
	criteria bool
}

var headingForms = []headingForm{
	// Kiro and OpenFeature.
	{pattern: regexp.MustCompile(`^(?:Conditional )?Requirement (?P<id>\d+(?:\.\d+)*)(?:[\s:.–—]+(?:- )?(?P<title>.*))?$`), criteria: true},
	// OpenSpec.
	{pattern: regexp.MustCompile(`^Requirement: ?(?P<id>(?P<title>.*[\pL\p{Nd}].*))$`), spelled: slug},
}

// tracedID matches an OpenFastTrace id, such as req~login~1. Unlike OpenFastTrace it allows a ~ in the name,
// so that a typo does not lose a requirement.
const tracedID = `[a-z]+~[\pL\p{Nd}_.~-]+~\d+`

var (
	criteriaLabel = regexp.MustCompile(`(?i)^acceptance criteria ?:?$`)
	removedLabel  = regexp.MustCompile(`(?i)^REMOVED Requirements$`)

	tracedItem     = regexp.MustCompile("^`~?(" + tracedID + ")~?`(?:\\s*<a .*)?$")
	tracedParent   = regexp.MustCompile(tracedID)
	tracedRejected = regexp.MustCompile(`(?im)^\s*Status:\s*rejected\s*$`)
	tracingSwitch  = regexp.MustCompile(`(?m)^\s*(?:<!--)?\s*oft:(on|off)\b`)
)

func slug(name string) string {
	return strings.Join(word.FindAllString(strings.ToLower(name), -1), "-")
}

// A section is the text under a requirement's heading.
type section struct {
	// index is the requirement's place in the reader's found, and level that of its heading.
	index, level int
	text         []string
	// criteria counts its acceptance criteria, if it hasCriteria.
	hasCriteria bool
	criteria    int
}

// itemLevel is the level of an OpenFastTrace item. It is deeper than any heading's, so that every heading ends the item.
const itemLevel = 7

// criteriaLevel is that of Kiro's heading "#### Acceptance Criteria". Deeper headings do not end the criteria.
const criteriaLevel = 4

// An outline follows a Markdown document, block by block.
type outline struct {
	*reader
	data   []byte
	lineOf func(ast.Node) int
	// open holds the sections that enclose a block. Text belongs to the innermost.
	open []*section
	// title is that of the last heading, until an item takes it.
	title string
	// removedAt is the level of the heading under which requirements are retired, or 0.
	removedAt int
	// inCriteria is set under "Acceptance Criteria", and inCovers in the list after OpenFastTrace's "Covers:".
	inCriteria, inCovers bool
	// off is set between oft:off and oft:on.
	off bool
}

func (o *outline) innermost() *section {
	if len(o.open) == 0 {
		return nil
	}
	return o.open[len(o.open)-1]
}

// enclosing returns the parents that the outline gives a new requirement.
func (o *outline) enclosing() []string {
	if s := o.innermost(); s != nil {
		return []string{o.found[s.index].ID}
	}
	return nil
}

func (o *outline) define(n ast.Node, found inventory.Requirement) {
	found.File = o.file
	found.Line = o.lineOf(n)
	found.Retired = o.removedAt > 0
	o.found = append(o.found, found)
}

// begin defines a requirement, and opens a section for its text.
func (o *outline) begin(n ast.Node, level int, found inventory.Requirement) {
	o.open = append(o.open, &section{index: len(o.found), level: level, text: []string{found.Title}})
	o.define(n, found)
}

// beginByConvention starts a section that has no plain heading.
func (o *outline) beginByConvention(n ast.Node, level int, id, title string) {
	o.withholdText()
	o.begin(n, level, inventory.Requirement{ID: id, Title: title, Convention: inventory.FoundByConvention})
}

// withholdText notes that a convention keeps a block out of the text of the enclosing requirement.
func (o *outline) withholdText() {
	if s := o.innermost(); s != nil {
		enclosing := &o.found[s.index]
		enclosing.Convention = max(enclosing.Convention, inventory.TextByConvention)
	}
}

// close ends the open sections of this level and deeper, and gives their requirements their text.
func (o *outline) close(level int) {
	for s := o.innermost(); s != nil && s.level >= level; s = o.innermost() {
		o.found[s.index].Text = normalSpace(strings.Join(s.text, " "))
		o.open = o.open[:len(o.open)-1]
	}
}

func (o *outline) addText(n ast.Node) {
	if s := o.innermost(); s != nil {
		s.text = append(s.text, textOf(n, o.data, true))
	}
}

func (o *outline) heading(n *ast.Heading) {
	o.close(n.Level)
	title := dashedID.ReplaceAllString(normalSpace(textOf(n, o.data, false)), "$1-$2")
	o.title = title
	o.inCovers = false
	if n.Level <= o.removedAt {
		o.removedAt = 0
	}

	if m := headingID.FindStringSubmatch(title); m != nil && !standardName.MatchString(title) {
		o.inCriteria = false
		o.begin(n, n.Level, inventory.Requirement{ID: m[1] + m[2], Title: m[3], Parents: o.enclosing()})
		return
	}
	if !o.namedHeading(n, title) {
		o.addText(n)
	}
}

// namedHeading reports whether the heading has one of the headingForms, or starts the criteria of one.
func (o *outline) namedHeading(n *ast.Heading, title string) bool {
	if o.startsCriteria(title) {
		o.inCriteria = true
		return true
	}
	if n.Level <= criteriaLevel {
		o.inCriteria = false
	}
	if removedLabel.MatchString(title) {
		o.removedAt = n.Level
	}

	for _, form := range headingForms {
		m := form.pattern.FindStringSubmatch(title)
		if m == nil {
			continue
		}
		id := m[form.pattern.SubexpIndex("id")]
		if form.spelled != nil {
			id = form.spelled(id)
		}
		o.beginByConvention(n, n.Level, id, m[form.pattern.SubexpIndex("title")])
		o.innermost().hasCriteria = form.criteria
		o.inCriteria = false
		return true
	}
	return false
}

func (o *outline) startsCriteria(label string) bool {
	s := o.innermost()
	return s != nil && s.hasCriteria && criteriaLabel.MatchString(label)
}

// paragraph reads a paragraph, or the text of a list item.
func (o *outline) paragraph(n ast.Node) {
	source := strings.TrimSpace(string(n.Lines().Value(o.data)))
	first, _, _ := strings.Cut(source, "\n")
	inList := n.Parent().Kind() == ast.KindListItem
	if o.startsCriteria(strings.Trim(source, "*_")) {
		o.inCriteria = true
		return
	}

	if m := tracedItem.FindStringSubmatch(strings.TrimSpace(first)); m != nil && !inList {
		o.close(itemLevel)
		o.beginByConvention(n, itemLevel, m[1], o.title)
		o.title = ""
		o.innermost().text = append(o.innermost().text, strings.Replace(textOf(n, o.data, true), m[1], "", 1))
	} else {
		o.listed(n, first)
		o.addText(n)
	}

	if s := o.innermost(); s != nil && s.level == itemLevel {
		o.itemKeywords(&o.found[s.index], source, inList)
	}
}

// itemKeywords reads what a paragraph says of an OpenFastTrace item: "Status: rejected", or the parents listed after "Covers:".
func (o *outline) itemKeywords(item *inventory.Requirement, source string, inList bool) {
	if tracedRejected.MatchString(source) {
		item.Retired = true
	}

	inCoversList := o.inCovers && inList
	first, _, _ := strings.Cut(source, "\n")
	if parent := tracedParent.FindString(first); inCoversList && parent != "" {
		item.Parents = append(item.Parents, parent)
	}
	o.inCovers = inCoversList || strings.HasSuffix(strings.TrimRight(source, "*_"), "Covers:")
}

// switchedOff reports whether the block lies between oft:off and oft:on.
func (o *outline) switchedOff(n ast.Node) bool {
	if kind := n.Kind(); kind == ast.KindHTMLBlock || kind == ast.KindParagraph {
		for _, m := range tracingSwitch.FindAllSubmatch(n.Lines().Value(o.data), -1) {
			o.off = string(m[1]) == "off"
		}
	}
	if o.off {
		o.withholdText()
	}
	return o.off
}
