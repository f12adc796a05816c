// Package report renders a finished record, a file for each format.
package report

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// A Style says whether text for a terminal may use colour.
type Style struct{ Colour bool }

// A Tint is a colour or weight of text, as its number in an ANSI escape sequence.
type Tint string

// The tints.
const (
	Red    Tint = "31"
	Green  Tint = "32"
	Yellow Tint = "33"
	Bold   Tint = "1"
	Faint  Tint = "2"
)

// Paint colours text that is already safe.
func (s Style) Paint(tint Tint, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + string(tint) + "m" + text + "\x1b[0m"
}

var colourCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// Safe keeps a user's text from acting on a terminal: it drops colour codes and
// spells out every other control character, except for newline and tab.
func Safe(text string) string {
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var out strings.Builder
	for _, r := range strings.ReplaceAll(colourCode.ReplaceAllString(text, ""), "\r\n", "\n") {
		switch {
		case !isUnsafe(r) || r == unicode.ReplacementChar:
			out.WriteRune(r)
		case r < 0x100:
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// isUnsafe reports whether r can act on a terminal or reorder text, or stands for invalid UTF-8.
func isUnsafe(r rune) bool {
	switch {
	case r == '\n' || r == '\t':
		return false
	case unicode.IsControl(r) || r == unicode.ReplacementChar:
		return true
	}
	// No bidirectional control is below U+0600, which spares most text the search of the table.
	return r > 0x600 && unicode.Is(unicode.Bidi_Control, r)
}

// SafeLine is Safe for text that must stay on one line.
func SafeLine(text string) string { return strings.ReplaceAll(Safe(text), "\n", `\n`) }

// indent makes output safe, and gives four spaces to each line that does not start with them.
func indent(output string) string {
	lines := strings.Split(strings.TrimRight(Safe(output), "\n"), "\n")
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(strings.TrimRight("    "+strings.TrimPrefix(line, "    "), " ") + "\n")
	}
	return out.String()
}
