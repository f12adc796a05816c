package buildtags

import (
	"slices"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

func TestSearch(t *testing.T) {
	const ci = ".github/workflows/ci.yml"
	// A tag is written as its name and line, and another setting with its variable.
	for _, c := range []struct{ name, text, want string }{
		{"Makefile", "t:\n\tgo test -tags a,b ./...", "a:2 b:2"},
		{"Makefile", "t:\r\n\t$(GO) test \\\r\n\t\t-tags=\"a b\" ./...\r\n", "a:3 b:3"},
		{"Makefile", "TAGS ?= a\nALL = $(TAGS) b $(ALL)\nt:\n\tgotestsum -- --tags '$(ALL)'", "a:1 b:2"},
		{"Makefile", "RUN = go test\nFLAGS := -v -tags a\nUNUSED = -tags b\nt:\n\t$(RUN) $(FLAGS)", "a:2"},
		{"Makefile", "# go test -tags a\nt:\n\t@# go test -tags b\n\tgo test # -tags c", ""},
		{"Makefile", "t:\n\tgo test && git fetch --tags origin\n\tansible-playbook --tags a\n\tgo install -tags b x.test/y@latest", ""},
		{"Makefile", "t:\n\tGOOS= GOEXPERIMENT=a,b go test", "GOEXPERIMENT=a:2 GOEXPERIMENT=b:2"},
		{"Makefile", "T = a ## the b tests\nt:\n\tgo test -run 'A|B' -tags $(T) | report --tags c", "a:1"},
		{"x.sh", "export GOFLAGS=-tags=a\ngo test -tags \"${T:-b}\"", "a:1 b:2"},
		{"x.sh", "for os in js plan9; do\n GOOS=$os go vet\ndone", "GOOS=js:1 GOOS=plan9:1"},
		{"hack/test", "#!/bin/sh\ngo test -tags a", "a:2"},
		{"notes", "go test -tags a", ""},
		{"Dockerfile", "ENV GOARCH arm\nCMD [\"go\", \"test\", \"-tags\", \"a\", \"./b\"]", "GOARCH=arm:1 a:2"},
		{"Taskfile.yml", "vars:\n  T: a\ncmds:\n  - go test -tags {{.T}}", "a:2"},
		{ci, "tags: [a, b]\nother: [c]\nrun: go test -tags ${{ matrix.tags }}", "a:1 b:1"},
		{ci, "os:\n  - js\nenv:\n  GOOS: ${{ matrix.os }}", "GOOS=js:2"},
		{ci, "include:\n  - {t: a, u: b}\nrun: >\n  go test\n  -tags=${{ matrix.t }}", "a:2"},
		{ci, "flags:\n  - \"-tags a\"\nrun: make test", "a:2"},
		{"README.md", "Run `go test -tags a`.\n<!--\ngo test -tags b\n-->\nGOOS=js is not supported.", "a:1"},
		{"CHANGELOG.md", "go test -tags a", ""},
		{"testdata/Makefile", "t:\n\tgo test -tags a", ""},
	} {
		var got []string
		for s, place := range Search([]string{c.name}, func(string) []byte { return []byte(c.text) }) {
			got = append(got, strings.TrimPrefix(s.Name+"="+s.Value, inventory.TagsSetting+"=")+strings.TrimPrefix(place, c.name))
		}
		if slices.Sort(got); strings.Join(got, " ") != c.want {
			t.Errorf("%s with %q: got %q, want %q", c.name, c.text, got, c.want)
		}
	}
}

func FuzzSearchCitesTheFile(f *testing.F) {
	f.Add("A = $(B) a\nB = $(A) $(A)\nt:\n\tGOOS=js go test \\\n -tags \"$(B)\"")
	f.Add("tags: [a, b]\nrun: >\n  go test -tags ${{ matrix.tags }} {{.T}} ${T:-b}\n<!-- `x` -->")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"Makefile", "x.sh", "Dockerfile", ".github/workflows/ci.yml", "README.md"} {
			for _, place := range Search([]string{name}, func(string) []byte { return []byte(text) }) {
				if !strings.HasPrefix(place, name+":") {
					t.Errorf("a search of %s cites %q", name, place)
				}
			}
		}
	})
}
