package inventory

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Filter holds go test's flags that select. The zero value selects every test.
type Filter struct {
	// Each alternative has one expression for each level of a test's name.
	run, skip, bench, fuzz [][]*regexp.Regexp
	// extraStarts is how often a test is started beyond once, and -1 under -count 0.
	extraStarts int
}

// NewFilter compiles the two patterns, either of which may be empty.
func NewFilter(run, skip string) (f Filter, err error) {
	f.run, err = compileLevels(run)
	if err != nil {
		return f, fmt.Errorf("--run: %w", err)
	}
	f.skip, err = compileLevels(skip)
	if err != nil {
		return f, fmt.Errorf("--skip: %w", err)
	}
	return f, nil
}

// compileLevels splits at each | and / outside brackets, as package testing does.
func compileLevels(pattern string) ([][]*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	var alternatives [][]*regexp.Regexp
	var levels []*regexp.Regexp
	start := 0
	square := 0
	round := 0
	for i := 0; i <= len(pattern); i++ {
		c := byte('|')
		if i < len(pattern) {
			c = pattern[i]
		}
		outside := square == 0 && round == 0
		switch {
		case c == '\\' && i+1 < len(pattern):
			i++
		case c == '[':
			square++
		case c == ']':
			square = max(square-1, 0)
		case c == '(' && square == 0:
			round++
		case c == ')' && square == 0:
			round--
		case i == len(pattern), outside && (c == '/' || c == '|'):
			level, err := regexp.Compile(SubtestName(pattern[start:i]))
			if err != nil {
				return nil, err
			}
			levels = append(levels, level)
			start = i + 1
			if c == '|' {
				alternatives = append(alternatives, levels)
				levels = nil
			}
		}
	}
	return alternatives, nil
}

// Selects reports whether a binary starts the top-level test of this name.
func (f Filter) Selects(name string) bool {
	starts := func(levels []*regexp.Regexp) bool { return levels[0].MatchString(name) }
	// Only the first alternative that matches counts, and a deeper one skips only subtests.
	if i := slices.IndexFunc(f.skip, starts); i >= 0 && len(f.skip[i]) == 1 {
		return false
	}
	return f.run == nil || slices.ContainsFunc(f.run, starts)
}

// Reaches reports whether a test or subtest matches every level of the -run pattern.
func (f Filter) Reaches(name string) bool {
	elements := strings.Split(name, "/")
	return slices.ContainsFunc(f.run, func(levels []*regexp.Regexp) bool {
		return len(levels) <= len(elements) && slices.EqualFunc(levels, elements[:len(levels)], (*regexp.Regexp).MatchString)
	})
}

// Cuts reports whether the filter can leave out something below a test or subtest that ran.
func (f Filter) Cuts(name string) bool {
	elements := strings.Split(name, "/")
	return f.run != nil && !f.Reaches(name) || slices.ContainsFunc(f.skip, func(levels []*regexp.Regexp) bool {
		return len(levels) > len(elements) && slices.EqualFunc(levels[:len(elements)], elements, (*regexp.Regexp).MatchString)
	})
}

// Deep reports whether the filter can leave out subtests of a test that it selects.
func (f Filter) Deep() bool {
	return slices.ContainsFunc(slices.Concat(f.run, f.skip), func(levels []*regexp.Regexp) bool { return len(levels) > 1 })
}

// SelectsSubtest reports whether a subtest matches every level of -run, if that is given, and not every level of -skip.
func (f Filter) SelectsSubtest(name string) bool {
	skipped := Filter{run: f.skip}.Reaches(name)
	return !skipped && (f.run == nil || f.Reaches(name))
}

// SecondLevels returns the expressions that -run and -skip hold for the subtests of some top-level tests.
// run is empty if one of those tests runs whole, and skip holds only what applies to all of them.
func (f Filter) SecondLevels(parents []string) (run, skip []string) {
	for _, levels := range f.run {
		if !slices.ContainsFunc(parents, levels[0].MatchString) {
			continue
		}
		if len(levels) == 1 {
			run = nil
			break
		}
		run = append(run, levels[1].String())
	}

	for _, levels := range f.skip {
		missesOne := slices.ContainsFunc(parents, func(name string) bool { return !levels[0].MatchString(name) })
		if len(levels) == 2 && !missesOne {
			skip = append(skip, levels[1].String())
		}
	}
	return run, skip
}

// Only returns the -run pattern that selects exactly these top-level tests, and
// of their subtests those that the filter does.
func (f Filter) Only(names []string) string {
	alternatives := f.run
	if alternatives == nil {
		alternatives = [][]*regexp.Regexp{nil}
	}
	var patterns []string
	for _, levels := range alternatives {
		var quoted []string
		for _, name := range names {
			if levels == nil || levels[0].MatchString(name) {
				quoted = append(quoted, regexp.QuoteMeta(name))
			}
		}
		pattern := "^(" + strings.Join(quoted, "|") + ")$"
		for _, level := range levels[min(1, len(levels)):] {
			pattern += "/" + level.String()
		}
		patterns = append(patterns, pattern)
	}
	return strings.Join(patterns, "|")
}

// Batches splits names so that the pattern of each part fits a command line.
// Linux allows 128 KiB for one argument, and Windows 32 KiB for all.
func (f Filter) Batches(names []string) [][]string {
	limit := 100 << 10
	if runtime.GOOS == "windows" {
		limit = 24 << 10
	}
	batches := [][]string{{}}
	size := 0
	for _, name := range names {
		cost := (len(name) + 1) * max(1, len(f.run))
		size += cost
		if size > limit {
			batches = append(batches, nil)
			size = cost
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], name)
	}
	return batches
}

// SubtestName rewrites a name as t.Run does.
func SubtestName(name string) string {
	var out strings.Builder
	for _, r := range name {
		switch {
		case unicode.IsSpace(r):
			out.WriteByte('_')
		case strconv.IsPrint(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
