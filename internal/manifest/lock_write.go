package manifest

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Bytes returns the text of the lock: sorted, without repeats, and the same on every platform.
func (l *Lock) Bytes() []byte {
	lines := append(l.factLines(), header(l.Rules))
	slices.Sort(lines)
	lines = slices.Compact(lines)

	size := len(lockComment)
	for _, line := range lines {
		size += len(line) + 1
	}
	text := make([]byte, 0, size)
	text = append(text, lockComment...)
	for _, line := range lines {
		text = append(text, line...)
		text = append(text, '\n')
	}
	return text
}

func header(rules int) string {
	if rules > 1 {
		return rulesHeader + strconv.Itoa(rules)
	}
	return lockSchema
}

func (l *Lock) factLines() []string {
	var lines []string
	add := func(words ...string) { lines = append(lines, joinWords(words)) }

	for _, digest := range l.Digests {
		add("manifest", digest)
	}
	for _, m := range l.Modules {
		add("module", m.Dir, m.Path)
	}
	for _, p := range l.Packages {
		if p.HasMain {
			add("package", p.Dir, "TestMain")
		} else {
			add("package", p.Dir)
		}
	}
	for _, f := range l.Files {
		kind := "file"
		if f.Support {
			kind = "support"
		}
		add(kind, f.Path, f.Role, f.Constraint)
	}
	for _, t := range l.Tests {
		add("test", t.ID, t.File, t.Fingerprint)
	}
	for _, t := range l.Inert {
		add("inert", t.ID, t.File)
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
		if d.Fate.hasTo() {
			add(string(d.Fate), d.ID, d.File, d.To, d.Reason)
		} else {
			add(string(d.Fate), d.ID, d.File, d.Reason)
		}
	}
	return lines
}

// joinWords makes a line of a lock. It leaves out empty words at the end, and may overwrite the slice.
func joinWords(words []string) string {
	for words[len(words)-1] == "" {
		words = words[:len(words)-1]
	}
	for i, word := range words {
		if needsQuotes(word) {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

func needsQuotes(word string) bool {
	escaped := func(r rune) bool { return strings.ContainsRune(` "\`, r) || !strconv.IsPrint(r) }
	return word == "" || !utf8.ValidString(word) || strings.ContainsFunc(word, escaped)
}
