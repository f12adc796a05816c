package traceability

import (
	"regexp"
	"strings"
)

// repeatMark matches the #01 that go appends to a subtest's name when it is used again.
var repeatMark = regexp.MustCompile(`(?:#\d\d+)+(/|$)`)

// unnumbered takes off the numbers that go gives to repeated names.
func unnumbered(name string) string {
	if !strings.Contains(name, "#") {
		return name
	}
	return repeatMark.ReplaceAllString(name, "$1")
}

func (n *node) ownName() string { return unnumbered(n.Name[len(n.parent.Name)+1:]) }

// findCandidates gives each subtest the methods that its own name can stand for. Nearly all
// runners end the name with the method's; only if no subtest is named so are looser forms tried.
func findCandidates(root *node, methods []*Row) {
	if len(methods) == 0 {
		return
	}
	byName := map[string][]*Row{}
	found := false
	for _, row := range methods {
		for _, name := range row.declared.RunsAs() {
			byName[name] = append(byName[name], row)
		}
	}

	for _, n := range root.subtree[1:] {
		name := n.ownName()
		n.candidates = byName[name[strings.LastIndexAny(name, "/.:")+1:]]
		found = found || len(n.candidates) > 0
	}
	if !found {
		findByWords(root, methods)
	}
}

// word matches one word of a name, which ends at a separator, a digit or a capital.
var word = regexp.MustCompile(`\p{Lu}\p{Ll}+|\p{Ll}+|\pN+|\pL`)

// findByWords finds the longest name of a reflection runner's method among a
// subtest's words, in any letter case, as in get_user or memory-GetUser/v2.
func findByWords(root *node, methods []*Row) {
	folded := func(words []string) string { return strings.ToLower(strings.Join(words, "")) }
	byName := map[string][]*Row{}
	longest := 0
	for _, row := range methods {
		if names := row.declared.RunsAs(); row.declared.DropsPrefix {
			name := folded(word.FindAllString(names[len(names)-1], -1))
			byName[name] = append(byName[name], row)
			longest = max(longest, len(name))
		}
	}

	for _, n := range root.subtree[1:] {
		words := word.FindAllString(n.ownName(), -1)
		best := ""
		for first := range words {
			name := ""
			for i := first; i < len(words) && len(name) < longest; i++ {
				name += folded(words[i : i+1])
				if len(name) > len(best) && byName[name] != nil {
					best = name
					n.candidates = byName[name]
				}
			}
		}
	}
}
