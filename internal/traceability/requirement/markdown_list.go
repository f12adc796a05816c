package requirement

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/canonrun/canonrun/internal/inventory"
)

const listedID = `[A-Z][A-Z0-9]*(?:-[A-Z][A-Z0-9]*)*-[A-Z]?\d+(?:[.-]\d+)*[A-Za-z]?`

var (
	// bulletStart matches the source of a bullet that starts with an id, as spec-kit writes them.
	bulletStart = regexp.MustCompile(`^(?:\[[ xX]\] +)?(\*\*|__)?(` + listedID + `)(?:\.?\*\*|__|:| \(| [—–])`)
	// bracketStart is bulletStart for an id in square brackets. A link to the id is no definition.
	bracketStart = regexp.MustCompile(`^(?:\[[ xX]\] +)?(\*\*|__)?\[(` + listedID + `)\](?:\*\*|__|[: ])`)
	// boldStart matches bold text that starts with an id.
	boldStart = regexp.MustCompile(`^(?:(` + listedID + `)(?:\.?$|:| \(| [—–])|\[(` + listedID + `)\](?:$|[: ]))`)
)

// The values of a requirement's Informality.
const (
	boldItem = iota + 1
	plainItem
)

// listed defines a requirement for a bullet, or a bold line, that starts with an id. The caller still adds the words
// to the section's text, since the id may turn out to be a mere mention of a requirement that is defined elsewhere.
func (o *outline) listed(n ast.Node, firstLine string) {
	startsBullet := n.Parent().Kind() == ast.KindListItem && n.PreviousSibling() == nil
	if !startsBullet {
		o.boldLines(n)
		return
	}

	m := bulletStart.FindStringSubmatch(normalSpace(firstLine))
	if m == nil && n.FirstChild() != nil && n.FirstChild().Kind() != ast.KindLink {
		m = bracketStart.FindStringSubmatch(normalSpace(firstLine))
	}
	if m == nil {
		return
	}
	informality := boldItem
	if m[1] == "" {
		informality = plainItem
	}
	o.item(n, m[2], textOf(n.Parent(), o.data, true), informality)
}

// boldLines defines a requirement for each line of a paragraph that starts with a bold id. A list after it belongs to the last.
func (o *outline) boldLines(paragraph ast.Node) {
	var id string
	var text strings.Builder
	startsLine := true
	for n := paragraph.FirstChild(); n != nil; n = n.NextSibling() {
		if bold, ok := n.(*ast.Emphasis); ok && bold.Level == 2 && startsLine {
			if m := boldStart.FindStringSubmatch(normalSpace(textOf(n, o.data, false))); m != nil {
				o.item(paragraph, id, text.String(), boldItem)
				id = m[1] + m[2]
				text.Reset()
			}
		}
		if id == "" {
			return
		}
		text.WriteString(textOf(n, o.data, true))
		startsLine = endsLine(n)
	}

	if list, ok := paragraph.NextSibling().(*ast.List); ok {
		text.WriteString(" " + textOf(list, o.data, true))
	}
	o.item(paragraph, id, text.String(), boldItem)
}

// item defines a requirement whose title and text are what follows the id in text. An empty id defines nothing.
func (o *outline) item(n ast.Node, id, text string, informality int) {
	if id == "" || standardName.MatchString(id) {
		return
	}
	_, text, _ = strings.Cut(normalSpace(text), id)
	text, inBrackets := strings.CutPrefix(text, "]")
	o.defineItem(n, id, strings.TrimLeft(text, " :.–—"), informality)
	if inBrackets {
		o.found[len(o.found)-1].Convention = inventory.FoundByShape
	}
}

// criteria reads a list of Kiro's acceptance criteria, and reports whether the list is one.
// Their ids are their positions: the second under requirement 3 is 3.2.
func (o *outline) criteria(list *ast.List) bool {
	s := o.innermost()
	expected := o.inCriteria && s != nil && s.hasCriteria
	if !expected || !list.IsOrdered() {
		return false
	}

	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		s.criteria++
		id := fmt.Sprintf("%s.%d", o.found[s.index].ID, s.criteria)
		text := normalSpace(textOf(item, o.data, true))
		o.defineItem(item, id, text, 0)
	}
	return true
}

// defineItem adds a requirement that is one paragraph or item, and has no section.
func (o *outline) defineItem(n ast.Node, id, text string, informality int) {
	o.define(n, inventory.Requirement{
		ID: id, Title: text, Text: text, Parents: o.enclosing(), Informality: informality, Convention: inventory.FoundByConvention,
	})
}
