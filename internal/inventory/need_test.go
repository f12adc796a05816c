package inventory

import (
	"testing"

	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

func TestFindNeeds(t *testing.T) {
	sources := SettingSources{
		{TagsSetting, "db"}: "Makefile:2", {TagsSetting, "ignore"}: "Makefile:2",
		{ExperimentSetting, "next"}: "Makefile:3", {ExperimentSetting, "noold"}: "Makefile:3",
		{SystemSetting, "plan9"}: "Makefile:4",
	}
	intent := Intent{
		Sources:    func() SettingSources { return sources },
		Constraint: func(file string) string { return map[string]string{"bsd.go": "netbsd || openbsd"}[file] },
		ToolTags:   func(manifest.Profile, string, string) []string { return []string{"goexperiment.old"} },
		Platform:   "linux/amd64", Toolchain: 26,
	}
	for _, c := range []struct{ file, constraint, want string }{
		{"a_test.go", "freebsd", "freebsd/amd64"},
		{"a_test.go", "freebsd && arm", "freebsd/arm"},
		{"a_test.go", "db || freebsd", "-tags db (Makefile:2)"},
		{"a_test.go", "db && windows", "-tags db and windows/amd64 (Makefile:2)"},
		{"a_test.go", "goexperiment.next", "GOEXPERIMENT=next (Makefile:3)"},
		{"a_test.go", "!goexperiment.old", "GOEXPERIMENT=noold (Makefile:3)"},
		{"a_plan9_test.go", "", "plan9/amd64 (Makefile:4)"},
		{"a_aix_test.go", "", "aix/ppc64"},
		{"a_netbsd_test.go", "", "netbsd/amd64"},
		{"a_js_test.go", "js", "js/wasm"},
		{"a_js_test.go", "", "lost"},
		{"a_js_test.go", "db", "lost"},
		{"a_js_test.go", "!windows", "lost"},
		{"a_test.go", "db && slow", "lost"},
		{"a_test.go", "js && amd64", "lost"},
		{"a_test.go", "linxu", "lost"},
		{"a_test.go", "ignore", "lost"},
		{"a_test.go", "!go1.10", "lost"},
	} {
		f := &File{Path: c.file, Constraint: c.constraint, Tests: []*Test{{}}}
		p := &Package{Module: &tree.Module{Go: "1.26"}, Files: []*File{f}, GoFiles: []string{c.file, "bsd.go", "poll_aix.go"}}
		(&Suite{Packages: []*Package{p}}).FindNeeds(intent)
		got := "lost"
		if f.Need != nil {
			got = f.Need.String()
		}
		if got != c.want {
			t.Errorf("%s with %q: got %s, want %s", c.file, c.constraint, got, c.want)
		}
	}
}
