package shard

import "testing"

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text string
		env  map[string]string
		want Spec // The zero value stands for an error.
	}{
		{text: "2/3", want: Spec{2, 3}},
		{text: "4/3"}, {text: "0/3"}, {text: "3"}, {text: ""}, {text: "1/2/3"}, {text: "1/10001"}, {text: "auto"},
		{"auto", map[string]string{"CI_NODE_TOTAL": "1"}, Spec{1, 1}},
		{"auto", map[string]string{"CI_NODE_TOTAL": "3"}, Spec{}},
		{"auto", map[string]string{"CI_NODE_INDEX": "0", "CI_NODE_TOTAL": "3"}, Spec{}},
		{"auto", map[string]string{"CIRCLE_NODE_INDEX": "3", "CIRCLE_NODE_TOTAL": "3"}, Spec{}},
	} {
		got, err := Parse(c.text, func(name string) string { return c.env[name] })
		if got != c.want || (err == nil) != c.want.Valid() {
			t.Errorf("%q with %v: got %v, %v; want %v", c.text, c.env, got, err, c.want)
		}
	}
}
