// Package shard splits a suite so that every machine comes to the same plan by itself.
package shard

import (
	"cmp"
	"crypto/sha256"
	"fmt"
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
	Weight int64
}

// A Key names an item. The one with no name stands for a package that has no items.
type Key struct{ Dir, Name string }

// A Plan gives every item one shard, counted from 1.
type Plan map[Key]int

// A piece goes to one shard.
type piece struct {
	dir    string
	names  []string
	weight int64
}

// New keeps each package whole unless it would outweigh a shard, and gives the
// heaviest piece to the lightest shard. The order of the packages does not matter.
func New(packages []Package, count int) Plan {
	var total int64
	for _, p := range packages {
		total += p.Fixed + p.load()
	}
	var pieces []piece
	for _, p := range packages {
		pieces = append(pieces, p.split((total+int64(count)-1)/int64(count), count)...)
	}
	slices.SortFunc(pieces, func(a, b piece) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.dir, b.dir), cmp.Compare(a.names[0], b.names[0]))
	})
	plan, loads := Plan{}, make([]int64, min(count, len(pieces)))
	for _, p := range pieces {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += p.weight
		for _, name := range p.names {
			plan[Key{p.dir, name}] = lightest + 1
		}
	}
	return plan
}

func (p Package) load() (sum int64) {
	for _, item := range p.Items {
		sum += item.Weight
	}
	return sum
}

// split fills whole shards and leaves one small rest, which packs better than equal parts do.
func (p Package) split(fair int64, count int) []piece {
	items := slices.SortedFunc(slices.Values(p.Items), func(a, b Item) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Name, b.Name)) })
	if len(items) == 0 {
		items = []Item{{}}
	}
	var pieces []piece
	for _, item := range items {
		i := slices.IndexFunc(pieces, func(p piece) bool { return p.weight+item.Weight <= fair })
		// A further piece must take more off the others than it costs by itself.
		if i < 0 && len(pieces) > 0 && (len(pieces) == count || item.Weight == 0 || p.load() <= p.Fixed) {
			lightest := slices.MinFunc(pieces, func(a, b piece) int { return cmp.Compare(a.weight, b.weight) })
			i = slices.IndexFunc(pieces, func(p piece) bool { return p.weight == lightest.weight })
		} else if i < 0 {
			i, pieces = len(pieces), append(pieces, piece{dir: p.Dir, weight: p.Fixed})
		}
		pieces[i].names, pieces[i].weight = append(pieces[i].names, item.Name), pieces[i].weight+item.Weight
	}
	return pieces
}

// Digest names the plan together with the settings that it was made under.
func (p Plan) Digest(settings string) string {
	lines := make([]string, 0, len(p))
	for key, index := range p {
		lines = append(lines, fmt.Sprintf("%q %q %d", key.Dir, key.Name, index))
	}
	slices.Sort(lines)
	hash := sha256.New()
	fmt.Fprintln(hash, settings, lines)
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}
