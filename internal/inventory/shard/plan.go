// Package shard splits a suite so that every machine comes to the same plan by itself.
package shard

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// A Package is one thing to build, and what can be run of it apart.
type Package struct {
	Dir string
	// Fixed is the weight that each shard which has any of the package pays, such as its link.
	Fixed int64
	Items []Item
}

// An Item is a test, or some that must stay together. Weights are integers, so
// that no platform rounds them differently.
type Item struct {
	Name   string
	Tests  []string
	Weight int64
}

// A Plan says, by folder, which shards have a package. Shards count from 1.
type Plan map[string]Share

// A Share has either the one shard of a whole package, or the shard of each of its tests.
type Share struct {
	Shard int            `json:"shard,omitempty"`
	Tests map[string]int `json:"tests,omitempty"`
}

// Of returns the shard that has a test, or 0 if the plan does not place it.
func (p Plan) Of(dir, test string) int { return cmp.Or(p[dir].Shard, p[dir].Tests[test]) }

// Builds reports whether a shard has any of a package.
func (p Plan) Builds(dir string, index int) bool {
	return p[dir].Shard == index || slices.Contains(slices.Collect(maps.Values(p[dir].Tests)), index)
}

// Splits reports whether several shards have tests of a package. A nil Plan splits none.
func (p Plan) Splits(dir string) bool {
	return len(slices.Compact(slices.Sorted(maps.Values(p[dir].Tests)))) > 1
}

// Keep returns those of a package's tests that a shard has.
func (p Plan) Keep(dir string, index int, tests []string) []string {
	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return p.Of(dir, test) != index })
}

// A piece is a package, or a part of one, that goes to one shard.
type piece struct {
	dir    string
	items  []Item
	weight int64
	whole  bool
}

// New keeps each package whole unless it would outweigh a shard, and gives the heaviest piece to the lightest shard.
// The order of the packages does not matter. The digest names the plan together with the settings.
func New(packages []Package, count int, settings string) (plan Plan, digest string) {
	var total int64
	for _, p := range packages {
		total += p.Fixed + p.load()
	}
	fair := (total + int64(count) - 1) / int64(count) // One shard's share, rounded up.

	var pieces []piece
	for _, p := range packages {
		pieces = append(pieces, p.split(fair, count)...)
	}
	slices.SortFunc(pieces, func(a, b piece) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.dir, b.dir), cmp.Compare(a.items[0].Name, b.items[0].Name))
	})

	var lines []string
	plan = Plan{}
	loads := make([]int64, min(count, len(pieces)))
	for _, p := range pieces {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += p.weight
		plan.place(p, lightest+1)
		for _, item := range p.items {
			lines = append(lines, fmt.Sprintf("%q %q %d", p.dir, item.Name, lightest+1))
		}
	}

	slices.Sort(lines)
	sum := sha256.Sum256(fmt.Appendln(nil, settings, lines))
	return plan, fmt.Sprintf("%x", sum[:16])
}

func (p Plan) place(part piece, index int) {
	if part.whole {
		p[part.dir] = Share{Shard: index}
		return
	}
	if p[part.dir].Tests == nil {
		p[part.dir] = Share{Tests: map[string]int{}}
	}
	for _, item := range part.items {
		for _, test := range item.Tests {
			p[part.dir].Tests[test] = index
		}
	}
}

func (p Package) load() (sum int64) {
	for _, item := range p.Items {
		sum += item.Weight
	}
	return sum
}

// split fills whole shards and leaves one small rest, which packs better than equal parts do.
func (p Package) split(fair int64, count int) []piece {
	items := slices.SortedFunc(slices.Values(p.Items), func(a, b Item) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Name, b.Name))
	})
	if len(items) == 0 {
		items = []Item{{}}
	}

	// A further piece must take more off the others than it costs by itself.
	worthSplitting := p.load() > p.Fixed
	var pieces []piece
	for _, item := range items {
		i := slices.IndexFunc(pieces, func(p piece) bool { return p.weight+item.Weight <= fair })
		mayAddPiece := len(pieces) < count && item.Weight != 0 && worthSplitting
		if i < 0 && len(pieces) > 0 && !mayAddPiece {
			lightest := slices.MinFunc(pieces, func(a, b piece) int { return cmp.Compare(a.weight, b.weight) })
			i = slices.IndexFunc(pieces, func(p piece) bool { return p.weight == lightest.weight })
		} else if i < 0 {
			i = len(pieces)
			pieces = append(pieces, piece{dir: p.Dir, weight: p.Fixed})
		}
		pieces[i].items = append(pieces[i].items, item)
		pieces[i].weight += item.Weight
	}
	pieces[0].whole = len(pieces) == 1
	return pieces
}
