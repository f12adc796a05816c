package drift

import (
	"cmp"
	"go/ast"
	"maps"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission/weakening"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// pairAlike pairs tests that were edited as they moved or took a new name: those that share most of their lines.
// Lines that other removed or added tests have too prove nothing, and are passed over.
func (c *Comparison) pairAlike(sources *Sources, eligible func(*inventory.Test) bool) {
	if len(c.Removed) == 0 || len(c.Added) == 0 {
		return
	}

	before := ownLines(sources.Before, only(c.Removed, eligible))
	after := ownLines(sources.After, c.Added)
	shared := map[Pair]int{}
	size := map[*inventory.Test]int{}
	for _, t := range after {
		size[t]++
	}
	for line, old := range before {
		size[old]++
		if after[line] != nil {
			shared[Pair{old, after[line]}]++
		}
	}

	rank := func(a, b Pair) int {
		return cmp.Or(cmp.Compare(shared[b], shared[a]), cmp.Compare(a.Old.ID+a.Old.File, b.Old.ID+b.Old.File),
			cmp.Compare(a.New.ID+a.New.File, b.New.ID+b.New.File))
	}
	taken := map[*inventory.Test]bool{}
	for _, p := range slices.SortedFunc(maps.Keys(shared), rank) {
		if taken[p.Old] || taken[p.New] {
			continue
		}
		samePlaceAndKind := p.Old.Dir() == p.New.Dir() && p.Old.Kind == p.New.Kind
		near := p.Old.Name == p.New.Name || samePlaceAndKind
		// They share more than half of the smaller test's lines, and at least a quarter of the larger's.
		alike := 2*shared[p] > min(size[p.Old], size[p.New]) && 4*shared[p] >= max(size[p.Old], size[p.New])
		if near && alike {
			taken[p.Old] = true
			taken[p.New] = true
			c.Kept = append(c.Kept, p)
		}
	}
	c.drop(taken)
}

// pairByInputs pairs short tests whose every line was touched as they took a new name: those of one folder where the new
// test keeps three quarters of the old one's calls and literals.
func (c *Comparison) pairByInputs(sources *Sources, eligible func(*inventory.Test) bool) {
	before := newDeclarations(sources.Before)
	after := newDeclarations(sources.After)
	added := groupBy(c.Added, (*inventory.Test).Dir)
	inputs := map[*inventory.Test]map[string]bool{}
	taken := map[*inventory.Test]bool{}
	for _, old := range only(c.Removed, eligible) {
		var best *inventory.Test
		mostKept := 0
		had := before.inputs(old)
		for _, t := range only(added[old.Dir()], func(t *inventory.Test) bool { return t.Kind == old.Kind && !taken[t] }) {
			if inputs[t] == nil {
				inputs[t] = after.inputs(t)
			}
			kept := len(only(slices.Collect(maps.Keys(had)), func(input string) bool { return inputs[t][input] }))
			alike := 4*kept >= 3*len(had) && 2*kept >= len(inputs[t])
			// One call or literal in common says nothing, unless it is all that both tests of a file have.
			if kept == 1 {
				alike = len(had) == 1 && len(inputs[t]) == 1 && t.File == old.File
			}
			if alike && kept > mostKept {
				best = t
				mostKept = kept
			}
		}
		if best != nil {
			taken[old] = true
			taken[best] = true
			c.Kept = append(c.Kept, Pair{old, best})
		}
	}
	c.drop(taken)
}

// drop takes tests that have been paired out of Removed and Added.
func (c *Comparison) drop(paired map[*inventory.Test]bool) {
	isPaired := func(t *inventory.Test) bool { return paired[t] }
	c.Removed = slices.DeleteFunc(c.Removed, isPaired)
	c.Added = slices.DeleteFunc(c.Added, isPaired)
}

// inputs returns a test's literals and the names that it calls, short of its messages and of what it calls with the T.
func (all *declarations) inputs(t *inventory.Test) map[string]bool {
	found := map[string]bool{}
	for _, d := range all.of(t) {
		fn, ok := d.node.(*ast.FuncDecl)
		if !ok {
			continue
		}
		isT := func(x ast.Expr) bool {
			return syntax.NameOf(x) != "" && syntax.NameOf(x) == syntax.ParameterName(fn.Type)
		}
		ast.Inspect(fn, func(n ast.Node) bool {
			if receiver, _, call := syntax.MethodCall(n); call != nil && isT(receiver) {
				return slices.ContainsFunc(call.Args, syntax.Is[*ast.FuncLit])
			}
			if call, ok := n.(*ast.CallExpr); ok && !slices.ContainsFunc(call.Args, isT) {
				found[syntax.LastName(call.Fun)] = true
			} else if literal, ok := n.(*ast.BasicLit); ok {
				found[literal.Value] = true
			}
			return true
		})
	}
	return found
}

// ownLines maps each line that only one of the tests has in its body to that test.
func ownLines(source weakening.Source, tests []*inventory.Test) map[string]*inventory.Test {
	owner := map[string]*inventory.Test{}
	for file, tests := range groupBy(tests, func(t *inventory.Test) string { return t.File }) {
		data, _ := source.Read(file) // It was read for its tests. Without it they stay unpaired.
		lines := strings.Split(string(data), "\n")
		for _, t := range tests {
			if t.Kind == inventory.KindScenario {
				continue // What follows reads Go.
			}
			if t.Line < 1 || t.Line > len(lines) || strings.HasSuffix(strings.TrimSpace(lines[t.Line-1]), "}") {
				continue // It has no lines but its heading.
			}
			for _, line := range lines[t.Line:] {
				if strings.HasPrefix(line, "}") || strings.HasPrefix(line, "func ") {
					break
				}
				line = strings.Join(strings.Fields(line), " ")
				if other, seen := owner[line]; seen && other != t {
					owner[line] = nil
				} else if word.MatchString(line) {
					owner[line] = t
				}
			}
		}
	}
	maps.DeleteFunc(owner, func(_ string, t *inventory.Test) bool { return t == nil })
	return owner
}
