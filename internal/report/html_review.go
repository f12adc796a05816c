package report

import (
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/traceability"
)

// reviewHTML renders each list of the review folded, except those of what the suite has lost.
func reviewHTML(record *traceability.Record, rowOf rowLookup) string {
	r := record.Run.Review
	if r == nil {
		return ""
	}
	links := newLinker(&record.Traceability, rowOf)
	lists := reviewLists(r)
	var out strings.Builder
	for _, l := range lists {
		open := ""
		if slices.Contains([]string{"weakened", "removed", "loosened"}, l.label) {
			open = " open"
		}
		fmt.Fprintf(&out, "<details class=\"fold\"%s>%s\n%s</details>\n", open, elements("summary", l.title), reviewTableHTML(l, links))
	}
	// The section stands even without a list, since the script adds the base's tests that failed.
	return fmt.Sprintf("<section id=\"review\">%s\n%s</section>\n", elements("h2", reviewHeadline(r, lists)), &out)
}

func reviewTableHTML(l reviewList, links linker) string {
	header, rows := l.table()
	return tableOf(header, len(rows), reviewPageRows, traceability.RunFile, func(i int) string {
		var cells strings.Builder
		for column, text := range rows[i] {
			switch header[column] {
			case "Name":
				cells.WriteString(`<td class="name">` + links.nameHTML(l.rows[i]) + "</td>")
			case "Where":
				cells.WriteString(`<td class="name">` + breakable(text) + "</td>")
			default:
				cells.WriteString(elements("td", text))
			}
		}
		return cells.String()
	})
}

// breakable lets a line break after a slash, and between a package and its test, where that parts no word.
func breakable(name string) string {
	return strings.NewReplacer("/", "/<wbr>", ".Test", ".<wbr>Test").Replace(htmlText(name))
}

// A linker finds the test or requirement that a row of the review names.
type linker struct {
	tests []traceability.Row
	rowOf rowLookup
	// idsByName is for a reason, which may name a test without its package.
	idsByName    map[string][]string
	requirements map[string]bool
}

func newLinker(trace *traceability.Traceability, rowOf rowLookup) linker {
	l := linker{tests: trace.Tests, rowOf: rowOf, idsByName: map[string][]string{}, requirements: map[string]bool{}}
	for i := range trace.Tests {
		row := &trace.Tests[i]
		l.idsByName[row.Name] = append(l.idsByName[row.Name], row.ID)
	}
	for _, r := range trace.Requirements {
		l.requirements[r.ID] = true
	}
	return l
}

// nameHTML links a row's subject, if the run still has it. A test then goes by its name, as elsewhere in the page.
func (l linker) nameHTML(r reviewRow) string {
	id := r.subject
	name, _, _ := strings.Cut(id, "/")
	if ids := l.idsByName[name]; len(ids) == 1 {
		id = ids[0] + id[len(name):]
	}

	if row, subtest := l.rowOf(id, r.file); row >= 0 {
		test := &l.tests[row]
		return linkHTML(url.Values{"test": {Safe(test.ID)}, "file": {Safe(test.File)}}, test.ID, test.Name+subtest)
	}
	if l.requirements[r.subject] {
		return linkHTML(url.Values{"requirement": {Safe(r.subject)}}, r.subject, r.subject)
	}
	return breakable(clip(r.subject, reviewCell))
}

// linkHTML leads to a view, as the page's script reads it from the address.
func linkHTML(view url.Values, title, text string) string {
	return fmt.Sprintf(`<a href="#%s" title="%s">%s</a>`, html.EscapeString(view.Encode()), htmlText(title), breakable(clip(text, reviewCell)))
}
