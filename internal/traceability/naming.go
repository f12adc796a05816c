package traceability

import (
	"regexp"
	"strings"

	"github.com/canonrun/canonrun/internal/events"
)

var repeatMark = regexp.MustCompile(`(?:#\d\d+)+(/|$)`)

// plain takes off the numbers that go gives to repeated names.
func plain(name string) string {
	if !strings.Contains(name, "#") {
		return name
	}
	return repeatMark.ReplaceAllString(name, "$1")
}

// A naming returns the methods that a subtest's own name can stand for.
type naming func(subtest *events.Test) []*Row

func ownName(subtest *events.Test) string { return plain(subtest.Name[len(subtest.Parent.Name)+1:]) }

// namingUnder works out how a runner names the subtests of its methods. Nearly
// all end the name with the method's; only if none does are looser forms tried.
func namingUnder(root *events.Test, methods []*Row) naming {
	byName := map[string][]*Row{}
	for _, row := range methods {
		for _, name := range row.declared.RunsAs() {
			byName[name] = append(byName[name], row)
		}
	}
	exact := func(subtest *events.Test) []*Row {
		name := ownName(subtest)
		return byName[name[strings.LastIndexAny(name, "/.:")+1:]]
	}
	usual := false
	root.Walk(func(t *events.Test) { usual = usual || t != root && len(exact(t)) > 0 })
	if usual {
		return exact
	}
	return byWords(methods)
}

// word parts a name at separators, digits and capitals.
var word = regexp.MustCompile(`\p{Lu}\p{Ll}+|\p{Ll}+|\pN+|\pL`)

// byWords finds the longest name of a reflection runner's method among a
// subtest's words, in any letter case, as in get_user or memory-GetUser/v2.
func byWords(methods []*Row) naming {
	folded := func(words []string) string { return strings.ToLower(strings.Join(words, "")) }
	byName, longest := map[string][]*Row{}, 0
	for _, row := range methods {
		if names := row.declared.RunsAs(); row.declared.DropsPrefix {
			name := folded(word.FindAllString(names[len(names)-1], -1))
			byName[name], longest = append(byName[name], row), max(longest, len(name))
		}
	}
	return func(subtest *events.Test) []*Row {
		words, best := word.FindAllString(ownName(subtest), -1), ""
		for first := range words {
			for name, i := "", first; i < len(words) && len(name) < longest; i++ {
				if name += folded(words[i : i+1]); len(name) > len(best) && byName[name] != nil {
					best = name
				}
			}
		}
		if best == "" {
			return nil
		}
		return byName[best]
	}
}
