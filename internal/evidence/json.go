package evidence

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
)

// Encode renders a document in its one canonical form. It first replaces the
// document's nil slices and maps with empty ones, so that no list is null.
func Encode[T any](document *T) ([]byte, error) {
	var out bytes.Buffer
	err := EncodeTo(&out, document)
	return out.Bytes(), err
}

// EncodeTo is Encode for a large document, whose text is never held whole. It encodes the document with its
// top-level lists emptied, and writes their elements into that outline one at a time.
func EncodeTo[T any](w io.Writer, document *T) error {
	fillEmpty(reflect.ValueOf(document))
	outline := *document
	lists := takeLists(reflect.ValueOf(&outline).Elem())

	var text bytes.Buffer
	if err := newEncoder(&text, "").Encode(&outline); err != nil {
		return err
	}

	rest := text.String()
	out := bufio.NewWriterSize(w, 64<<10) // Flush reports a failed write.
	for _, list := range lists {
		opening := "\n  \"" + list.key + "\": ["
		before, after, _ := strings.Cut(rest, opening)
		_, _ = out.WriteString(before + opening)
		if err := writeElements(out, list.elements); err != nil {
			return err
		}
		rest = "\n  " + after
	}
	_, _ = out.WriteString(rest)
	return out.Flush()
}

// newEncoder returns one for the canonical form, which starts each line but the first with prefix.
func newEncoder(w io.Writer, prefix string) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, "  ")
	return encoder
}

// writeElements writes what stands between the brackets of a top-level list, short of the last line break.
func writeElements(out *bufio.Writer, elements reflect.Value) error {
	const indent = "    "
	var text bytes.Buffer
	encoder := newEncoder(&text, indent)
	for i := range elements.Len() {
		text.Reset()
		if err := encoder.Encode(elements.Index(i).Addr().Interface()); err != nil {
			return err
		}
		if i > 0 {
			_ = out.WriteByte(',')
		}
		_, _ = out.WriteString("\n" + indent)
		_, _ = out.Write(bytes.TrimSuffix(text.Bytes(), []byte("\n")))
	}
	return nil
}

// A keyedList is a top-level list of a document, with its JSON key.
type keyedList struct {
	key      string
	elements reflect.Value
}

// takeLists empties a struct's lists of structs, and returns what they held.
// It leaves a list whose tag has options: with omitempty, the outline would have no place for it.
func takeLists(v reflect.Value) (lists []keyedList) {
	if v.Kind() != reflect.Struct {
		return nil
	}
	for field, value := range v.Fields() {
		key := field.Tag.Get("json")
		alwaysWritten := key != "" && key != "-" && !strings.Contains(key, ",")
		holdsStructs := value.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct
		if alwaysWritten && holdsStructs && value.Len() > 0 {
			lists = append(lists, keyedList{key, value.Slice(0, value.Len())})
			value.SetLen(0)
		}
	}
	return lists
}

// fillEmpty replaces every nil slice and map under v with an empty one.
func fillEmpty(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		fillEmpty(v.Elem()) // For a nil pointer this is the zero Value, which matches no case.
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				fillEmpty(field)
			}
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return // Raw JSON.
		}
		if v.IsNil() {
			v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		}
		for i := range v.Len() {
			fillEmpty(v.Index(i))
		}
	case reflect.Map:
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
	}
}

// Decode reads a document of the given schema, such as "canonrun-run/v1". Its
// errors tell a truncated document from an invalid one and from a newer one.
func Decode[T any](data []byte, schema string) (*T, error) { return DecodeInto(new(T), data, schema) }

// DecodeInto is Decode into a given document, so that the caller can allocate a large list beforehand.
func DecodeInto[T any](document *T, data []byte, schema string) (*T, error) {
	var head struct {
		Schema string `json:"schema"`
	}
	// The schema comes first in canonrun's own documents, which spares large ones a second pass.
	if bytes.HasPrefix(data, []byte("{\n  \"schema\": \""+schema+"\",")) {
		head.Schema = schema
	} else if err := json.Unmarshal(data, &head); err != nil {
		return nil, cmp.Or(CheckJSON(data), fmt.Errorf("invalid JSON: %w", err))
	}
	if err := checkSchema(head.Schema, schema); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, document); err != nil {
		return nil, cmp.Or(CheckJSON(data), fmt.Errorf("invalid JSON: %w", err))
	}
	return document, nil
}

// checkSchema tells another version of the wanted schema from another kind of document.
func checkSchema(got, want string) error {
	family, _, _ := strings.Cut(want, "/")
	switch {
	case got == want:
		return nil
	case strings.HasPrefix(got, family+"/"):
		return fmt.Errorf("this release reads %s, not %q: use the release that wrote it (\"canonrun\" in run.json), or a later one", want, got)
	}
	return fmt.Errorf("its schema is %q, not %s", got, want)
}

// CheckJSON tells a document that was cut short from one that is no JSON.
func CheckJSON(data []byte) error {
	var value json.RawMessage
	err := json.Unmarshal(data, &value)
	if err == nil {
		return nil
	}
	if cut := json.NewDecoder(bytes.NewReader(data)).Decode(&value); errors.Is(cut, io.EOF) || errors.Is(cut, io.ErrUnexpectedEOF) {
		return fmt.Errorf("truncated JSON: the document stops after %d bytes", len(data))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("invalid JSON in line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	return fmt.Errorf("invalid JSON: %w", err)
}

// WriteDocument adds a document to a draft.
func WriteDocument[T any](d *Draft, name string, document *T) error {
	return d.Add(JSONDocument(name, document))
}
