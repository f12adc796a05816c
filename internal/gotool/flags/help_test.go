package flags_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/gotool/flags"
)

func TestTheTableKnowsEveryFlagOfGo(t *testing.T) {
	for _, page := range []string{"test", "testflag", "build"} {
		out, err := exec.CommandContext(t.Context(), "go", "help", page).Output()
		listed := regexp.MustCompile(`(?m)^\t-(\w+)( \S.*)?\r?$`).FindAllStringSubmatch(string(out), -1)
		if err != nil || len(listed) < 5 {
			t.Fatalf("go help %s lists %d flags: %v", page, len(listed), err)
		}
		for _, m := range listed {
			if f, known := flags.Find(m[1]); m[1] != "args" && (!known || (f.Arg == "") != (m[2] == "")) {
				t.Errorf("go help %s has -%s%s; the table has %q with the value %q", page, m[1], m[2], f.Name, f.Arg)
			}
		}
	}
}

func TestNoKeptBinaryServesAnotherBuild(t *testing.T) {
	for _, f := range flags.Table() {
		if (f.To == flags.Go || f.To == flags.GoTest) && !f.Keys && f.Name != "p" && f.Name != "modcacherw" &&
			!read(t, "-"+f.Name+"=true").Relinks() {
			t.Errorf("-%s is in no key, and does not relink", f.Name)
		}
	}
}

func TestFlagsThatAreRefusedOrBad(t *testing.T) {
	for line, want := range map[string]string{
		"-c": "go test -c", "-o=a": "--out", "-n": "--static", "-list=.": "--collect-only",
		"-trimpath=maybe": "true or false", "-mod=x": "vendor", "-memprofilerate=x": "number", "-exec='a": "quote",
	} {
		if _, err := flags.Read(settings(line)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestAProfileCannotMakeAReplacedBuildComplete(t *testing.T) {
	for _, line := range []string{"-exec=x", "-overlay=x", "-toolexec=x", "-modfile=x"} {
		v := read(t, line)
		repeated := v.ToRerun([]flags.Setting{{Name: "timeout", Value: v.Timeout}}, nil)
		if !v.Weakens(v) || !slices.Equal(repeated, []string{line}) {
			t.Errorf("%s: weakens %t, repeated %q", line, v.Weakens(v), repeated)
		}
	}
}

func TestPathsAreReadAsGoReadsThem(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct{ line, name, want string }{
		{"-overlay=o.json", "overlay", filepath.Join(dir, "o.json")},
		{"-pgo=off", "pgo", "off"},
		{"-cpuprofile=cpu", "cpuprofile", filepath.Join(dir, "cpu")},
		{"-trace=t -outputdir=out", "trace", filepath.Join(dir, "out", "t")},
		{"-coverprofile=c -outputdir=out", "coverprofile", filepath.Join(dir, "out", "c")},
		{"-coverprofile=c", "coverprofile", "c"},
	} {
		v, err := flags.Read(flags.From(dir, settings(c.line)...)...)
		v.PlaceOutputs(dir)
		if got := v.Get(c.name); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.line, got, err, c.want)
		}
	}
}
