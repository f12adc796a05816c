package scenario

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/canonrun/canonrun/internal/finding"
)

// An object is one JSON object that is being read.
type object struct {
	// prefix is the object's path in messages, such as "assertions[2].".
	prefix string
	fields map[string]json.RawMessage
	// asked holds the names of the fields that have been read or looked for.
	asked []string
	// problems is shared by all objects of a payload.
	problems *[]string
	// tag is the payload's schema, which may be empty.
	tag string
}

// foreign reports whether the payload names another harness's schema.
func (o *object) foreign() bool { return o.tag != "" && o.tag != Schema }

func (o *object) child(prefix string) *object {
	return &object{prefix: prefix, problems: o.problems, tag: o.tag}
}

// read takes the fields of an object, and reports whether data is one.
func (o *object) read(data []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return false
	}

	o.fields = map[string]json.RawMessage{}
	for decoder.More() {
		token, _ := decoder.Token()
		name, _ := token.(string)
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return false
		}
		if o.fields[name] != nil {
			o.problem(name, "is given twice")
		}
		o.fields[name] = value
	}
	return true
}

func (o *object) problem(name, format string, args ...any) {
	quoted := strconv.Quote(name) // A line break in it would forge another problem.
	*o.problems = append(*o.problems, o.prefix+quoted[1:len(quoted)-1]+" "+fmt.Sprintf(format, args...))
}

// field decodes the named field of o, and reports whether it could. want describes a valid value, for the message.
// null counts as missing, unless T is json.RawMessage.
func field[T any](o *object, name, want string, required bool) (value T, ok bool) {
	o.asked = append(o.asked, name)
	raw, present := o.fields[name]
	_, isRaw := any(value).(json.RawMessage)
	isNull := string(raw) == "null" && !isRaw

	switch {
	case !present || isNull:
		if required {
			o.problem(name, "is missing: it must be %s", want)
		}
	case json.Unmarshal(raw, &value) == nil:
		return value, true
	case o.foreign() && !required:
		o.asked = o.asked[:len(o.asked)-1] // Another harness means something else by this name.
	default:
		o.problem(name, "must be %s", want)
	}
	var zero T
	return zero, false
}

// text reads a required string, and records a problem if valid rejects it.
func (o *object) text(name, want string, valid func(string) bool) string {
	value, ok := field[string](o, name, want, true)
	if ok && !valid(value) {
		o.problem(name, "must be %s, not %.60q", want, value)
	}
	return value
}

func (o *object) timestamp(name string) (time.Time, bool) {
	const want = "a time with its zone, such as 2027-03-31T09:30:00Z"
	text, given := field[string](o, name, want, true)
	value, ok := parseTime(text)
	if given && !ok {
		o.problem(name, "must be %s, not %.60q", want, text)
	}
	return value, ok
}

// rest returns the fields that were not asked for, to be kept as they are. With canonrun's own schema, each of them
// is a problem instead. With no schema, only one that looks like a misspelling of a missing field is.
func (o *object) rest() Fields {
	other := Fields{}
	if !o.foreign() {
		kept, _ := field[Fields](o, "other_fields", "an object", false)
		maps.Copy(other, kept)
	}

	missing := slices.DeleteFunc(slices.Clone(o.asked), func(name string) bool { return o.fields[name] != nil })
	for _, name := range slices.Sorted(maps.Keys(o.fields)) {
		if slices.Contains(o.asked, name) {
			continue
		}
		switch {
		case other[name] != nil:
			o.problem(name, "is given twice")
		case o.tag == Schema || o.tag == "" && finding.Suggest(name, missing) != "":
			o.problem(name, "is no field of a scenario%s; free data goes in extra", finding.Suggest(name, missing))
		default:
			other[name] = o.fields[name]
		}
	}
	return other
}
