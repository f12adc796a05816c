package discover

import (
	"slices"
	"strings"
	"testing"
)

// directiveCases maps a comment to "NAME=ARGUMENT", to "problem", or to "" if it is prose.
func directiveCases() map[string]string {
	return map[string]string{
		"//canonrun:covers A-1,  A-2 ":   "covers=A-1, A-2",
		"//canonrun:level: unit":         "level=unit",
		"//canonrun:scope\tone row":      "scope=one row",
		"//canonrun:covers":              "problem",
		"//canonrun:simulated ,":         "problem",
		"//canonrun:cover A-1":           "problem",
		"//canonrun:Covers A-1":          "problem",
		"//canonrun:owner ops":           "problem",
		"// canonrun:covers A-1":         "problem",
		"// canonrun:simulate clock":     "problem",
		"//canonrun: covers A-1":         "problem",
		"//canonrun covers A-1":          "problem",
		"//cannonrun:covers A-1":         "problem",
		"//Canonrun:cover A-1":           "problem",
		"/* canonrun:covers A-1 */":      "problem",
		"// canonrun covers this.":       "",
		"// canonrun: reads this file.":  "",
		"// canonical: real paths only.": "",
		"//go:build linux":               "",
		"//":                             "",
	}
}

func TestReadDirective(t *testing.T) {
	for comment, want := range directiveCases() {
		d, problem := readDirective(comment)
		got := strings.TrimSuffix(d.name+"="+d.argument, "=")
		if problem != "" {
			got += "problem"
		}
		if got != want {
			t.Errorf("%q: got %q (%s), want %q", comment, got, problem, want)
		}
	}
}

func FuzzReadDirective(f *testing.F) {
	for comment := range directiveCases() {
		f.Add(comment[2:])
	}
	f.Fuzz(func(t *testing.T, text string) {
		text, _, _ = strings.Cut(text, "\n")
		d, problem := readDirective("//" + text)
		if d.name == "" && problem == "" && strings.HasPrefix(text, "canonrun:") {
			t.Errorf("//%s is passed over in silence", text)
		}
		if d.name != "" {
			if !slices.Contains(directiveNames, d.name) || d.argument == "" || problem != "" {
				t.Errorf("//%s gives %+v and %q", text, d, problem)
			}
			new(directives).add(d)
		}
	})
}
