package gotool

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/canonrun/canonrun/internal/gotool/flags"
)

// module's first package is a, which imports b.
const module = `
-- go.mod --
module m
go 1.24
-- a/a.go --
package a
import _ "m/b"
-- a/a_test.go --
package a
import _ "embed"
//go:embed inner.txt
var inner string
-- a/x_test.go --
package a_test
import _ "embed"
//go:embed outer.txt
var outer string
-- a/inner.txt --
-- a/outer.txt --
-- b/b.go --
package b
import "embed"
//go:embed web
var web embed.FS
-- b/web/page --
-- c/c.go --
package c
`

const vendored = `
-- go.mod --
module m
go 1.24
require example.com/v v1.0.0
-- m.go --
package m
import _ "example.com/v"
-- vendor/modules.txt --
# example.com/v v1.0.0
## explicit; go 1.21
example.com/v
-- vendor/example.com/v/v.go --
package v
`

const workspace = `
-- go.work --
go 1.24
use ./a
use ./b
-- a/go.mod --
module example.com/a
go 1.24
-- a/a.go --
package a
import _ "example.com/b"
-- b/go.mod --
module example.com/b
go 1.21
-- b/b.go --
package b
`

// replaced has its root in m.
const replaced = `
-- m/go.mod --
module m
go 1.24
require example.com/r v0.0.0
replace example.com/r => ../r
-- m/m.go --
package m
import _ "example.com/r"
-- r/go.mod --
module example.com/r
-- r/r.go --
package r
`

const command = `
-- go.mod --
module m
go 1.24
-- main.go --
package main
`

// An edit is an archive of the files to write.
type edit struct {
	name, files string
	changesKey  bool
}

func TestKeysFollowWhatGoBuilds(t *testing.T) {
	for name, c := range map[string]struct {
		files, root string
		edits       []edit
	}{
		"module": {module, ".", []edit{
			{"what is not built in", "-- c/c.go --\npackage c // x\n-- b/b_test.go --\npackage b\n-- a/testdata/x --\n", false},
			{"a comment in go.mod", "-- go.mod --\nmodule m // x\ngo 1.24\n", false},
			{"a new file in an import", "-- b/new.go --\npackage b\n", true},
			{"a new file that a pattern embeds", "-- b/web/new --\n", true},
			{"a file that a test embeds", "-- a/inner.txt --\nx\n", true},
			{"a file that an external test embeds", "-- a/outer.txt --\nx\n", true},
			{"a file that only vet reads", "-- a/off.go --\n//go:build off\n\npackage a\n", true},
			{"godebug", "-- go.mod --\nmodule m\ngo 1.24\ngodebug (\npanicnil=1\n)\n", true},
		}},
		"root below its go.mod": {module, "a", []edit{
			{"an import above the root", "-- b/web/page --\nx\n", true},
			{"godebug", "-- go.mod --\nmodule m\ngo 1.24\ngodebug panicnil=1\n", true},
		}},
		"vendor": {vendored, ".", []edit{
			{"a vendored file", "-- vendor/example.com/v/v.go --\npackage v // x\n", true},
			{"its go line", "-- vendor/modules.txt --\n# example.com/v v1.0.0\n## explicit; go 1.22\nexample.com/v\n", true},
		}},
		"workspace": {workspace, ".", []edit{
			{"a member's file", "-- b/b.go --\npackage b // x\n", true},
			{"a member's go line", "-- b/go.mod --\nmodule example.com/b\ngo 1.22\n", true},
			{"godebug", "-- go.work --\ngo 1.24\ngodebug panicnil=1\nuse ./a\nuse ./b\n", true},
		}},
		"replace": {replaced, "m", []edit{{"a file outside the root", "-- r/r.go --\npackage r // x\n", true}}},
		"command": {command, ".", []edit{
			{"a new default.pgo", "-- default.pgo --\n", true},
			{"another default.pgo", "-- default.pgo --\nx\n", true},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, c.files)
			p.root = filepath.Join(p.dir, c.root)
			before := p.keys()
			for _, e := range c.edits {
				p.write(e.files)
				after := p.keys()
				if after.cache == "" || after.unseen != "" {
					t.Fatalf("%s: no keys: %+v", e.name, after)
				}
				if (after.content != before.content) != e.changesKey || (after.cache != before.cache) != e.changesKey {
					t.Errorf("%s: from %+v to %+v, want a change: %t", e.name, before, after, e.changesKey)
				}
				before = after
			}
		})
	}
}

func TestOnlyTheCacheKeyKnowsThePath(t *testing.T) {
	t.Parallel()
	here := newProject(t, module).load().Packages[0]
	there := newProject(t, module).load().Packages[0]
	if a, b := keysOf(t, here), keysOf(t, there); a.content != b.content || a.cache == b.cache {
		t.Errorf("%+v and %+v", a, b)
	}

	here.Unit.Flags.BuildFlags = []string{"-trimpath=true"}
	there.Unit.Flags = here.Unit.Flags
	if a, b := keysOf(t, here), keysOf(t, there); a != b {
		t.Errorf("under -trimpath: %+v and %+v", a, b)
	}
}

func TestCacheKeyFollowsTheSettings(t *testing.T) {
	t.Parallel()
	p := newProject(t, command)
	pkg := p.load().Packages[0]
	seen := []string{"", keysOf(t, pkg).cache}
	expectNew := func(what string) {
		t.Helper()
		key := keysOf(t, pkg).cache
		if slices.Contains(seen, key) {
			t.Errorf("%s: the key %q is not new", what, key)
		}
		seen = append(seen, key)
	}

	pkg.Unit.Flags = flags.Values{Cover: true}
	expectNew("-cover")
	for _, flag := range []string{"-ldflags=-X=m.v=1", "-gcflags=-N", "-pgo=" + filepath.Join(p.dir, "cpu.pprof")} {
		pkg.Unit.Flags = flags.Values{BuildFlags: []string{flag}}
		expectNew(flag)
	}
	p.write("-- cpu.pprof --\nx\n")
	expectNew("the content of the profile")
	pkg.Unit.Environ = append(pkg.Unit.Environ, "CGO_CFLAGS=-DX")
	expectNew("CGO_CFLAGS")

	for _, flag := range []string{"-overlay=o.json", "-toolexec=x", "-modfile=x.mod", "-buildvcs=true", "-ldflags=-extld=x"} {
		pkg.Unit.Flags = flags.Values{BuildFlags: []string{flag}}
		if key := keysOf(t, pkg).cache; key != "" {
			t.Errorf("%s: a binary would be kept", flag)
		}
	}
}

func TestCacheKeySeesAnEditUnderAVersion(t *testing.T) {
	p := newProject(t, "")
	unit := &Unit{Root: p.root, Env: Env{"GOROOT": filepath.Join(p.dir, "go"), "GOMODCACHE": filepath.Join(p.dir, "mod")}}
	unit.installed = unit.recallInstalled()
	for dir, module := range map[string]*packages.Module{"go/src/x": nil, "mod/x@v1": {Dir: filepath.Join(p.dir, "mod/x@v1")}} {
		pkg := &packages.Package{Dir: filepath.Join(p.dir, dir), GoFiles: []string{filepath.Join(p.dir, dir, "x.go")}, Module: module}
		p.write("-- " + dir + "/x.go --\nold\n")
		before := unit.localDigest(pkg, false)
		p.write("-- " + dir + "/x.go --\nnew\n")
		if unit.localDigest(pkg, false) == before {
			t.Errorf("an edit in %s is not seen", dir)
		}
	}
}

func TestABrokenImportLeavesNoKey(t *testing.T) {
	t.Parallel()
	p := newProject(t, module)
	must(t, os.RemoveAll(filepath.Join(p.dir, "b/web")))
	if got := p.keys(); got.cache != "" || got.unseen != "m/b does not load" {
		t.Errorf("got %+v", got)
	}
}

func TestWhichFilesReadOthers(t *testing.T) {
	p := newProject(t, "")
	for _, c := range []struct {
		name, text string
		want       bool
	}{
		{"a.go", "package a\nimport \"C\"", true},
		{"a.go", "package a\nimport (\"os\"; `C`)", true},
		{"a.go", "package a\nvar grades = []string{\n\"C\" +\n\"C\"}", false},
		{"a.s", "#include \"textflag.h\"\n#include \"own.h\"", false},
		{"a.s", "#include \"../other.h\"", true},
		{"a.swig", "", true},
	} {
		p.write("-- own.h --\n-- " + c.name + " --\n" + c.text)
		pkg := &packages.Package{Dir: p.dir, OtherFiles: []string{filepath.Join(p.dir, c.name), filepath.Join(p.dir, "own.h")}}
		if got := readsUnlistedFiles(pkg); got != c.want {
			t.Errorf("%s with %q: got %t", c.name, c.text, got)
		}
	}
}

func TestWhichLinkerFlagsNameLibraries(t *testing.T) {
	for flag, want := range map[string]bool{"-O2": false, "-lm": false, "CoreFoundation": false, "-lssl": true, "-L/x": true, "x.a": true} {
		if got := namesLibraries([]string{"-g", flag}); got != want {
			t.Errorf("%s: got %t", flag, got)
		}
	}
}
