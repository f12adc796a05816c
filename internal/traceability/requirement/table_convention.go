package requirement

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"

	"github.com/canonrun/canonrun/internal/inventory"
)

// A convention is how one tool lays out its export. Columns go by their columnName.
type convention struct {
	// marks are the columns by which the export is known; the first holds the id.
	marks []string
	// text matches the columns of the text. Without it, all but the bookkeeping is text.
	text *regexp.Regexp
	// title is the column of the title, where its name does not say so.
	title string
	// parents are the columns that may name a row's parents; the first that is filled counts.
	parents []string
	// alias is the column of a second id, by which a parent may be named.
	alias string
	// html is set where cells other than the title are HTML, and stamped where a parent is written ID:STAMP.
	html, stamped bool
}

var (
	plainTable  = convention{parents: []string{"parent", "parents", "parent id", "parent uid"}}
	conventions = []convention{
		{ // Jira
			marks: []string{"issue key"}, text: regexp.MustCompile(`^(summary|description)$`), title: "summary",
			parents: []string{"parent key", "parent", "parent id"}, alias: "issue id",
		},
		{ // Azure DevOps
			marks: []string{"id", "work item type"}, text: regexp.MustCompile(`^(title( \d+)?|description|acceptance criteria)$`),
			parents: []string{"parent"}, html: true,
		},
		{ // Doorstop
			marks: []string{"uid", "level", "text"}, text: regexp.MustCompile(`^(header|text)$`), title: "header",
			parents: []string{"links"}, stamped: true,
		},
	}
	// levelColumn matches the titles of a tree, where a row with Title 2 is under the last row with Title 1.
	levelColumn = regexp.MustCompile(`^title \d+$`)
	inlineTags  = strings.Fields("a abbr b big cite code em font i ins kbd mark q samp small span strong tt u var")
)

// retires reports whether a cell says that its requirement is withdrawn.
func retires(column, cell string) bool {
	return (column == "status" || column == "state") &&
		slices.Contains([]string{"obsolete", "deleted", "rejected", "removed"}, strings.ToLower(cell))
}

// retires adds what only one tool means by a column.
func (c *convention) retires(column, cell string) bool {
	switch {
	case c.stamped && (column == "normative" || column == "active"):
		return strings.EqualFold(cell, "false") || cell == "0"
	case c.alias != "" && column == "resolution":
		return columnName(cell) == "won t do"
	}
	return retires(column, cell)
}

// tableHeader reads the header of a CSV file or a sheet, which may be a tool's export.
func (r *reader) tableHeader(cells []string) (header, bool) {
	h, _ := readHeader(cells)
	if h.id < 0 {
		h.byConvention = inventory.FoundByConvention
	}
	for i, c := range conventions {
		// A table with an id column of its own only refers to a tracker.
		if (h.id < 0 || c.marks[0] == "id") && !slices.ContainsFunc(c.marks, func(m string) bool { return !slices.Contains(h.names, m) }) {
			h.convention = &conventions[i]
			h.byConvention = max(h.byConvention, inventory.TextByConvention)
			h.id = slices.Index(h.names, c.marks[0])
			break
		}
	}
	if r.IDColumn != "" {
		h.id = slices.Index(h.names, columnName(r.IDColumn))
	} else if h.id < 0 {
		h.id = slices.Index(h.names, "uid")
	}
	chosen := columnNames(r.TextColumns)
	if i := slices.IndexFunc(chosen, func(name string) bool {
		return !slices.Contains(h.names, name) && (name != "title" || !slices.ContainsFunc(h.names, levelColumn.MatchString))
	}); i >= 0 {
		h.missing = r.TextColumns[i]
	}
	for i, name := range h.names {
		switch {
		case len(chosen) > 0:
			h.text[i] = slices.Contains(chosen, name) || levelColumn.MatchString(name) && slices.Contains(chosen, "title")
		case h.convention.text != nil:
			h.text[i] = h.convention.text.MatchString(name)
		}
		if h.convention.html && levelColumn.MatchString(name) {
			h.levels = append(h.levels, i)
			h.names[i] = "title"
		}
	}
	h.above = make([]string, len(h.levels))
	return h, h.id >= 0
}

func (r *reader) noHeader() {
	if r.IDColumn != "" {
		r.problem(1, fmt.Sprintf("no header row has a column named %q", r.IDColumn), "Correct `id_column` in canonrun.toml.")
		return
	}
	r.problem(1, "no header row has a column named id",
		"Name the column of the ids `id`, or give its name as `id_column` of a [[specification]]. "+
			"Part cells with commas, semicolons or tabs.")
}

// hasTextColumns refuses a mistyped column, whose changes would go unseen.
func (r *reader) hasTextColumns(h header, line int) bool {
	if h.missing != "" {
		r.problem(line, fmt.Sprintf("this header has no column %q", h.missing), "Correct `text_columns` in canonrun.toml.")
	}
	return h.missing == ""
}

// kin returns a row's parents, and whether it is retired.
func (r *reader) kin(h header, cells []string) (parents []string, retired bool) {
	c := h.convention
	id := cells[h.id]
	cell := func(name string) string {
		if i := slices.Index(h.names, name); name != "" && i >= 0 && i < len(cells) && i != h.id {
			return cells[i]
		}
		return ""
	}
	for _, name := range c.parents {
		if len(parents) == 0 {
			parents = testNames(cell(name))
		}
	}
	for i := range parents {
		if c.stamped {
			parents[i], _, _ = strings.Cut(parents[i], ":")
		}
	}
	if level := slices.IndexFunc(h.levels, func(i int) bool { return i < len(cells) && cells[i] != "" }); level >= 0 {
		clear(h.above[level:])
		h.above[level] = id
		if len(parents) == 0 && level > 0 && h.above[level-1] != "" {
			parents = []string{h.above[level-1]}
		}
	}
	if alias := cell(c.alias); alias != "" {
		if r.aliases == nil {
			r.aliases = map[string]string{}
		}
		r.aliases[alias] = id
	}
	for i, name := range h.names[:min(len(cells), len(h.names))] {
		retired = retired || c.retires(name, cells[i])
	}
	return parents, retired
}

// resolveAliases waits for the last row, since a parent may stand below its child.
func (r *reader) resolveAliases() {
	for _, found := range r.found {
		for i, parent := range found.Parents {
			if id, ok := r.aliases[parent]; ok {
				found.Parents[i] = id
			}
		}
	}
}

// spend counts text that a file may hold once and use many times, and reports whether it is within the limit.
func (r *reader) spend(size int) bool {
	if r.spent <= mostUnpacked && r.spent+size > mostUnpacked {
		r.problem(0, fmt.Sprintf("this file holds more than the limit of %d MiB of text", mostUnpacked>>20), "Split it.")
	}
	r.spent += size
	return r.spent <= mostUnpacked
}

func columnNames(cells []string) (names []string) {
	for _, cell := range cells {
		names = append(names, columnName(norm.NFC.String(cell)))
	}
	return names
}

// tagText is what a tag of HTML leaves in the text. Striking words out changes what is required; emphasis does not.
func tagText(name string) string {
	switch {
	case name == "del" || name == "s" || name == "strike":
		return "~~"
	case slices.Contains(inlineTags, name):
		return ""
	}
	return " "
}

// htmlText keeps what only looks like a tag, as in "List<Item>".
func htmlText(cell string) string {
	var text strings.Builder
	for tokens := html.NewTokenizer(strings.NewReader(cell)); ; {
		kind := tokens.Next()
		raw := string(tokens.Raw())
		switch token := tokens.Token(); {
		case kind == html.ErrorToken:
			return normalSpace(text.String() + raw)
		case kind == html.TextToken:
			text.WriteString(token.Data)
		case token.DataAtom != 0:
			text.WriteString(tagText(token.Data))
		default:
			text.WriteString(raw)
		}
	}
}
