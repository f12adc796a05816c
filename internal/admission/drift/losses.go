package drift

import (
	"cmp"
	"errors"
	"fmt"
	"go/scanner"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/admission/weakening"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// Sources holds the files of a base and of the tree.
type Sources struct {
	Before, After weakening.Source
	// Touched holds the folders whose tests a difference between the two can bear on.
	Touched map[string]bool
}

func refOf(t *inventory.Test) weakening.Ref {
	ref := weakening.Ref{File: t.File, Name: t.Name}
	if t.Kind == inventory.KindSpec {
		ref.SpecLine = t.Line
	}
	return ref
}

// compareChecks adds what each test that is still there has lost, or expects otherwise.
func (b *Branch) compareChecks() error {
	if b.Sources == nil {
		return nil
	}
	var pairs []weakening.Pair
	kept := map[weakening.Pair]Pair{}
	for _, p := range b.Kept {
		if (b.Sources.Touched[p.Old.Dir()] || b.Sources.Touched[p.New.Dir()]) && !p.Old.Inert && !p.New.Inert {
			pair := weakening.Pair{Before: refOf(p.Old), After: refOf(p.New)}
			pairs = append(pairs, pair)
			kept[pair] = p
		}
	}
	for _, t := range only(b.Added, func(t *inventory.Test) bool { return !t.Inert }) {
		pairs = append(pairs, weakening.Pair{After: refOf(t)})
	}
	found, err := b.compareWhatParses(pairs)
	for _, loss := range found {
		p, isKept := kept[loss.Pair]
		c := Change{Fate: manifest.Weakened, Pair: p, Weakens: loss.Lost, Loss: loss}
		if isKept && loss.Lost {
			b.changes = append(b.changes, c)
		} else if isKept {
			b.shown = append(b.shown, c)
		}
	}
	return err
}

// compareWhatParses keeps a file that does not parse from hiding the losses of other packages.
func (b *Branch) compareWhatParses(pairs []weakening.Pair) ([]weakening.Change, error) {
	found, err := weakening.Compare(b.Sources.Before, b.Sources.After, pairs)
	if _, syntax := errors.AsType[scanner.ErrorList](err); !syntax {
		return found, err
	}
	byDir := groupBy(pairs, func(p weakening.Pair) string { return path.Dir(p.After.File) })
	if len(byDir) == 1 {
		b.Notes = append(b.Notes, fmt.Sprintf("the checks in %s are not compared with %s: %v", path.Dir(pairs[0].After.File), b.Name, err))
		return nil, nil
	}
	found = nil
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		more, err := b.compareWhatParses(byDir[dir])
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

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
		if size[old]++; after[line] != nil {
			shared[Pair{old, after[line]}]++
		}
	}
	rank := func(a, b Pair) int {
		return cmp.Or(cmp.Compare(shared[b], shared[a]), cmp.Compare(a.Old.ID+a.Old.File, b.Old.ID+b.Old.File),
			cmp.Compare(a.New.ID+a.New.File, b.New.ID+b.New.File))
	}
	taken := map[*inventory.Test]bool{}
	for _, p := range slices.SortedFunc(maps.Keys(shared), rank) {
		near := p.Old.Name == p.New.Name || p.Old.Dir() == p.New.Dir() && p.Old.Kind == p.New.Kind
		alike := 2*shared[p] > min(size[p.Old], size[p.New]) && 4*shared[p] >= max(size[p.Old], size[p.New])
		if near && alike && !taken[p.Old] && !taken[p.New] {
			taken[p.Old], taken[p.New], c.Kept = true, true, append(c.Kept, p)
		}
	}
	isTaken := func(t *inventory.Test) bool { return taken[t] }
	c.Removed = slices.DeleteFunc(c.Removed, isTaken)
	c.Added = slices.DeleteFunc(c.Added, isTaken)
}

// ownLines maps each line that only one of the tests has in its body to that test.
func ownLines(source weakening.Source, tests []*inventory.Test) map[string]*inventory.Test {
	owner := map[string]*inventory.Test{}
	for file, tests := range groupBy(tests, func(t *inventory.Test) string { return t.File }) {
		data, _ := source.Read(file) // It was read for its tests. Without it they stay unpaired.
		lines := strings.Split(string(data), "\n")
		for _, t := range tests {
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
