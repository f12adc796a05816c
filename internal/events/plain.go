package events

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// decodePlain reads a line as go writes it, several times as fast as package json,
// which would otherwise be most of the cost of a suite that prints much. It gives
// up on anything unusual. FuzzDecodePlain holds the two to the same answers.
func decodePlain(line string) (e Event, ok bool) {
	rest, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "{")
	for ok = ok && utf8.ValidString(rest); ok; rest, ok = strings.CutPrefix(rest, ",") {
		var key string
		if key, rest, ok = cutString(rest); !ok {
			break
		}
		if rest, ok = strings.CutPrefix(rest, ":"); !ok {
			break
		}
		if key == "Elapsed" {
			e.Elapsed, rest, ok = cutNumber(rest)
		} else {
			var value string
			value, rest, ok = cutString(rest)
			ok = ok && e.set(key, value)
		}
		if !ok || rest == "}" {
			return e, ok
		}
	}
	return e, false
}

// set copies what a Log keeps, which would otherwise keep the whole line.
func (e *Event) set(key, value string) bool {
	switch key {
	case "Time", "OutputType":
	case "Action":
		e.Action = Action(strings.Clone(value))
	case "Package":
		e.Package = value
	case "Test":
		e.Test = strings.Clone(value)
	case "Output":
		e.Output = value
	default:
		return false
	}
	return true
}

// cutString takes only the escapes that mean the same in JSON and in Go.
func cutString(text string) (value, rest string, ok bool) {
	escaped := false
	for i := 1; i < len(text) && text[0] == '"' && text[i] >= ' '; i++ {
		switch text[i] {
		case '\\':
			if i++; i == len(text) || strings.IndexByte(`nrtu"\`, text[i]) < 0 {
				return "", "", false
			}
			escaped = true
		case '"':
			if !escaped {
				return text[1:i], text[i+1:], true
			}
			value, err := strconv.Unquote(text[:i+1])
			return value, text[i+1:], err == nil
		}
	}
	return "", "", false
}

func cutNumber(text string) (value float64, rest string, ok bool) {
	end := max(0, strings.IndexAny(text, ",}"))
	value, err := strconv.ParseFloat(text[:end], 64)
	return value, text[end:], err == nil && json.Valid([]byte(text[:end]))
}
