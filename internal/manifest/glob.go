package manifest

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// Globs is a sorted set of path patterns in normal form, relative to the root.
// One that ends in a plain name also matches everything below that name.
type Globs []string

// Match reports whether some pattern matches a file or folder.
func (g Globs) Match(name string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool { return matchGlob(pattern, name) })
}

func matchGlob(pattern, name string) bool {
	if !hasWildcard(pattern) {
		rest, ok := strings.CutPrefix(name, pattern)
		return ok && (rest == "" || rest[0] == '/')
	}
	if doublestar.MatchUnvalidated(pattern, name) {
		return true
	}
	endsInPlainName := !hasWildcard(path.Base(pattern))
	return endsInPlainName && doublestar.MatchUnvalidated(pattern+"/**", name)
}

// Covers reports whether the patterns match a folder and all that could lie below it.
func (g Globs) Covers(dir string) bool {
	// No pattern holds a NUL, so only one that accepts any name at any depth matches this path.
	return g.Match(dir + "/\x00/\x00")
}

func hasWildcard(pattern string) bool { return strings.ContainsAny(pattern, "*?[{") }

// Literal returns a pattern that matches a path. Patterns have no escapes, so each special character becomes a ?.
func Literal(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(`*[]{}\!`, r) {
			return '?'
		}
		return r
	}, name)
}

var driveLetter = regexp.MustCompile(`^[A-Za-z]:/`)

// normalGlob gives one form to the ways of writing a pattern: ./a/, a\, a/... and a/** all become a.
func normalGlob(text string) (string, error) {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", errors.New(`holds a control character; inside double quotes, \t and \n are escapes: write forward slashes`)
	}
	pattern := strings.ReplaceAll(text, `\`, "/")
	if pattern == "" || driveLetter.MatchString(pattern) || strings.HasPrefix(pattern, "!") {
		return "", errors.New("is not a path relative to the root")
	}

	if dir, folder := strings.CutSuffix(strings.TrimSuffix(pattern, "..."), "/"); folder {
		pattern = dir + "/**"
	}
	pattern = path.Clean(strings.TrimLeft(pattern, "/"))
	if pattern == "." {
		pattern = "**"
	}
	if pattern == ".." || strings.HasPrefix(pattern, "../") {
		return "", errors.New("leads out of the root")
	}

	pattern = trimRedundantStars(pattern)
	if !doublestar.ValidatePattern(pattern) {
		return "", errors.New("is not a valid pattern: check its brackets and braces")
	}
	return pattern, nil
}

// trimRedundantStars drops a final /** that adds nothing: after a plain name, or after another **.
func trimRedundantStars(pattern string) string {
	for {
		dir, ok := strings.CutSuffix(pattern, "/**")
		if !ok {
			return pattern
		}
		if last := path.Base(dir); hasWildcard(last) && last != "**" {
			return pattern
		}
		pattern = dir
	}
}
