package drift

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

const trailerKey = "Canonrun-Reason"

// A squash indents the messages that it joins, or makes them a list.
var trailerLine = regexp.MustCompile(`(?i)^([\s*-]*)` + trailerKey + `\s*:(.*)`)

var word = regexp.MustCompile(`\S*[\pL\pN]\S*`)

// saysEnough reports whether a text can stand as the reason for a loss.
func saysEnough(text string) bool { return len(word.FindAllString(text, 3)) == 3 }

// ReadTrailers returns the reasons in the messages, and a sentence for each trailer that gives none.
// A trailer may stand anywhere in a message, and goes on over the lines that are indented further.
func ReadTrailers(messages []tree.Message) (reasons []inventory.Reason, malformed []string) {
	for _, m := range messages {
		lines := strings.Split(m.Text, "\n")
		for i, line := range lines {
			match := trailerLine.FindStringSubmatch(line)
			if match == nil {
				continue
			}
			value := strings.Join(strings.Fields(match[2]+" "+continuation(lines[i+1:], len(match[1]))), " ")
			what, text, found := strings.Cut(value+" ", ": ")
			problem := fmt.Sprintf("the trailer %.120q of commit %.12s excuses nothing: ", trailerKey+": "+value, m.Commit)
			switch {
			case !found || what == "":
				malformed = append(malformed, problem+"write `"+trailerKey+": WHAT: TEXT`, where WHAT is a test or a path")
			case !saysEnough(text):
				malformed = append(malformed, problem+"its reason needs three words at least")
			default:
				what = strings.Trim(what, "`\" ")
				text = strings.TrimSpace(text)
				reasons = append(reasons, inventory.Reason{What: what, Text: text, Commit: m.Commit})
			}
		}
	}
	return reasons, malformed
}

func continuation(lines []string, indent int) string {
	end := slices.IndexFunc(lines, func(line string) bool {
		return strings.TrimSpace(line) == "" || len(line)-len(strings.TrimLeft(line, " \t")) <= indent || trailerLine.MatchString(line)
	})
	if end >= 0 {
		lines = lines[:end]
	}
	return strings.Join(lines, " ")
}

// namedBy reports whether the WHAT of a trailer names the change.
func (c Change) namedBy(what string) bool {
	paths := manifest.Globs{path.Clean(what)}
	if c.Fate == manifest.Loosened {
		return paths[0] == manifest.FileName
	}
	if c.Fate == manifest.Dropped {
		return (&manifest.Waiver{Tests: []string{what}}).NamesTest(c.Requirement) || paths.Match(c.Old.File)
	}
	// A pattern may leave out the package, as a name may.
	pattern := manifest.Waiver{Tests: []string{what, "*." + what}}
	namesTest := func(t *inventory.Test) bool {
		return t != nil && (inventory.Names(what, t.ID) || strings.Contains(what, "*") && pattern.NamesTest(t.ID) || paths.Match(t.File))
	}
	return namesTest(c.Old) || namesTest(c.New) ||
		c.Fate == manifest.Unlinked && what == c.Requirement || c.Loss.File != "" && paths.Match(c.Loss.File)
}

// reasons holds those that a branch gives: its trailers, and the dispositions that the base's lock did not have.
type reasons struct {
	trailers []inventory.Reason
	byID     map[string][]manifest.Disposition
}

func reasonsOf(trailers []inventory.Reason, dispositions []manifest.Disposition) reasons {
	return reasons{trailers, groupBy(dispositions, func(d manifest.Disposition) string { return d.ID })}
}

// of returns the text of the reason that excuses a change, or "".
func (r reasons) of(c Change) string {
	for _, d := range r.byID[c.Old.ID] {
		if c.explainedBy(d) {
			return d.Reason
		}
	}
	for _, trailer := range slices.Backward(r.trailers) {
		if c.namedBy(trailer.What) {
			return trailer.Text
		}
	}
	return ""
}

func (c Change) explainedBy(d manifest.Disposition) bool {
	switch {
	case c.Fate.Loses():
		// The reason for this very edit of a pinned test covers what the edit took.
		pinned := d.Fate == manifest.Edited && d.To == c.New.Fingerprint && c.Loss.File == c.New.File
		return pinned || d.Fate == c.Fate && strings.TrimRight(d.To, again) == c.To() && saysEnough(d.Reason)
	case c.Fate.Leaves() && c.New != nil && c.newMajor():
		return d.Fate.Leaves()
	case c.New == nil || c.Old.ID != c.New.ID && !c.newMajor():
		return d.Fate.Leaves() && d.To != d.ID // One reason covers all that came with a new id.
	}
	return d.Fate == c.Fate && d.To == c.To()
}

// again marks the disposition of a loss that would otherwise be the very line that an earlier branch has spent.
const again = "+"

// missing returns the changes that weaken the suite and have no reason.
func (r reasons) missing(changes []Change) []Change {
	return only(changes, func(c Change) bool {
		// While `lock` still lacks its reason, a disposition has none.
		return c.Weakens && r.of(c) == "" && !slices.ContainsFunc(r.byID[c.Old.ID], c.explainedBy)
	})
}
