package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
)

// Unclassified is the level of a test to which nothing gives one.
const Unclassified = "unclassified"

// A Class says what sort of evidence a test is. A role, a file and the test
// itself can each give one.
type Class struct {
	Level string `json:"level,omitempty"`
	Scope string `json:"scope,omitempty"`
	// Real and Simulated name the parts that the test uses as they are, and those that it stands in for.
	Real      []string `json:"real,omitempty"`
	Simulated []string `json:"simulated,omitempty"`
}

// Over returns c with its empty fields taken from the defaults. A part that c calls real is not inherited as simulated, nor the reverse.
func (c Class) Over(defaults Class) Class {
	merged := c
	merged.Level = cmp.Or(c.Level, defaults.Level)
	merged.Scope = cmp.Or(c.Scope, defaults.Scope)
	if len(c.Real) == 0 {
		merged.Real = without(defaults.Real, c.Simulated)
	}
	if len(c.Simulated) == 0 {
		merged.Simulated = without(defaults.Simulated, c.Real)
	}
	return merged
}

func without(parts, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return slices.Contains(unwanted, part) })
}

// Contradiction returns a part that is called both real and simulated, or "".
func (c Class) Contradiction() string {
	for _, part := range c.Real {
		if slices.Contains(c.Simulated, part) {
			return part
		}
	}
	return ""
}

// NormalLevel returns a level in lower case. Any one word is a level, unless it looks like a misspelling of a usual one.
func NormalLevel(text string) (string, error) {
	level := strings.ToLower(strings.TrimSpace(text))
	if !validName.MatchString(level) {
		return "", errors.New("is not one word, such as unit, integration or e2e")
	}

	// A usual level may have a suffix, as in integration-db.
	stem := level
	if end := strings.IndexAny(level, "-_."); end >= 0 {
		stem = level[:end]
	}
	if meant, ok := misspeltLevel(stem); ok {
		return "", fmt.Errorf("looks like a slip for %q", meant)
	}
	return level, nil
}

// misspeltLevel returns the usual level that a word was probably meant to be.
func misspeltLevel(word string) (meant string, ok bool) {
	if len(word) <= 3 {
		return "", false // Short words, such as api, are near many others by chance.
	}
	usual := []string{"unit", "component", "contract", "integration", "system", "e2e", "acceptance", "smoke",
		"documentation", "interaction", "integrity"}
	nearest := finding.Nearest(word, usual)
	if nearest == "" || nearest == word {
		return "", false
	}
	missingLetters := len(nearest) - len(word)
	return nearest, nearest[0] == word[0] && missingLetters < 3
}

func readClass(t *table) Class {
	c := Class{
		Scope:     t.oneLine("scope"),
		Real:      t.set("real", nil),
		Simulated: t.set("simulated", nil),
	}
	if text, ok := get[string](t, "level", "text in quotes"); ok {
		level, err := NormalLevel(text)
		if err != nil {
			t.fail("level", "the level %q %v", text, err)
		}
		c.Level = level
	}
	if part := c.Contradiction(); part != "" {
		t.fail("simulated", "%q is both real and simulated", part)
	}
	return c
}
