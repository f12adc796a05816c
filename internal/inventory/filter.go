package inventory

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// A Filter holds go test's -run and -skip. The zero value selects everything.
type Filter struct {
	// Each alternative has one expression for each level of a test's name.
	run, skip [][]*regexp.Regexp
}

// NewFilter compiles the two patterns, either of which may be empty.
func NewFilter(run, skip string) (f Filter, err error) {
	if f.run, err = compileLevels(run); err != nil {
		return f, fmt.Errorf("--run: %w", err)
	}
	if f.skip, err = compileLevels(skip); err != nil {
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
	start, square, round := 0, 0, 0
	for i := 0; i <= len(pattern); i++ {
		c := byte('|')
		if i < len(pattern) {
			c = pattern[i]
		}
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
		case i == len(pattern), (c == '/' || c == '|') && square == 0 && round == 0:
			level, err := regexp.Compile(SubtestName(pattern[start:i]))
			if err != nil {
				return nil, err
			}
			if levels, start = append(levels, level), i+1; c == '|' {
				alternatives, levels = append(alternatives, levels), nil
			}
		}
	}
	return alternatives, nil
}

// Selects reports whether a binary starts the top-level test of this name.
func (f Filter) Selects(name string) bool {
	for _, levels := range f.skip {
		if levels[0].MatchString(name) {
			// Only the first alternative that matches counts, and a deeper one skips only subtests.
			if len(levels) == 1 {
				return false
			}
			break
		}
	}
	for _, levels := range f.run {
		if levels[0].MatchString(name) {
			return true
		}
	}
	return f.run == nil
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
