package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
)

var BadLock = finding.Rule{
	Code: "bad-lock", Severity: finding.Error, Yields: finding.Never,
	What:   "There is a manifest, and canonrun.lock is missing or cannot be read.",
	Why:    "Without the lock, nothing shows that a test has left.",
	Remedy: "Restore canonrun.lock from git, or delete it and run `canonrun lock`.",
}

func badLock(line int, message string) finding.Finding {
	return BadLock.New(message).At(LockName, line)
}

// A LockProblem is one line that cannot be read.
type LockProblem struct {
	finding.Finding
	// Conflict says that it is a marker of a failed merge, which loses no fact.
	Conflict bool
}

// maxLockProblems keeps a file that is no lock at all from giving a finding for each line.
const maxLockProblems = 100

// ParseLock reads lines in any order, with repeats. Of a merge conflict it takes both sides.
func ParseLock(data []byte) (*Lock, []LockProblem) { return parseLock(data, finding.CurrentRules) }

// ParseDispositions returns only a lock's dispositions. It is much cheaper than ParseLock for a large suite.
func ParseDispositions(data []byte) []Disposition {
	var rest []byte
	for line := range bytes.Lines(PlainText(data)) {
		if !bytes.HasPrefix(line, []byte("test ")) && !bytes.HasPrefix(line, []byte("covers ")) {
			rest = append(rest, line...)
		}
	}
	l, _ := ParseLock(rest)
	return l.Dispositions
}

func parseLock(data []byte, currentRules int) (*Lock, []LockProblem) {
	text := string(PlainText(data))
	tests := strings.Count(text, "\ntest ")
	covers := strings.Count(text, "\ncovers ")
	l := new(Lock)
	l.Tests = slices.Grow(l.Tests, tests)
	l.Covers = slices.Grow(l.Covers, covers)

	var problems []LockProblem
	seen := make(map[string]bool, tests+covers)
	number := 0
	lastMarker := ""
	for raw := range strings.Lines(text) {
		number++
		line := strings.TrimSpace(raw)

		if marker := conflictMarker(line); marker != "" {
			if lastMarker == "" {
				conflict := badLock(number, "the lock holds a merge conflict").Fix("Run `canonrun lock`, which repairs it.")
				problems = append(problems, LockProblem{Finding: conflict, Conflict: true})
			}
			lastMarker = marker
			continue
		}
		isBlankOrComment := line == "" || line[0] == '#'
		if isBlankOrComment || lastMarker == ancestorMarker || seen[line] {
			continue
		}

		if strings.HasPrefix(line, "canonrun-lock/") {
			rules, err := parseHeader(line, currentRules)
			if err != nil {
				unreadable := badLock(number, err.Error()).Fix("Use the release of canonrun that wrote the lock, or a later one.")
				return l, []LockProblem{{Finding: unreadable}}
			}
			if l.Rules == 0 || rules < l.Rules {
				l.Rules = rules
			}
			continue
		}

		seen[line] = true
		isFact := l.addFact(splitWords(line))
		if !isFact && len(problems) < maxLockProblems {
			problems = append(problems, LockProblem{Finding: badLock(number, fmt.Sprintf("this line is no fact of a lock: %.80q", line))})
		}
	}

	if l.Rules == 0 {
		problems = append(problems, LockProblem{Finding: badLock(1, "the lock has no line "+lockSchema)})
	}
	return l, problems
}

// ancestorMarker opens the part of a merge conflict that shows the common ancestor, whose lines are out of date.
const ancestorMarker = "|||||||"

// conflictMarker returns git's marker at the start of a line, or "".
func conflictMarker(line string) string {
	for _, marker := range []string{"<<<<<<<", ancestorMarker, "=======", ">>>>>>>"} {
		if strings.HasPrefix(line, marker) {
			return marker
		}
	}
	return ""
}

// parseHeader returns the number of the rules that made a lock.
func parseHeader(line string, currentRules int) (int, error) {
	rules, _ := strconv.Atoi(strings.TrimPrefix(line, rulesHeader)) // The comparison below refuses what is no number.
	rules = max(rules, 1)
	if line != header(rules) {
		return 0, fmt.Errorf("this release reads %s, not %.40q", lockSchema, line)
	}
	if rules > currentRules {
		return 0, fmt.Errorf("the lock was made by rules %d, and this release knows only up to %d", rules, currentRules)
	}
	return rules, nil
}

// splitWords undoes joinWords. It returns nil if a quoted word is not closed.
func splitWords(line string) []string {
	words := make([]string, 0, 5)
	for line != "" {
		word, rest, _ := strings.Cut(line, " ")
		if line[0] == '"' {
			quoted, err := strconv.QuotedPrefix(line)
			if err != nil {
				return nil
			}
			word, _ = strconv.Unquote(quoted)
			rest = line[len(quoted):]
		}
		words = append(words, word)
		line = strings.TrimLeft(rest, " ")
	}
	return words
}

// addFact adds the fact that a line's words state, and reports whether they state one.
func (l *Lock) addFact(words []string) bool {
	if len(words) < 2 || words[len(words)-1] == "" {
		return false
	}
	kind := words[0]
	count := len(words) - 1
	var args [4]string // Optional words read as empty.
	copy(args[:], words[1:])

	switch {
	case kind == "manifest" && count == 1:
		l.Digests = append(l.Digests, args[0])
	case kind == "module" && count == 2:
		l.Modules = append(l.Modules, Module{Dir: args[0], Path: args[1]})
	case kind == "package" && count == 1:
		l.Packages = append(l.Packages, Package{Dir: args[0]})
	case kind == "package" && count == 2 && args[1] == "TestMain":
		l.Packages = append(l.Packages, Package{Dir: args[0], HasMain: true})
	case (kind == "file" || kind == "support") && count <= 3:
		l.Files = append(l.Files, File{Path: args[0], Role: args[1], Constraint: args[2], Support: kind == "support"})
	case kind == "test" && (count == 2 || count == 3):
		l.Tests = append(l.Tests, Test{ID: args[0], File: args[1], Fingerprint: args[2]})
	case kind == "inert" && count == 2:
		l.Inert = append(l.Inert, Inert{ID: args[0], File: args[1]})
	case kind == "link" && count == 2:
		l.Links = append(l.Links, Link{Path: args[0], Target: args[1]})
	case kind == "covers" && (count == 3 || count == 4):
		l.Covers = append(l.Covers, Cover{Requirement: args[0], ID: args[1], File: args[2], Digest: args[3]})
	case kind == "requirement" && count == 2:
		l.Texts = append(l.Texts, Text{Requirement: args[0], Digest: args[1]})
	case Fate(kind).isKnown():
		return l.addDisposition(Fate(kind), words[1:])
	default:
		return false
	}
	return true
}

// addDisposition is addFact for the words after a fate: an id, a file, To if the fate has one, and a reason.
func (l *Lock) addDisposition(fate Fate, args []string) bool {
	want := 3
	if fate.hasTo() {
		want = 4
	}
	reason := args[len(args)-1]
	if len(args) != want || strings.TrimSpace(reason) == "" {
		return false
	}

	d := Disposition{Fate: fate, ID: args[0], File: args[1], Reason: reason}
	if fate.hasTo() {
		d.To = args[2]
	}
	l.Dispositions = append(l.Dispositions, d)
	return true
}

// LockPart returns a lock's text without the facts about the tests of other folders than dirs. Each line keeps its number.
func LockPart(data []byte, dirs map[string]bool) []byte {
	var part []byte
	for line := range bytes.Lines(PlainText(data)) {
		if file := fileOfTestFact(line); file != nil && !dirs[string(folderOf(file))] {
			part = append(part, '\n')
		} else {
			part = append(part, line...)
		}
	}
	return part
}

// fileOfTestFact returns nil for a line about no single test, and for one with a quoted word.
func fileOfTestFact(line []byte) []byte {
	kind, rest, _ := bytes.Cut(line, []byte(" "))
	if string(kind) == "covers" {
		_, rest, _ = bytes.Cut(rest, []byte(" "))
	} else if string(kind) != "test" && string(kind) != "inert" {
		return nil
	}
	_, rest, _ = bytes.Cut(rest, []byte(" "))
	file, _, _ := bytes.Cut(rest, []byte(" "))
	if bytes.IndexByte(line, '"') >= 0 {
		return nil
	}
	return file
}

func folderOf(file []byte) []byte {
	if i := bytes.LastIndexByte(file, '/'); i >= 0 {
		return file[:i]
	}
	return []byte(".")
}
