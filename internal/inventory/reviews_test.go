package inventory

import (
	"reflect"
	"testing"
)

func TestReviewsJoin(t *testing.T) {
	a := Remark{Test: "m.TestA"}
	b := Remark{Test: "m.TestB"}
	of := func(base string, remarks ...Remark) *Review {
		return &Review{
			Base: base, Commit: "c", Added: remarks, Removed: remarks, Renamed: remarks, Weakened: remarks, Expectations: remarks,
			Loosened: remarks, Reasons: []Reason{{What: "TestA"}},
		}
	}
	for name, c := range map[string]struct{ first, second, want *Review }{
		"no base":         {nil, nil, nil},
		"only the first":  {of("main", a), nil, of("main", a)},
		"only the second": {nil, of("main", a), of("main", a)},
		"shards":          {of("main", a, a), of("main", a, a), of("main", a, a)},
		"other packages":  {of("main", a), of("main", b, a), of("main", a, b)},
		"other bases":     {of("main, v1", a), of("v1, v2", a), of("main, v1, v2", a)},
	} {
		if got := c.first.With(c.second); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
