package requirement

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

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
)

// retires reports whether a cell says that its requirement is withdrawn.
func retires(column, cell string) bool {
	return (column == "status" || column == "state") &&
		slices.Contains([]string{"obsolete", "deleted", "rejected", "removed"}, strings.ToLower(cell))
}

// retires is like the function of that name, and also knows Doorstop's and Jira's own ways to withdraw a requirement.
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
	h.detectConvention()
	if r.IDColumn != "" {
		h.id = slices.Index(h.names, columnName(r.IDColumn))
	} else if h.id < 0 {
		h.id = slices.Index(h.names, "uid")
	}

	h.chooseText(r.TextColumns)
	h.findLevels()
	return h, h.id >= 0
}

// detectConvention recognises a tool's export by its columns.
func (h *header) detectConvention() {
	for i, c := range conventions {
		// A table that has an id column besides a tracker's key is the user's own, and only refers to the tracker.
		hasOwnID := h.id >= 0 && c.marks[0] != "id"
		if !hasOwnID && h.hasAll(c.marks) {
			h.convention = &conventions[i]
			h.id = slices.Index(h.names, c.marks[0])
			return
		}
	}
}

func (h header) hasAll(names []string) bool {
	for _, name := range names {
		if !slices.Contains(h.names, name) {
			return false
		}
	}
	return true
}

// chooseText decides which columns are text: those that the manifest names, or else the convention's.
// In the manifest, "title" also stands for Title 1, Title 2 and so on.
func (h *header) chooseText(textColumns []string) {
	chosen := columnNames(textColumns)
	for i, name := range chosen {
		meansLevels := name == "title" && slices.ContainsFunc(h.names, levelColumn.MatchString)
		if !meansLevels && !slices.Contains(h.names, name) {
			h.missing = textColumns[i]
			break
		}
	}

	for i, name := range h.names {
		switch {
		case len(chosen) > 0:
			h.text[i] = slices.Contains(chosen, name) || levelColumn.MatchString(name) && slices.Contains(chosen, "title")
			h.lineage[i] = false
		case h.convention.text != nil:
			h.text[i] = h.convention.text.MatchString(name)
		}
	}
}

// findLevels notes the columns Title 1, Title 2 and so on of an Azure DevOps tree, and renames each to "title".
func (h *header) findLevels() {
	for i, name := range h.names {
		if h.convention.html && levelColumn.MatchString(name) {
			h.levels = append(h.levels, i)
			h.names[i] = "title"
		}
	}
	h.above = make([]string, len(h.levels))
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

// relations returns a row's parents, and whether it is retired. It also notes the row's alias, if it has one.
func (r *reader) relations(h header, cells []string) (parents []string, retired bool) {
	if alias := h.cell(cells, h.convention.alias); alias != "" {
		if r.aliases == nil {
			r.aliases = map[string]string{}
		}
		r.aliases[alias] = cells[h.id]
	}

	parents = h.namedParents(cells)
	if above := h.placeInTree(cells); len(parents) == 0 && above != "" {
		parents = []string{above}
	}
	return parents, h.isRetired(cells)
}

// cell returns a row's cell in the named column. It is empty if there is none, or if that is the column of the ids.
func (h header) cell(cells []string, name string) string {
	i := slices.Index(h.names, name)
	inRow := i >= 0 && i < len(cells)
	if name == "" || !inRow || i == h.id {
		return ""
	}
	return cells[i]
}

// namedParents returns the ids in the first of the convention's parent columns that the row fills.
func (h header) namedParents(cells []string) (parents []string) {
	for _, name := range h.convention.parents {
		parents = testNames(h.cell(cells, name))
		if len(parents) > 0 {
			break
		}
	}
	if h.convention.stamped {
		for i := range parents {
			parents[i], _, _ = strings.Cut(parents[i], ":")
		}
	}
	return parents
}

// placeInTree notes the row as the latest at its level of titles, and returns the id of the row above it in the tree, or "".
func (h header) placeInTree(cells []string) (parent string) {
	level := slices.IndexFunc(h.levels, func(i int) bool { return i < len(cells) && cells[i] != "" })
	if level < 0 {
		return ""
	}

	clear(h.above[level:])
	h.above[level] = cells[h.id]
	if level == 0 {
		return ""
	}
	return h.above[level-1]
}

func (h header) isRetired(cells []string) bool {
	for i, name := range h.names[:min(len(cells), len(h.names))] {
		if h.convention.retires(name, cells[i]) {
			return true
		}
	}
	return false
}

// resolveAliases replaces each parent that is named by an alias with its id.
// It is called after the last row, since a parent may stand below its child.
func (r *reader) resolveAliases() {
	for _, found := range r.found {
		for i, parent := range found.Parents {
			if id, ok := r.aliases[parent]; ok {
				found.Parents[i] = id
			}
		}
	}
}

// spend counts bytes of text against the limit, and reports whether they are within it. A small workbook
// or ReqIF file can yield a great deal of text, by referring to one string many times.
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
