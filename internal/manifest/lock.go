package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/canonrun/canonrun/internal/finding"
)

var BadLock = finding.Rule{
	Code: "bad-lock", Severity: finding.Error, Yields: finding.Never,
	What:   "There is a manifest, and canonrun.lock is missing or cannot be read.",
	Why:    "Without the lock, nothing shows that a test has left.",
	Remedy: "Restore canonrun.lock from git, or delete it and run `canonrun lock`.",
}

// MaxLockSize bounds a lock: about two million tests.
const MaxLockSize = 256 << 20

const (
	lockComment = "# Written by `canonrun lock`. One fact a line; do not edit.\n"
	lockSchema  = "canonrun-lock/v1"
	// rulesHeader replaces the line lockSchema from rules 2 on. A line of its own would not do: a lock of
	// rules 1 has none, so a union merge would keep only the higher number.
	rulesHeader = lockSchema + " rules "
)

// A Lock is a set of facts. Each is a line that stands by itself, so that git
// can join two locks by taking the lines of both. After such a merge it may hold
// two versions of one fact.
type Lock struct {
	// Rules is the number of the rules that made the lock; after a merge, the lowest.
	Rules        int
	Digests      []string
	Modules      []Module
	Packages     []Package
	Files        []File
	Tests        []Test
	Inert        []Inert
	Links        []Link
	Covers       []Cover
	Texts        []Text
	Dispositions []Disposition
}

// A Module is one go.mod.
type Module struct{ Dir, Path string }

// A Package is a folder with test files.
type Package struct {
	Dir     string
	HasMain bool
}

// A File is a test file. A support file holds no test.
type File struct {
	Path, Role, Constraint string
	Support                bool
}

// A Test is one declaration. Only that of a pinned role has a fingerprint.
type Test struct{ ID, File, Fingerprint string }

// An Inert is a declared test that go never runs, under any setting.
type Inert struct{ ID, File string }

// A Link is a waived symbolic link.
type Link struct{ Path, Target string }

// A Cover links a requirement to a test. Digest is that of the text which the link was made or reviewed for; rules 1 wrote none.
type Cover struct{ Requirement, ID, File, Digest string }

// A Text is the digest of a requirement's text; of a linked one, as it was last reviewed.
type Text struct{ Requirement, Digest string }

// A Fate is what a change did to a test.
type Fate string

// The fates.
const (
	Removed     Fate = "removed"
	Renamed     Fate = "renamed"
	Moved       Fate = "moved"
	Reassigned  Fate = "reassigned"
	Constrained Fate = "constrained"
	Edited      Fate = "edited"
	Unlinked    Fate = "unlinked"
	Silenced    Fate = "silenced"
	Weakened    Fate = "weakened"
	// Dropped is the fate of a requirement that was deleted or retired. Its id stands in the place of a test's.
	Dropped Fate = "dropped"
	// Loosened is the fate of the manifest, whose name stands in the place of a test's id.
	Loosened Fate = "loosened"
)

// Loses reports whether only a comparison with a base shows the fate.
func (f Fate) Loses() bool { return f == Weakened || f == Loosened }

// Leaves reports whether the test is no longer found under its old id and file.
func (f Fate) Leaves() bool { return f == Removed || f == Renamed || f == Moved }

// A Disposition records why the suite was weakened.
type Disposition struct {
	Fate     Fate
	ID, File string
	// To is the test's new id, role, constraint or fingerprint, the requirement that it no longer covers, or a digest of a loss.
	To     string
	Reason string
}

func header(rules int) string {
	if rules > 1 {
		return rulesHeader + strconv.Itoa(rules)
	}
	return lockSchema
}

// Bytes is the same on every platform.
func (l *Lock) Bytes() []byte {
	lines := []string{header(l.Rules)}
	add := func(words ...string) {
		for words[len(words)-1] == "" {
			words = words[:len(words)-1]
		}
		for i, word := range words {
			if needsQuotes(word) {
				words[i] = strconv.Quote(word)
			}
		}
		lines = append(lines, strings.Join(words, " "))
	}
	for _, digest := range l.Digests {
		add("manifest", digest)
	}
	for _, m := range l.Modules {
		add("module", m.Dir, m.Path)
	}
	for _, p := range l.Packages {
		add("package", p.Dir, map[bool]string{true: "TestMain"}[p.HasMain])
	}
	for _, f := range l.Files {
		add(map[bool]string{false: "file", true: "support"}[f.Support], f.Path, f.Role, f.Constraint)
	}
	for _, t := range l.Tests {
		add("test", t.ID, t.File, t.Fingerprint)
	}
	for _, e := range l.Inert {
		add("inert", e.ID, e.File)
	}
	for _, link := range l.Links {
		add("link", link.Path, link.Target)
	}
	for _, c := range l.Covers {
		add("covers", c.Requirement, c.ID, c.File, c.Digest)
	}
	for _, text := range l.Texts {
		add("requirement", text.Requirement, text.Digest)
	}
	for _, d := range l.Dispositions {
		if d.Fate == Removed || d.Fate == Silenced || d.Fate == Dropped { // These have no To.
			add(string(d.Fate), d.ID, d.File, d.Reason)
		} else {
			add(string(d.Fate), d.ID, d.File, d.To, d.Reason)
		}
	}
	slices.Sort(lines)
	size := len(lockComment)
	for _, line := range lines {
		size += len(line) + 1
	}
	text := append(make([]byte, 0, size), lockComment...)
	for _, line := range slices.Compact(lines) {
		text = append(append(text, line...), '\n')
	}
	return text
}

func needsQuotes(word string) bool {
	escaped := func(r rune) bool { return r == ' ' || r == '"' || r == '\\' || !strconv.IsPrint(r) }
	return word == "" || !utf8.ValidString(word) || strings.ContainsFunc(word, escaped)
}

// A LockProblem is one line that cannot be read.
type LockProblem struct {
	finding.Finding
	// Conflict says that it is a marker of a failed merge, which loses no fact.
	Conflict bool
}

// ParseLock reads lines in any order, with repeats. Of a merge conflict it takes both sides.
func ParseLock(data []byte) (*Lock, []LockProblem) { return parseLock(data, finding.CurrentRules) }

// ParseDispositions returns those of ParseLock, and passes over the lines that are as many as the tests.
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
	l := new(Lock)
	text := string(PlainText(data))
	l.Tests = slices.Grow(l.Tests, strings.Count(text, "\ntest "))
	l.Covers = slices.Grow(l.Covers, strings.Count(text, "\ncovers "))
	var problems []LockProblem
	read := make(map[string]bool, cap(l.Tests)+cap(l.Covers))
	number := 0
	inAncestor := false
	conflicted := false
	problem := func(format string, args ...any) finding.Finding {
		return BadLock.New(fmt.Sprintf(format, args...)).At(LockName, number)
	}
	const upgrade = "Use the release of canonrun that wrote the lock, or a later one."
	for raw := range strings.Lines(text) {
		number++
		line := strings.TrimSpace(raw)
		switch marker := line[:min(7, len(line))]; {
		case marker == "<<<<<<<" || marker == "|||||||" || marker == "=======" || marker == ">>>>>>>":
			if !conflicted {
				conflict := problem("the lock holds a merge conflict").Fix("Run `canonrun lock`, which repairs it.")
				problems = append(problems, LockProblem{Finding: conflict, Conflict: true})
			}
			inAncestor = marker == "|||||||"
			conflicted = true
		case inAncestor || line == "" || line[0] == '#' || read[line]:
		case strings.HasPrefix(line, "canonrun-lock/"):
			rules, _ := strconv.Atoi(strings.TrimPrefix(line, rulesHeader)) // The comparison with header checks it.
			rules = max(rules, 1)
			if line != header(rules) {
				return l, []LockProblem{{Finding: problem("this release reads %s, not %.40q", lockSchema, line).Fix(upgrade)}}
			} else if rules > currentRules {
				newer := problem("the lock was made by rules %d, and this release knows only up to %d", rules, currentRules)
				return l, []LockProblem{{Finding: newer.Fix(upgrade)}}
			}
			l.Rules = min(cmp.Or(l.Rules, rules), rules)
		default:
			read[line] = true
			if !l.addFact(splitWords(line)) && len(problems) < 100 {
				problems = append(problems, LockProblem{Finding: problem("this line is no fact of a lock: %.80q", line)})
			}
		}
	}
	if l.Rules == 0 {
		problems = append(problems, LockProblem{Finding: problem("the lock has no line %s", lockSchema).At(LockName, 1)})
	}
	return l, problems
}

// splitWords returns nil if a quoted word is not closed.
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

// addFact reports whether the words are a fact.
func (l *Lock) addFact(words []string) bool {
	if len(words) < 2 || words[len(words)-1] == "" {
		return false
	}
	kind := words[0]
	n := len(words) - 1
	var w [4]string // Optional words read as empty.
	copy(w[:], words[1:])
	switch fate := Fate(kind); {
	case kind == "manifest" && n == 1:
		l.Digests = append(l.Digests, w[0])
	case kind == "module" && n == 2:
		l.Modules = append(l.Modules, Module{w[0], w[1]})
	case kind == "package" && (n == 1 || n == 2 && w[1] == "TestMain"):
		l.Packages = append(l.Packages, Package{w[0], n == 2})
	case (kind == "file" || kind == "support") && n <= 3:
		l.Files = append(l.Files, File{w[0], w[1], w[2], kind == "support"})
	case kind == "test" && (n == 2 || n == 3):
		l.Tests = append(l.Tests, Test{w[0], w[1], w[2]})
	case kind == "inert" && n == 2:
		l.Inert = append(l.Inert, Inert{w[0], w[1]})
	case kind == "link" && n == 2:
		l.Links = append(l.Links, Link{w[0], w[1]})
	case kind == "covers" && (n == 3 || n == 4):
		l.Covers = append(l.Covers, Cover{w[0], w[1], w[2], w[3]})
	case kind == "requirement" && n == 2:
		l.Texts = append(l.Texts, Text{w[0], w[1]})
	case (fate == Removed || fate == Silenced || fate == Dropped) && n == 3 && strings.TrimSpace(w[2]) != "":
		l.Dispositions = append(l.Dispositions, Disposition{Fate: fate, ID: w[0], File: w[1], Reason: w[2]})
	case slices.Contains([]Fate{Renamed, Moved, Reassigned, Constrained, Edited, Unlinked, Weakened, Loosened}, fate) &&
		n == 4 && strings.TrimSpace(w[3]) != "":
		l.Dispositions = append(l.Dispositions, Disposition{fate, w[0], w[1], w[2], w[3]})
	default:
		return false
	}
	return true
}
