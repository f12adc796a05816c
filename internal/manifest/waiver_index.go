package manifest

import (
	"slices"
	"strings"
)

// A patternIndex finds the few patterns that could match a name, so that the work does not grow with waivers times
// findings. A pattern with wildcards is stored under one of its literal parts: the one that the fewest others share.
// The caller still has to match each candidate.
type patternIndex struct {
	// exact holds the patterns that have no wildcard.
	exact map[string][]waiverPattern

	prefixes, infixes, suffixes literalMap
}

// A literalMap holds patterns under literal parts of them.
type literalMap struct {
	patterns map[string][]waiverPattern
	// keyLengths lists each length that a key has, once. Only substrings of these lengths need to be looked up.
	keyLengths []int
}

func (m *literalMap) add(key string, p waiverPattern) {
	if m.patterns == nil {
		m.patterns = map[string][]waiverPattern{}
	}
	m.patterns[key] = append(m.patterns[key], p)
	if !slices.Contains(m.keyLengths, len(key)) {
		m.keyLengths = append(m.keyLengths, len(key))
	}
}

// appendByPrefix appends the patterns whose key is a prefix of the text.
func (m *literalMap) appendByPrefix(found []waiverPattern, text string) []waiverPattern {
	for _, n := range m.keyLengths {
		if n <= len(text) {
			found = append(found, m.patterns[text[:n]]...)
		}
	}
	return found
}

// appendBySuffix appends the patterns whose key is a suffix of the text.
func (m *literalMap) appendBySuffix(found []waiverPattern, text string) []waiverPattern {
	for _, n := range m.keyLengths {
		if n <= len(text) {
			found = append(found, m.patterns[text[len(text)-n:]]...)
		}
	}
	return found
}

// A waiverPattern is one item of a waiver's tests or paths.
type waiverPattern struct {
	// waiver is an index into Manifest.Waivers.
	waiver  int
	pattern string
}

// The characters that are not literal in a pattern of tests, and in one of paths.
const (
	testWildcards = "*"
	pathWildcards = "*?[]{}"
)

// add makes p a candidate for the names that text, which is its pattern or the start of it, could match.
func (x *patternIndex) add(p waiverPattern, text, wildcards string) {
	first := strings.IndexAny(text, wildcards)
	if first < 0 {
		if x.exact == nil {
			x.exact = map[string][]waiverPattern{}
		}
		x.exact[text] = append(x.exact[text], p)
		return
	}
	last := strings.LastIndexAny(text, wildcards)

	// Keys lose the slashes beside wildcards, because a/** matches a, and **/b matches b.
	bestKey := strings.TrimSuffix(text[:first], "/")
	bestMap := &x.prefixes
	consider := func(key string, m *literalMap) {
		isRarer := len(m.patterns[key]) < len(bestMap.patterns[bestKey])
		if key != "" && (bestKey == "" || isRarer) {
			bestKey = key
			bestMap = m
		}
	}
	consider(strings.TrimPrefix(text[last+1:], "/"), &x.suffixes)

	middle := text[first:last]
	onlyStars := wildcards == testWildcards || !strings.ContainsAny(middle, "?[]{}")
	if onlyStars {
		for part := range strings.SplitSeq(middle, "*") {
			consider(strings.Trim(part, "/"), &x.infixes)
		}
	}
	bestMap.add(bestKey, p)
}

// candidates returns the patterns that could match the name. With orParents, it adds those that could match
// a parent: a or a/b, for a/b/c.
func (x *patternIndex) candidates(name string, orParents bool) []waiverPattern {
	if name == "" {
		return nil
	}
	found := x.prefixes.appendByPrefix(nil, name)
	for end := range len(name) {
		found = x.infixes.appendBySuffix(found, name[:end+1])
	}
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		found = x.suffixes.appendBySuffix(found, name[:end])
		if orParents || end == len(name) {
			found = append(found, x.exact[name[:end]]...)
		}
	}
	return found
}

// A waiverIndex holds the waivers of one code that have not expired, as indexes into Manifest.Waivers.
type waiverIndex struct {
	// blanket holds those that name no test and no path, and so excuse every finding.
	blanket []int

	tests, paths patternIndex
	// subtests holds each pattern of tests again, under the tests whose subtests it could name.
	subtests patternIndex
}

func (x *waiverIndex) add(i int, w *Waiver) {
	if w.isBlanket() {
		x.blanket = append(x.blanket, i)
	}
	for _, pattern := range w.Paths {
		x.paths.add(waiverPattern{i, pattern}, pattern, pathWildcards)
	}
	for _, pattern := range w.Tests {
		x.tests.add(waiverPattern{i, pattern}, pattern, testWildcards)
		for end := strings.LastIndexByte(pattern, '/'); end > 0; end = strings.LastIndexByte(pattern[:end], '/') {
			x.subtests.add(waiverPattern{i, pattern}, pattern[:end], testWildcards)
		}
	}
}

// naming returns the waivers that name a test or a file, either of which may be empty.
func (x *waiverIndex) naming(id, file string) (found []int) {
	for _, p := range x.tests.candidates(asInWaiver(id), true) {
		if matchTest(p.pattern, id) {
			found = append(found, p.waiver)
		}
	}
	for _, p := range x.paths.candidates(file, true) {
		if matchGlob(p.pattern, file) {
			found = append(found, p.waiver)
		}
	}
	return found
}

// namingAll returns the waivers that name every one of the tests, and none if there is no test.
func (x *waiverIndex) namingAll(ids []string) []int {
	if len(ids) == 0 {
		return nil
	}
	common := x.naming(ids[0], "")
	for _, id := range ids[1:] {
		naming := x.naming(id, "")
		common = slices.DeleteFunc(common, func(waiver int) bool { return !slices.Contains(naming, waiver) })
	}
	return common
}

// reaching returns the waivers that name a test, its file or one of its subtests.
func (x *waiverIndex) reaching(id, file string) []int {
	found := x.naming(id, file)
	for _, p := range x.subtests.candidates(id, false) {
		if matchTest(p.pattern, id) || matchSubtestOf(p.pattern, id) {
			found = append(found, p.waiver)
		}
	}
	return found
}
