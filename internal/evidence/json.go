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

// EncodeTo is Encode for a large document: it holds one element of the lists at the top at a time.
func EncodeTo[T any](w io.Writer, document *T) error {
	fillEmpty(reflect.ValueOf(document))
	shell := *document
	lists := takeLists(reflect.ValueOf(&shell).Elem())
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(&shell); err != nil {
		return err
	}
	rest := text.String()
	out := bufio.NewWriterSize(w, 64<<10) // Flush reports a failed write.
	encoder.SetIndent("    ", "  ")
	for _, list := range lists {
		opening := "\n  \"" + list.key + "\": ["
		before, after, _ := strings.Cut(rest, opening)
		_, _ = out.WriteString(before + opening)
		for i, separator := 0, "\n    "; i < list.Len(); i, separator = i+1, ",\n    " {
			text.Reset()
			if err := encoder.Encode(list.Index(i).Addr().Interface()); err != nil {
				return err
			}
			_, _ = out.WriteString(separator)
			_, _ = out.Write(text.Bytes()[:text.Len()-1])
		}
		rest = "\n  " + after
	}
	_, _ = out.WriteString(rest)
	return out.Flush()
}

type keyedList struct {
	key string
	reflect.Value
}

// takeLists empties those of a struct's lists of structs that are written even when empty, and returns what they held.
func takeLists(v reflect.Value) (lists []keyedList) {
	if v.Kind() != reflect.Struct {
		return nil
	}
	for field, value := range v.Fields() {
		key := field.Tag.Get("json")
		plain := key != "" && key != "-" && !strings.Contains(key, ",")
		if plain && value.Kind() == reflect.Slice && value.Len() > 0 && field.Type.Elem().Kind() == reflect.Struct {
			lists = append(lists, keyedList{key, value.Slice(0, value.Len())})
			value.SetLen(0)
		}
	}
	return lists
}

func fillEmpty(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		fillEmpty(v.Elem()) // That of nil has no kind.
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

// DecodeInto is Decode into a document whose lists may have their room already.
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
	if family, _, _ := strings.Cut(schema, "/"); head.Schema != schema && strings.HasPrefix(head.Schema, family+"/") {
		return nil, fmt.Errorf("this release reads %s, not %q: use the release that wrote it (\"canonrun\" in run.json), or a later one",
			schema, head.Schema)
	} else if head.Schema != schema {
		return nil, fmt.Errorf("its schema is %q, not %s", head.Schema, schema)
	}
	if err := json.Unmarshal(data, document); err != nil {
		return nil, cmp.Or(CheckJSON(data), fmt.Errorf("invalid JSON: %w", err))
	}
	return document, nil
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
