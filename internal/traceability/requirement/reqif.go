package requirement

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/canonrun/canonrun/internal/inventory"
)

const exportReqIF = "Export it again as ReqIF."

var _ = register((*reader).reqifz, ".reqifz")

func (r *reader) reqifz(data []byte) {
	archive, ok := r.archive(data, exportReqIF)
	if !ok {
		return
	}
	for _, entry := range archive.File {
		// macOS packs a file's attributes beside it, as ._NAME.
		if !strings.EqualFold(path.Ext(entry.Name), ".reqif") || strings.HasPrefix(path.Base(entry.Name), "._") || r.full() {
			continue
		}
		file, err := entry.Open()
		if err == nil {
			data, err = io.ReadAll(file)
			err = errors.Join(err, file.Close())
		}
		if err != nil {
			r.problem(0, fmt.Sprintf("%.100q cannot be unpacked: %v", entry.Name, err), exportReqIF)
			return
		}
		r.reqif(data)
	}
}

// A reqifReader turns one document's objects into requirements.
type reqifReader struct {
	*reader
	// names holds the LONG-NAME of each IDENTIFIER, and columns the same as a columnName.
	names, columns map[string]string
	// byKey holds the requirement of each object that is one, and placed those that a hierarchy has reached.
	byKey  map[string]*inventory.Requirement
	placed map[string]bool
}

var _ = register((*reader).reqif, ".reqif")

func (r *reader) reqif(data []byte) {
	document, err := decodeReqIF(data)
	if err != nil {
		r.problem(0, fmt.Sprintf("this file is no ReqIF: %.200v", err), exportReqIF)
		return
	}
	content := document.Content
	q := reqifReader{r, map[string]string{}, map[string]string{}, map[string]*inventory.Requirement{}, map[string]bool{}}
	named := content.Enumerated
	for _, t := range content.Types.All {
		named = append(append(named, t.reqifNamed), t.Attributes.All...)
	}
	defined := map[string]bool{}
	for _, n := range named {
		q.names[n.Key], q.columns[n.Key] = n.Name, columnName(norm.NFC.String(n.Name))
		defined[q.columns[n.Key]] = true
	}
	for _, name := range r.TextColumns {
		if !defined[columnName(name)] {
			r.problem(0, fmt.Sprintf("this file defines no attribute %q", name), "Correct `text_columns` in canonrun.toml.")
			return
		}
	}
	found := q.requirements(content.Objects)
	for _, specification := range content.Specifications {
		q.place(specification.Children, q.values(specification.Values)["reqif prefix"], "")
	}
	q.relate(content.Relations)
	for _, requirement := range found {
		r.found = append(r.found, *requirement)
	}
}

// values returns the text of each attribute, by its columnName.
func (q reqifReader) values(values anyOf[reqifValue]) map[string]string {
	byName := make(map[string]string, len(values.All))
	for _, v := range values.All {
		parts := []string{v.Plain, string(v.Rich)}
		for _, key := range v.Enumerated {
			if name := q.names[strings.TrimSpace(key)]; q.spend(len(name)) {
				parts = append(parts, name)
			}
		}
		for _, key := range v.Definition.All {
			byName[q.columns[strings.TrimSpace(key)]] = normalSpace(norm.NFC.String(strings.Join(parts, " ")))
		}
	}
	return byName
}

// requirements passes over headings, which have no text.
func (q reqifReader) requirements(objects []reqifObject) (found []*inventory.Requirement) {
	idName := cmp.Or(q.IDColumn, "ReqIF.ForeignID")
	textNames := []string{"reqif name", "reqif text"}
	body := 1
	if len(q.TextColumns) > 0 {
		textNames = columnNames(q.TextColumns)
		body = 0
	}
	idColumn := columnName(idName)
	nameless := 0
	for _, object := range objects {
		values := q.values(object.Values)
		var texts []string
		for _, name := range textNames {
			texts = append(texts, values[name])
		}
		switch id := values[idColumn]; {
		case q.full() || strings.Join(texts[body:], "") == "":
		case id == "":
			nameless++
		case strings.ContainsAny(id, " ,;"):
			q.problem(int(object.Line), fmt.Sprintf("%.60q is no id: it holds a space, comma or semicolon", id),
				"Give it an id of one word.")
		default:
			texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
			q.byKey[object.Key] = &inventory.Requirement{
				ID: id, File: q.file, Line: int(object.Line), Title: texts[0], Text: strings.Join(texts, " | "),
				Retired: retires("status", values["status"]) || retires("state", values["state"]) ||
					slices.Contains([]string{"true", "1"}, strings.ToLower(values["reqif foreigndeleted"])),
			}
			found = append(found, q.byKey[object.Key])
		}
	}
	if nameless > 0 {
		q.problem(0, fmt.Sprintf("%d of this file's texts have no %s", nameless, idName),
			"Export it with ids, or name the attribute that holds them as `id_column` of a [[specification]].")
	}
	return found
}

// place gives each requirement its specification's prefix, and the nearest requirement above it as its parent.
func (q reqifReader) place(nodes []reqifNode, prefix, parent string) {
	for _, node := range nodes {
		key := strings.TrimSpace(node.Object)
		above := parent
		if found := q.byKey[key]; found != nil {
			if !q.placed[key] && q.spend(len(prefix)+len(parent)) {
				q.placed[key] = true
				if q.IDColumn == "" && !strings.HasPrefix(found.ID, prefix) || strings.Trim(found.ID, "0123456789") == "" {
					found.ID = strings.ReplaceAll(prefix, " ", "") + found.ID
				}
				if parent != "" {
					found.Parents = []string{parent}
				}
			}
			above = found.ID
		}
		q.place(node.Children, prefix, above)
	}
}

// relate lets relations of the type Parent overrule the hierarchy.
func (q reqifReader) relate(relations []reqifRelation) {
	parents := map[*inventory.Requirement][]string{}
	for _, relation := range relations {
		child := q.byKey[strings.TrimSpace(relation.Source)]
		parent := q.byKey[strings.TrimSpace(relation.Target)]
		if child != nil && parent != nil && q.columns[strings.TrimSpace(relation.Type)] == "parent" {
			parents[child] = append(parents[child], parent.ID)
		}
	}
	for child, ids := range parents {
		child.Parents = sortedSet(ids)
	}
}
