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

// trailerLine allows a margin before the key, since a squash indents the messages that it joins, or makes them a list.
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

// continuation joins the lines that continue a trailer: those before the first that is blank, not indented further, or a new trailer.
func continuation(lines []string, indent int) string {
	end := slices.IndexFunc(lines, func(line string) bool {
		ownIndent := len(line) - len(strings.TrimLeft(line, " \t"))
		return strings.TrimSpace(line) == "" || ownIndent <= indent || trailerLine.MatchString(line)
	})
	if end >= 0 {
		lines = lines[:end]
	}
	return strings.Join(lines, " ")
}

// namedBy reports whether the WHAT of a trailer names the change.
func (c Change) namedBy(what string) bool {
	paths := manifest.Globs{path.Clean(what)}
	switch {
	case c.Fate == manifest.Loosened:
		return paths[0] == manifest.FileName
	case c.Fate == manifest.Dropped:
		pattern := manifest.Waiver{Tests: []string{what}}
		return pattern.NamesTest(c.Requirement) || paths.Match(c.Old.File)
	case c.Fate == manifest.Unlinked && what == c.Requirement:
		return true
	case c.Loss.File != "" && paths.Match(c.Loss.File), slices.ContainsFunc(c.Loss.From, paths.Match), c.inSubtest(what):
		return true
	}
	return namesTest(what, c.Old) || namesTest(what, c.New)
}

// inSubtest reports whether the WHAT of a trailer has the form TEST/SUBTEST, and the whole loss lies in that subtest.
func (c Change) inSubtest(what string) bool {
	if c.Loss.Subtest == "" {
		return false
	}
	asGo := strings.NewReplacer(" ", "_").Replace
	subtest := "/" + asGo(strings.TrimSuffix(c.Loss.Subtest, "/"))
	return namesSubtest(asGo(what), c.Old.ID+subtest, c.Old) || namesSubtest(asGo(what), c.New.ID+subtest, c.New)
}

// namesTest reports whether the WHAT of a trailer is the test's name, a pattern for it, or its path. t may be nil.
func namesTest(what string, t *inventory.Test) bool {
	if t == nil {
		return false
	}
	paths := manifest.Globs{path.Clean(what)}
	if inventory.Names(what, t.ID) || paths.Match(t.File) {
		return true
	}

	// A pattern may leave out the package, as a name may.
	pattern := manifest.Waiver{Tests: []string{what, "*." + what}}
	return strings.Contains(what, "*") && pattern.NamesTest(t.ID)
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

// explainedBy reports whether a disposition in the lock is about this change.
func (c Change) explainedBy(d manifest.Disposition) bool {
	switch {
	case c.Fate.Loses():
		// A reason that was given for this very edit of a pinned test also covers the checks that the edit removed.
		pinned := d.Fate == manifest.Edited && d.To == c.New.Fingerprint && c.Loss.File == c.New.File
		if pinned {
			return true
		}
		sameLoss := d.Fate == c.Fate && strings.TrimRight(d.To, repeatMark) == c.To()
		return sameLoss && saysEnough(d.Reason)
	case c.Fate.Leaves() && c.New != nil && c.newMajor():
		return d.Fate.Leaves()
	case c.New == nil || c.Old.ID != c.New.ID && !c.newMajor():
		return d.Fate.Leaves() && d.To != d.ID // One reason covers all that came with a new id.
	}
	return d.Fate == c.Fate && d.To == c.To()
}

// repeatMark is appended to the To of a disposition that would equal one in the base's lock. Only a new line
// excuses a change, so without it a test could not be weakened twice in the same way.
const repeatMark = "+"

// missing returns the changes that weaken the suite and have no reason.
func (r reasons) missing(changes []Change) []Change {
	return only(changes, func(c Change) bool {
		// A disposition counts even with an empty reason, which it has while `canonrun lock` is still finding out what needs one.
		return c.Weakens && r.of(c) == "" && !slices.ContainsFunc(r.byID[c.Old.ID], c.explainedBy)
	})
}
