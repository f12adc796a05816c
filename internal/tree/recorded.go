package tree

import (
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"
)

// escapedPrefix starts a recorded name that holds escapes. No path in the tree starts with it.
const escapedPrefix = "./"

// Recorded returns the form in which evidence holds a name. JSON can hold only UTF-8, so any other name gets a
// leading ./ and has its stray bytes and percent signs escaped, as in ./caf%E9.txt. No two paths share a form.
func Recorded(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	var out strings.Builder
	out.WriteString(escapedPrefix)
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		if isStray := r == utf8.RuneError && size == 1; isStray || r == '%' {
			fmt.Fprintf(&out, "%%%02X", name[0])
		} else {
			out.WriteRune(r)
		}
		name = name[size:]
	}
	return out.String()
}

// FromRecorded returns the path that a recorded name stands for.
func FromRecorded(recorded string) string {
	escaped, ok := strings.CutPrefix(recorded, escapedPrefix)
	if name, err := url.PathUnescape(escaped); ok && err == nil {
		return name
	}
	return recorded
}

// RecordedList applies Recorded to each name.
func RecordedList(names []string) (recorded []string) {
	for _, name := range names {
		recorded = append(recorded, Recorded(name))
	}
	return recorded
}

// RecordedMap applies Recorded to each key and value.
func RecordedMap(byName map[string]string) map[string]string {
	recorded := make(map[string]string, len(byName))
	for name, value := range byName {
		recorded[Recorded(name)] = Recorded(value)
	}
	return recorded
}
