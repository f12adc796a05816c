package requirement

import (
	"cmp"
	"fmt"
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
		isReqIF := strings.EqualFold(path.Ext(entry.Name), ".reqif")
		isMetadata := strings.HasPrefix(path.Base(entry.Name), "._") // macOS packs a file's attributes beside it, as ._NAME.
		if !isReqIF || isMetadata || r.full() {
			continue
		}

		document, err := unpack(entry)
		if err != nil {
			r.problem(0, fmt.Sprintf("%.100q cannot be unpacked: %v", entry.Name, err), exportReqIF)
			return
		}
		r.reqifDocument(fmt.Sprintf("%.100q", entry.Name), document)
	}
}

// A reqifReader turns one document's objects into requirements.
type reqifReader struct {
	*reader
	// names holds the LONG-NAME of each type, attribute and enumerated value. All four maps are keyed by IDENTIFIER.
	names map[string]string
	// columns holds the same names, as columnName spells them.
	columns map[string]string
	// byKey holds the objects that are requirements.
	byKey map[string]*inventory.Requirement
	// placed marks the requirements that have been met in a specification's hierarchy.
	placed map[string]bool
}

var _ = register((*reader).reqif, ".reqif")

func (r *reader) reqif(data []byte) { r.reqifDocument("this file", data) }

// reqifDocument reads one document, which messages call name.
func (r *reader) reqifDocument(name string, data []byte) {
	document, err := decodeReqIF(data)
	if err != nil {
		r.problem(0, fmt.Sprintf("%s is no ReqIF: %.200v", name, err), exportReqIF)
		return
	}
	if !r.definesTextColumns(&document) {
		return
	}

	q := newReqIFReader(r, &document)
	content := document.Content
	found := q.requirements(content.Objects)
	for _, specification := range content.Specifications {
		q.place(specification.Children, q.values(specification.Values)["reqif prefix"], "")
	}
	q.relate(content.Relations)
	for _, requirement := range found {
		r.found = append(r.found, *requirement)
	}
}

func newReqIFReader(r *reader, document *reqifDocument) reqifReader {
	q := reqifReader{
		reader:  r,
		names:   map[string]string{},
		columns: map[string]string{},
		byKey:   map[string]*inventory.Requirement{},
		placed:  map[string]bool{},
	}
	for _, n := range document.named() {
		q.names[n.Key] = n.Name
		q.columns[n.Key] = columnName(norm.NFC.String(n.Name))
	}
	return q
}

// definesTextColumns records a problem, and returns false, if the manifest's text_columns names an attribute that the document lacks.
func (r *reader) definesTextColumns(document *reqifDocument) bool {
	defined := map[string]bool{}
	for _, n := range document.named() {
		defined[columnName(norm.NFC.String(n.Name))] = true
	}

	for _, name := range r.TextColumns {
		if !defined[columnName(name)] {
			r.problem(0, fmt.Sprintf("this file defines no attribute %q", name), "Correct `text_columns` in canonrun.toml.")
			return false
		}
	}
	return true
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

// requirements returns the objects that have a text. The others are headings.
func (q reqifReader) requirements(objects []reqifObject) (found []*inventory.Requirement) {
	idName := cmp.Or(q.IDColumn, "ReqIF.ForeignID")
	textNames := []string{"reqif name", "reqif text"}
	bodyStart := 1 // A name alone is only a heading.
	if len(q.TextColumns) > 0 {
		textNames = columnNames(q.TextColumns)
		bodyStart = 0
	}
	idColumn := columnName(idName)

	withoutID := 0
	for _, object := range objects {
		values := q.values(object.Values)
		var texts []string
		for _, name := range textNames {
			texts = append(texts, values[name])
		}
		if q.full() {
			break
		}
		if strings.Join(texts[bodyStart:], "") == "" {
			q.noteTextElsewhere(object, values, idColumn)
			continue
		}

		switch id := values[idColumn]; {
		case id == "":
			withoutID++
		case strings.ContainsAny(id, " ,;"):
			q.problem(int(object.Line), fmt.Sprintf("%.60q is no id: it holds a space, comma or semicolon", id),
				"Give it an id of one word.")
		default:
			texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
			q.byKey[object.Key] = &inventory.Requirement{
				ID: id, File: q.file, Line: int(object.Line), Title: texts[0], Text: strings.Join(texts, " | "),
				Retired: reqifRetired(values),
			}
			found = append(found, q.byKey[object.Key])
		}
	}

	if withoutID > 0 {
		q.problem(0, fmt.Sprintf("%d of this file's texts have no %s", withoutID, idName),
			"Export it with ids, or name the attribute that holds them as `id_column` of a [[specification]].")
	}
	return found
}

// noteTextElsewhere notes an object that has an id and is no heading, and whose text is in an attribute that is not read.
func (q reqifReader) noteTextElsewhere(object reqifObject, values map[string]string, idColumn string) {
	isHeading := values["reqif name"] != "" || values["reqif chaptername"] != ""
	hasText := slices.ContainsFunc(object.Values.All, func(v reqifValue) bool { return hasLetter(string(v.Rich)) })
	if id := values[idColumn]; id != "" && hasText && !isHeading {
		q.passOver(id, int(object.Line), true)
	}
}

// place gives each requirement its specification's prefix, and the nearest requirement above it as its parent.
// Only the first place of a requirement counts.
func (q reqifReader) place(nodes []reqifNode, prefix, parent string) {
	for _, node := range nodes {
		key := strings.TrimSpace(node.Object)
		found := q.byKey[key]
		if found == nil {
			q.place(node.Children, prefix, parent)
			continue
		}

		if !q.placed[key] && q.spend(len(prefix)+len(parent)) {
			q.placed[key] = true
			if q.needsPrefix(found.ID, prefix) {
				found.ID = strings.ReplaceAll(prefix, " ", "") + found.ID
			}
			if parent != "" {
				found.Parents = []string{parent}
			}
		}
		q.place(node.Children, prefix, found.ID)
	}
}

// needsPrefix is true for a bare number. Any other id needs the prefix if it lacks it, unless the manifest chose the column of the ids.
func (q reqifReader) needsPrefix(id, prefix string) bool {
	if strings.Trim(id, "0123456789") == "" {
		return true
	}
	return q.IDColumn == "" && !strings.HasPrefix(id, prefix)
}

// reqifRetired reports whether an object's attributes say that it is withdrawn or deleted.
func reqifRetired(values map[string]string) bool {
	if retires("status", values["status"]) || retires("state", values["state"]) {
		return true
	}
	deleted := strings.ToLower(values["reqif foreigndeleted"])
	return deleted == "true" || deleted == "1"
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
