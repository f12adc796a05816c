package requirement

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/canonrun/canonrun/internal/inventory"
)

// mistypedID matches the start of a cell such as "PAY 12" or "1, 2".
var mistypedID = regexp.MustCompile(`^[A-Z]*[ _.-]*\d+([,;]|$| \d)|^[A-Z]+[ _-]+\d`)

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// saysNothing reports whether a row has no word in its text or tests, as a row of totals has not.
func (h header) saysNothing(cells []string) bool {
	for i, cell := range cells[:min(len(cells), len(h.names))] {
		if i != h.id && (h.text[i] || i == h.tests) && hasLetter(cell) {
			return false
		}
	}
	return true
}

// isPhrase reports whether an id cell holds words, such as "Payment rules", rather than an id with a slip in it.
func isPhrase(id string) bool {
	first, _, _ := strings.Cut(id, " ")
	return strings.Contains(id, " ") && !mistypedID.MatchString(id) && !looksLikeID(strings.TrimRight(first, ",;"))
}

// setCaptionsAside moves the rows such as "Total" from found to captions: their id has no digit although others have,
// they say nothing, and they are no parent.
func (r *reader) setCaptionsAside() {
	if len(r.wordless) == 0 || !slices.ContainsFunc(r.found, func(found inventory.Requirement) bool { return hasDigit(found.ID) }) {
		return
	}
	for _, found := range r.found {
		for _, parent := range found.Parents {
			delete(r.wordless, parent)
		}
	}
	r.found = slices.DeleteFunc(r.found, func(found inventory.Requirement) bool {
		isCaption := slices.Contains(r.wordless[found.ID], found.Line)
		if isCaption {
			r.captions = append(r.captions, found)
		}
		return isCaption
	})
}

// noteWordless notes a row that may turn out to be a caption.
func (r *reader) noteWordless(id string, lines ...int) {
	if r.wordless == nil {
		r.wordless = map[string][]int{}
	}
	r.wordless[id] = append(r.wordless[id], lines...)
}
