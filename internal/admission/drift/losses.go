package drift

import (
	"errors"
	"fmt"
	"go/scanner"
	"maps"
	"path"
	"slices"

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

func (s *Sources) touches(p Pair) bool { return s.Touched[p.Old.Dir()] || s.Touched[p.New.Dir()] }

func refOf(t *inventory.Test) weakening.Ref {
	ref := weakening.Ref{File: t.File, Name: t.Name, BuiltWhen: t.BuiltWhen()}
	if t.Kind == inventory.KindSpec {
		ref.SpecLine = t.Line
	}
	return ref
}

// hasChecks reports whether a test runs, and is written in Go.
func hasChecks(t *inventory.Test) bool { return !t.Inert && t.Kind != inventory.KindScenario }

// compareChecks adds what each test that is still there has lost, or expects otherwise.
func (b *Branch) compareChecks() error {
	if b.Sources == nil {
		return nil
	}

	var pairs []weakening.Pair
	kept := map[weakening.Pair]Pair{}
	for _, p := range b.Kept {
		b.compareSteps(p)
		b.compareSpecs(p)
		if !b.Sources.touches(p) || !hasChecks(p.Old) || !hasChecks(p.New) {
			continue
		}
		for _, pair := range bodiesOf(p) {
			pairs = append(pairs, pair)
			kept[pair] = p
		}
	}
	for _, t := range only(b.Added, hasChecks) {
		pairs = append(pairs, weakening.Pair{After: refOf(t)})
	}

	found, err := b.compareWhatParses(pairs)
	for _, loss := range found {
		p, isKept := kept[loss.Pair]
		c := Change{Fate: manifest.Weakened, Pair: p, Weakens: loss.Lost, Loss: loss}
		if isKept && loss.Lost {
			b.changes = append(b.changes, c)
		} else if isKept {
			b.expectations = append(b.expectations, c)
		}
	}
	return err
}

// compareWhatParses compares the checks of the pairs. After a syntax error it tries again folder by folder,
// so that one broken file does not hide the losses of other packages. A folder that is skipped gets a note.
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
