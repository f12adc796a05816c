package requirement

// Kiro writes its documents in the user's language, so this file knows them by their shape. It only adds to what the outline
// has read, and changes no text of that.

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/canonrun/canonrun/internal/inventory"
)

var (
	// numberedHeading matches "Requirement 1: Cart" in any language. Its groups are the noun, the number and the title.
	numberedHeading = regexp.MustCompile(`^(\pL[\pL\pM -]{0,40}?) ?(\d+)(?:$|(?:\.(?: |$)|[ :：．、–—])[ :：–—-]*(.*)$)`)
	// clauseStart matches "1.2 WHEN" and "1.2. WHEN". Its groups are the two numbers and the text.
	clauseStart = regexp.MustCompile(`^(\d+)\.(\d+)[.:)]? (.+)`)
)

// A chapter is a heading such as "Requirement 1", with the blocks under it.
type chapter struct {
	heading             *ast.Heading
	noun, number, title string
	blocks              []ast.Node
	// lists holds its numbered lists that stand under a label.
	lists []labelledList
}

// A labelledList is a numbered list with the subheading or bold line above it.
type labelledList struct {
	label string
	above ast.Node
	list  *ast.List
}

// A clause is a line or bullet that starts with a number such as 1.2.
type clause struct {
	major, minor, text string
	line               int
	block              ast.Node
}

func (c clause) id() string { return c.major + "." + c.minor }

// A kiroDocument is a document whose outline has been read.
type kiroDocument struct {
	*outline
	// defined maps each id to the line that defines it.
	defined map[string]int
	// inKiro says that the file lies in Kiro's folder.
	inKiro bool
	// trusted says that shape alone can define a requirement. Elsewhere, "Step 1" with a list is more likely no requirement.
	trusted bool
}

// readByShape adds the requirements that only their shape shows. blocks holds the document's top level.
func (o *outline) readByShape(blocks []ast.Node) {
	d := kiroDocument{outline: o, defined: map[string]int{}, inKiro: strings.Contains("/"+o.file, "/.kiro/")}
	d.trusted = d.inKiro || len(o.found) == 0
	for _, r := range o.found {
		d.defined[r.ID] = r.Line
	}

	chapters := d.requirementsAmong(d.chapters(blocks))
	uses := labelUses(chapters)
	for _, c := range chapters {
		d.readChapter(c, uses)
	}
	if len(chapters) == 0 && d.trusted {
		d.readClauses(blocks)
	}
}

// chapters returns the numbered headings. One that lies under another ends it.
func (d kiroDocument) chapters(blocks []ast.Node) (all []*chapter) {
	var open *chapter
	var label ast.Node
	for _, n := range blocks {
		if heading, ok := n.(*ast.Heading); ok {
			m := numberedHeading.FindStringSubmatch(d.plain(n))
			nested := open != nil && heading.Level > open.heading.Level
			isLabel := nested && len(open.lists) == 0 && d.isDefined(open)
			if m != nil && !isLabel {
				open = &chapter{heading: heading, noun: m[1], number: m[2], title: m[3]}
				all = append(all, open)
				label = nil
				continue
			}
			if !nested {
				open = nil
			}
		}
		if open == nil {
			continue
		}

		open.blocks = append(open.blocks, n)
		if list, ok := n.(*ast.List); ok && list.IsOrdered() && label != nil {
			open.lists = append(open.lists, labelledList{strings.Trim(d.plain(label), " :："), label, list})
		} else if n.Kind() == ast.KindHeading || isBoldLine(n) {
			label = n
		}
	}
	return all
}

func (d kiroDocument) plain(n ast.Node) string { return normalSpace(textOf(n, d.data, false)) }

// isDefined reports whether the outline has read the chapter's heading as a requirement.
func (d kiroDocument) isDefined(c *chapter) bool { return d.defined[c.number] == d.lineOf(c.heading) }

// isBoldLine reports whether a paragraph is one bold phrase, with at most a colon after it.
func isBoldLine(n ast.Node) bool {
	bold, ok := n.FirstChild().(*ast.Emphasis)
	if !ok || bold.Level != 2 || n.ChildCount() > 2 {
		return false
	}
	rest, isText := n.LastChild().(*ast.Text)
	return n.ChildCount() == 1 || isText && rest.Segment.Len() <= len("：")
}

// hasCriteria reports whether a chapter has the shape of a requirement. spec-kit's user stories have it but for the subheading.
func (d kiroDocument) hasCriteria(c *chapter) bool {
	underHeading := func(l labelledList) bool { return d.inKiro || l.above.Kind() == ast.KindHeading }
	ownClause := func(cl clause) bool { return cl.major == c.number }
	return slices.ContainsFunc(c.lists, underHeading) || slices.ContainsFunc(d.clauses(c.blocks), ownClause)
}

// requirementsAmong returns the chapters that are requirements: those with criteria, and the others with the same noun.
func (d kiroDocument) requirementsAmong(chapters []*chapter) (kept []*chapter) {
	nouns := map[string]bool{}
	for _, c := range chapters {
		nouns[c.noun] = nouns[c.noun] || d.hasCriteria(c)
	}
	taken := map[string]string{}
	for _, c := range chapters {
		_, isDefinedElsewhere := d.defined[c.number]
		sameNumbering := cmp.Or(taken[c.number], c.noun) == c.noun
		switch {
		case d.isDefined(c):
			kept = append(kept, c)
		case !nouns[c.noun] || headingID.MatchString(d.plain(c.heading)):
		case d.trusted && !isDefinedElsewhere && sameNumbering:
			taken[c.number] = c.noun
			kept = append(kept, c)
		case d.hasCriteria(c):
			d.passOver(c.noun+" "+c.number, d.lineOf(c.heading), true)
		}
	}
	return kept
}

// labelUses counts the lists under each label. A label that stands beside "Acceptance Criteria" means something else, and gets 0.
func labelUses(chapters []*chapter) map[string]int {
	uses := map[string]int{}
	var others []labelledList
	for _, c := range chapters {
		for _, l := range c.lists {
			uses[l.label]++
		}
		if slices.ContainsFunc(c.lists, func(l labelledList) bool { return criteriaLabel.MatchString(l.label) }) {
			others = append(others, c.lists...)
		}
	}
	for _, l := range others {
		uses[l.label] = 0
	}
	return uses
}

// readChapter adds a requirement, unless the outline has, and those of its criteria that the outline has not.
func (d kiroDocument) readChapter(c *chapter, uses map[string]int) {
	criteria := slices.DeleteFunc(d.clauses(c.blocks), func(cl clause) bool {
		if cl.major != c.number {
			d.passOver(cl.id(), cl.line, cl.minor == "1")
		}
		return cl.major != c.number
	})
	_, alreadyRead := d.defined[c.number+".1"]
	if len(criteria) == 0 && !alreadyRead {
		criteria = d.listedCriteria(c, uses)
	}

	if !d.isDefined(c) {
		text := []string{c.title}
		for _, n := range c.blocks {
			if !slices.ContainsFunc(criteria, func(cl clause) bool { return cl.block == n }) {
				text = append(text, textOf(n, d.data, true))
			}
		}
		d.add(c.number, c.title, normalSpace(strings.Join(text, " ")), d.lineOf(c.heading), nil)
	}
	for _, cl := range criteria {
		d.add(cl.id(), cl.text, cl.text, cl.line, []string{c.number})
	}

	if len(criteria) == 0 && !alreadyRead {
		for _, n := range c.blocks {
			label := strings.Trim(d.plain(n), " :：")
			if _, isList := n.NextSibling().(*ast.List); isList && (criteriaLabel.MatchString(label) || uses[label] > 0) {
				d.passOver("the criteria of "+c.number, d.lineOf(n), true)
			}
		}
	}
}

// listedCriteria numbers the items under the chapter's label that the document uses most.
func (d kiroDocument) listedCriteria(c *chapter, uses map[string]int) (criteria []clause) {
	if len(c.lists) == 0 {
		return nil
	}
	best := slices.MaxFunc(c.lists, func(a, b labelledList) int { return cmp.Compare(uses[a.label], uses[b.label]) })
	for _, l := range c.lists {
		if l.label != best.label || uses[l.label] == 0 {
			continue
		}
		for item := l.list.FirstChild(); item != nil; item = item.NextSibling() {
			criteria = append(criteria, clause{
				major: c.number, minor: strconv.Itoa(len(criteria) + 1), text: normalSpace(textOf(item, d.data, true)),
				line: d.lineOf(item), block: l.list,
			})
		}
	}
	return criteria
}

// readClauses reads a document that has only clauses, as a bugfix.md does. A series starts at .1, which a version such as 1.26 does not.
func (d kiroDocument) readClauses(blocks []ast.Node) {
	started := map[string]bool{}
	for _, c := range d.clauses(blocks) {
		started[c.major] = started[c.major] || c.minor == "1"
		if started[c.major] {
			d.add(c.id(), c.text, c.text, c.line, nil)
		} else {
			d.passOver(c.id(), c.line, false)
		}
	}
}

// clauses returns those of some paragraphs and bullet lists. The lines after a clause belong to it, and so does a list.
func (d kiroDocument) clauses(blocks []ast.Node) (all []clause) {
	for _, n := range blocks {
		before := len(all)
		switch n := n.(type) {
		case *ast.Paragraph:
			for i, line := range linesOf(n, d.data) {
				if m := clauseStart.FindStringSubmatch(line); m != nil && (i == 0 || len(all) > before || m[2] == "1") {
					all = append(all, clause{major: m[1], minor: m[2], text: m[3], line: d.lineOf(n) + i, block: n})
				} else if len(all) > before {
					all[len(all)-1].text += " " + line
				}
			}
		case *ast.List:
			for item := n.FirstChild(); item != nil && !n.IsOrdered(); item = item.NextSibling() {
				if m := clauseStart.FindStringSubmatch(normalSpace(textOf(item, d.data, true))); m != nil {
					all = append(all, clause{major: m[1], minor: m[2], text: m[3], line: d.lineOf(item), block: n})
				}
			}
			if len(all) == before && before > 0 && all[before-1].block == n.PreviousSibling() {
				all[before-1].text = normalSpace(all[before-1].text + " " + textOf(n, d.data, true))
			}
		}
	}
	return all
}

func (d kiroDocument) add(id, title, text string, line int, parents []string) {
	d.found = append(d.found, inventory.Requirement{
		ID: id, Title: title, Text: text, File: d.file, Line: line, Parents: parents, Convention: inventory.FoundByShape,
	})
}
