package manifest

import (
	"slices"
	"strings"
)

// An index finds the few waivers that could match a name, so that the work does
// not grow with waivers times findings. It files each pattern under the literal
// part that the fewest others share; the caller checks the candidates.
type index struct {
	whole                 map[string][]entry
	heads, middles, tails shelf
}

// A shelf holds entries under literal parts of their patterns.
type shelf struct {
	entries map[string][]entry
	// lengths holds those of the keys.
	lengths []int
}

func (s *shelf) add(key string, e entry) {
	if s.entries == nil {
		s.entries = map[string][]entry{}
	}
	s.entries[key] = append(s.entries[key], e)
	if !slices.Contains(s.lengths, len(key)) {
		s.lengths = append(s.lengths, len(key))
	}
}

// ending appends the entries whose key ends the text.
func (s *shelf) ending(found []entry, text string) []entry {
	for _, n := range s.lengths {
		if n <= len(text) {
			found = append(found, s.entries[text[len(text)-n:]]...)
		}
	}
	return found
}

// An entry is one pattern of the waiver at a position in the manifest.
type entry struct {
	waiver  int
	pattern string
}

// add files an entry under text, in which the characters of wildcards are not literal.
func (x *index) add(e entry, text, wildcards string) {
	if x.whole == nil {
		x.whole = map[string][]entry{}
	}
	first := strings.IndexAny(text, wildcards)
	if first < 0 {
		x.whole[text] = append(x.whole[text], e)
		return
	}
	// A slash beside ** need not be in the name.
	key := strings.TrimSuffix(text[:first], "/")
	best := &x.heads
	consider := func(part string, s *shelf) {
		if part != "" && (key == "" || len(s.entries[part]) < len(best.entries[key])) {
			key = part
			best = s
		}
	}
	last := strings.LastIndexAny(text, wildcards)
	consider(strings.TrimPrefix(text[last+1:], "/"), &x.tails)
	if middle := text[first:last]; !strings.ContainsAny(middle, "?[]{}") || wildcards == "*" {
		for part := range strings.SplitSeq(middle, "*") {
			consider(strings.Trim(part, "/"), &x.middles)
		}
	}
	best.add(key, e)
}

// candidates returns the entries that could match the name or, with above, a part of it that ends before a slash.
func (x *index) candidates(name string, above bool) (found []entry) {
	for _, n := range x.heads.lengths {
		if n <= len(name) && name != "" {
			found = append(found, x.heads.entries[name[:n]]...)
		}
	}
	for end := range len(name) {
		found = x.middles.ending(found, name[:end+1])
	}
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		found = x.tails.ending(found, name[:end])
		if above || end == len(name) {
			found = append(found, x.whole[name[:end]]...)
		}
	}
	return found
}
