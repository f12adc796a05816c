package gate_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
)

const reuseModule = "module m\n\ngo 1.22\n\nrequire dep v0.0.0\n\nreplace dep => ../dep\n"

// A desk is a project with a replaced module beside it.
type desk struct {
	*testing.T
	dir  string
	base load.Request
}

func newDesk(t *testing.T) desk {
	test := func(pkg, imports, failsIf string) string {
		return fmt.Sprintf("package %s\nimport \"testing\"\n%s\nfunc TestIt(t *testing.T) { if %s { t.Fail() } }\n", pkg, imports, failsIf)
	}
	d := desk{T: t, dir: t.TempDir(), base: request(t, nil, "")}
	for name, text := range (files{
		"root/go.mod": reuseModule, "dep/go.mod": "module dep\n\ngo 1.22\n",
		"root/imports/imports.go":      "package imports\nimport (\"dep\"; \"m/deep\")\nfunc N() int { return deep.N() * dep.N() }\n",
		"root/imports/imports_test.go": test("imports", "", "N() != 1"),
		"root/embeds/embeds_test.go":   test("embeds", "import _ \"embed\"\n//go:embed n.txt\nvar n string", `n != "1"`),
		"root/reads/reads_test.go":     test("reads", `import "os"`, `n, _ := os.ReadFile("testdata/n.txt"); string(n) != want`),
		"root/deep/deep.go":            "package deep\nfunc N() int { return 1 }\n",
		"dep/dep.go":                   "package dep\nfunc N() int { return 1 }\n",
		"root/embeds/n.txt":            "1",
		"root/reads/testdata/n.txt":    "1",
		"root/reads/helper_test.go":    "package reads\nconst want = \"1\"\n",
		"root/README.md":               "1",
		"root/untested/untested.go":    "package untested\nconst N = 1\n",
		"root/imports/other_plan9.go":  "package imports\nconst other = 1\n",
	}) {
		d.write(name, text)
	}
	return d
}

func (d desk) write(name, text string) {
	name = filepath.Join(d.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
		d.Fatal(err)
	}
}

func (d desk) request(words ...string) load.Request {
	r := d.base
	r.Settings = []flags.Setting{{Name: "C", Value: filepath.Join(d.dir, "root")}}
	for _, word := range words {
		r.Settings = append(r.Settings, flags.ParseWord(word, ""))
	}
	return r
}

func TestAnEditRunsOnlyThePackagesThatItReaches(t *testing.T) {
	const all = "deep embeds imports reads untested"
	earlier := run(t.Context(), t, newDesk(t).request()).Folder
	for _, c := range []struct{ file, text, flag, runs, because string }{
		{file: "root/README.md", text: "other"},
		{file: "root/go.mod", text: reuseModule + "\nexclude other v1.0.0 // A remark.\n"},
		{flag: "-failfast"},
		{file: "root/deep/deep.go", text: "package deep\nfunc N() int { return 2 }\n", runs: "deep imports", because: "deep/deep.go"},
		{file: "dep/more.go", text: "package dep\n", runs: "imports", because: "dep/more.go"},
		{file: "dep/go.mod", text: "module dep\n\ngo 1.21\n", runs: "imports", because: "module dep changed"},
		{file: "root/embeds/n.txt", text: "2", runs: "embeds imports reads", because: "embeds/n.txt changed"},
		{file: "root/reads/testdata/n.txt", text: "2", runs: "reads", because: "reads/testdata/n.txt"},
		{file: "root/imports/other_plan9.go", text: "package imports\n", runs: "imports", because: "other_plan9.go changed"},
		{file: "root/go.mod", text: reuseModule + "godebug (\n\tpanicnil=1\n)\n", runs: all, because: "godebug lines of go.mod changed"},
		{flag: "-short", runs: all, because: "other settings: --short"},
		{flag: "-exec=go", runs: all, because: "--exec"},
	} {
		d := newDesk(t) // It lies in another folder.
		if c.file != "" {
			d.write(c.file, c.text)
		}
		got, err := gate.Collect(t.Context(), d.request(strings.Fields("-collect-only -static -reuse="+earlier+" "+c.flag)...))
		if err != nil || got.Reuse == nil {
			t.Fatalf("%s%s: not admitted: %v", c.file, c.flag, err)
		}
		runs := slices.DeleteFunc(strings.Fields(all), got.Reuse.Carries)
		if strings.Join(runs, " ") != c.runs || len(runs) > 0 && !strings.Contains(got.Reuse.Outlook(runs[0]), c.because) {
			t.Errorf("%s%s: %q run, want %q because of %q", c.file, c.flag, runs, c.runs, c.because)
		}
	}
}
