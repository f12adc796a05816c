package requirement

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"

	"github.com/canonrun/canonrun/internal/finding"
)

var UnreadRequirement = finding.Rule{
	Code: "unread-requirement", Severity: finding.Warn,
	What:   "Text in a requirements document looks like the definition of a requirement, and was not read as one.",
	Why:    "No test would be owed to it, and no report would show it.",
	Remedy: "Write it as a heading such as `## PAY-12 Refunds`, a bullet such as `- **PAY-12**: …`, or a row under a column named id.",
}

// leadingID matches a line that starts with an id, after any section number, tick box or symbol, and goes on.
// Its groups are the id, and the punctuation that sets it off.
var leadingID = regexp.MustCompile(`^(?:[^\pL\pN]|\d+[.)][\d.]*|\[[xX]\])*` +
	`([A-Z][A-Z0-9]*(?:[-_][A-Z][A-Z0-9]*)*[-_][A-Z]?\d+(?:[.-]\d+)*[a-z]?)` +
	`(?:([\])】:：|]|\.? [-–—|] )|\.? ).*\pL`)

// htmlTag matches a tag, so that the text of an HTML block can be searched.
var htmlTag = regexp.MustCompile(`<[^<>]*>`)

// A lookAlike is text that was not read, and that may have been meant to define a requirement.
type lookAlike struct {
	// name is its id, or else says what it is.
	name, prefix, file string
	line               int
	// plainly says that its form alone shows a definition. Otherwise it takes another id of the same series to show that.
	plainly bool
}

func (r *reader) passOver(name string, line int, plainly bool) {
	if len(r.lookAlikes) < mostRequirements {
		r.lookAlikes = append(r.lookAlikes, lookAlike{name, r.PrefixOf(r.file), r.file, line, plainly})
	}
}

// noteLeadingID notes a line that starts with an id. If the id turns out to be defined, the line defines or mentions it.
func (r *reader) noteLeadingID(text string, line int) {
	if m := leadingID.FindStringSubmatch(text); m != nil && !standardName.MatchString(m[1]) {
		r.passOver(m[1], line, m[2] != "")
	}
}

// noteRow is noteLeadingID for a row that no header explains. The id may follow a cell or two, such as a row number.
func (r *reader) noteRow(cells []string, line int) {
	for i := range min(len(cells)-1, 3) {
		id := normalSpace(cells[i])
		if looksLikeID(id) && !strings.Contains(id, " ") {
			r.noteLeadingID(id+" "+normalSpace(strings.Join(cells[i+1:], " ")), line)
			return
		}
	}
}

// noteLookAlikes searches a block that holds text. Code and comments define nothing.
func (o *outline) noteLookAlikes(n ast.Node) {
	switch n := n.(type) {
	case *ast.Heading, *ast.Paragraph, *ast.TextBlock:
		for i, text := range linesOf(n, o.data) {
			// A later line may start with an id only because the sentence was wrapped there.
			if m := leadingID.FindStringSubmatch(text); m != nil && (i == 0 || m[2] == ":") {
				o.noteLeadingID(text, o.lineOf(n)+i)
			}
		}
	case *ast.HTMLBlock:
		for i := 0; i < n.Lines().Len() && n.HTMLBlockType >= ast.HTMLBlockType6; i++ {
			line := n.Lines().At(i)
			o.noteLeadingID(normalSpace(htmlTag.ReplaceAllString(string(line.Value(o.data)), " ")), o.lineOf(n)+i)
		}
	case *tables.Table:
		for row := n.FirstChild(); row != nil; row = row.NextSibling() {
			o.noteRow(cellsOf(row, o.data), o.lineOf(row))
		}
	}
}

// series returns what the ids of one numbering share: FR- for FR-12.
func series(id string) string {
	if i := strings.IndexAny(id, "0123456789"); i >= 0 {
		return id[:i]
	}
	return id
}

// checkLookAlikes gives one warning for each file with look-alikes whose ids nothing defines.
func (s *Set) checkLookAlikes() {
	known := map[string]bool{}
	members := map[string]int{}
	for _, r := range s.All {
		known[r.ID] = true
		members[series(r.BareID())]++
	}
	var unread []lookAlike
	for _, l := range s.lookAlikes {
		if !known[l.prefix+l.name] && !known[l.name] {
			known[l.prefix+l.name] = true
			members[series(l.name)]++
			unread = append(unread, l)
		}
	}

	var firsts []lookAlike
	names := map[string][]string{}
	for _, l := range unread {
		inSeries := series(l.name) != "" && members[series(l.name)] > 1
		if !l.plainly && !inSeries {
			continue
		}
		if names[l.file] == nil {
			firsts = append(firsts, l)
		}
		names[l.file] = append(names[l.file], l.name)
	}
	for _, l := range firsts {
		message := "this file seems to define what was not read: " + finding.Some(names[l.file])
		s.Warnings = append(s.Warnings, UnreadRequirement.New(message).At(l.file, l.line))
	}
}
