package inventory

import (
	"slices"
	"strings"
)

// With returns a review that holds the changes of both, each once. Either may be nil: a part of a merge need not have had a base.
func (r *Review) With(other *Review) *Review {
	if r == nil {
		return other
	} else if other == nil {
		return r
	}
	names := func(a, b string) string {
		return strings.Join(union(strings.Split(a, ", "), strings.Split(b, ", ")), ", ")
	}
	return &Review{
		Base: names(r.Base, other.Base), Commit: names(r.Commit, other.Commit),
		Added: union(r.Added, other.Added), Removed: union(r.Removed, other.Removed), Renamed: union(r.Renamed, other.Renamed),
		Weakened: union(r.Weakened, other.Weakened), Expectations: union(r.Expectations, other.Expectations),
		Edited:   union(r.Edited, other.Edited),
		Loosened: union(r.Loosened, other.Loosened), Dropped: union(r.Dropped, other.Dropped), Reasons: union(r.Reasons, other.Reasons),
		NotJudged:  union(r.NotJudged, other.NotJudged),
		Statements: union(r.Statements, other.Statements),
	}
}

// union is a, and then what only b holds.
func union[T comparable](a, b []T) []T {
	known := map[T]bool{}
	for _, item := range a {
		known[item] = true
	}
	return slices.Concat(a, slices.DeleteFunc(slices.Clone(b), func(item T) bool { return known[item] }))
}
