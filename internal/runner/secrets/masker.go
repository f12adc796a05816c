package secrets

import (
	"regexp"
	"slices"
	"strings"
)

// A Masker masks the secrets that are known before a run, and the password in any URL. Unlike a canary, such a secret
// is no finding, and may be an ordinary word: so it is left alone where it is part of a name.
type Masker struct {
	values  []canary
	scanner *scanner
	// names holds those of the project's names that have a secret in them.
	names []string
}

// NewMasker finds the secrets in variables, each spelled NAME=value, and in the words of a command line.
func NewMasker(environ, args []string) *Masker {
	var values known
	for _, entry := range environ {
		values.addEntry(entry)
	}
	values.addArgs(args)
	m := &Masker{values: values}
	m.scanner = m.beside(nil)
	return m
}

// beside returns a scanner for both the canaries and the secrets. The hit of a secret has no label.
func (m *Masker) beside(canaries []canary) *scanner {
	s := newScanner(slices.Concat(canaries, m.values)) // A value that is both stays a canary.
	s.urls = true
	s.longest = max(s.longest, longestAuthority)
	return s
}

// Sparing returns a Masker that leaves these names as they are.
func (m *Masker) Sparing(names ...string) *Masker {
	sparing := *m
	sparing.names = slices.Clone(m.names)
	for _, name := range names {
		if len(m.scanner.Find([]byte(name))) > 0 {
			sparing.names = append(sparing.names, name)
		}
	}
	return &sparing
}

// goText matches the names of Go files and tests, and the words by which go tells what happened.
var goText = regexp.MustCompile(`[\w./@+~-]+\.go\b|\b(?:Test|Benchmark|Example|Fuzz)\w+|(?m:^\t\t(?:Test|Benchmark|Example|Fuzz)\S* \()|` +
	`panic: test timed out after |fatal error: |WARNING: DATA RACE|race detected during execution of test|goroutine \d+ \[|Error Trace:`)

// Text returns the text with its secrets masked, except within the names.
func (m *Masker) Text(text string, names ...string) string {
	if len(m.values) == 0 && !strings.Contains(text, "@") {
		return text
	}
	masked := []byte(text)
	m.mask(masked, []byte(text), names)
	return string(masked)
}

// mask overwrites in masked what it finds in plain, which is as long.
func (m *Masker) mask(masked, plain []byte, names []string) {
	matches := m.scanner.Find(plain)
	if len(matches) == 0 {
		return
	}

	// reach says, for each byte inside a name, where that name ends.
	reach := make([]int32, len(plain))
	spare := func(start, end int) {
		for i := start; i < end; i++ {
			reach[i] = max(reach[i], int32(end))
		}
	}
	for _, span := range goText.FindAllIndex(plain, -1) {
		// A secret that merely looks like a name is all of it.
		if !m.isValue(string(plain[span[0]:span[1]])) {
			spare(span[0], span[1])
		}
	}
	for _, name := range slices.Concat(m.names, names) {
		start := 0
		for before := range strings.SplitAfterSeq(string(plain), name) {
			start += len(before)
			if name == "" || !strings.HasSuffix(before, name) {
				break
			}
			spare(start-len(name), start)
		}
	}

	for _, found := range matches {
		if int(reach[found.Start]) < found.End {
			found.Mask(masked)
		}
	}
}

func (m *Masker) isValue(text string) bool { return slices.Contains(m.values, canary{Value: text}) }

// Args returns a copy of a command's words with their secrets masked. The name of a flag stays.
func (m *Masker) Args(args []string) []string {
	masked := slices.Clone(args)
	for i, arg := range args {
		name := ""
		if strings.HasPrefix(arg, "-") && !m.isValue(arg) {
			name, _, _ = strings.Cut(arg, "=")
		}
		masked[i] = m.Text(arg, name)
	}
	return masked
}
