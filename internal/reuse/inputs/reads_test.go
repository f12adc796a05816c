package inputs

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A world is a root with the package a, beside a folder outside it and a temporary one.
type world struct {
	*testing.T
	base    string
	environ []string
	// earlier is what the run before read.
	earlier Set
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, base: t.TempDir()}
	w.environ = []string{"TMPDIR=" + w.path("tmp"), "MODE=private-value", "CONFIG=" + w.path("out/config"), "PATH=" + w.path("bin")}
	for _, name := range []string{"root/a/in.txt", "root/data/one", "out/config", "tmp/old1234567/f", "cache/f"} {
		w.change(name + "=good")
	}
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.base, name) }

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// change takes $NAME=value, file=content, or a file to remove.
func (w *world) change(edit string) {
	switch name, content, writes := strings.Cut(edit, "="); {
	case edit == "":
	case edit[0] == '$':
		w.environ = append(w.environ, edit[1:])
	case writes:
		w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o777))
		w.must(os.WriteFile(w.path(name), []byte(content), 0o666))
	default:
		w.must(os.RemoveAll(w.path(name)))
	}
}

// record returns the Set as it is read back from JSON. In the log, @ is the world's folder.
func (w *world) record(log, during string, closure ...Source) (set Set) {
	w.change("log=" + strings.ReplaceAll(log, "@", w.base))
	r := NewRecorder(w.path("root"), w.environ, w.path("cache"))
	r.began = time.Now()
	r.Foresee(w.earlier, w.environ)
	if during != "" {
		time.Sleep(clockTick)
		w.change(during)
	}
	run := Run{Folder: w.path("root/a"), Environ: w.environ, Logs: []Log{{File: w.path("log")}}, Closure: closure}
	data, err := json.Marshal(r.Record(run))
	w.must(err)
	if strings.Contains(string(data), "private-value") || strings.Contains(string(data), "out/config") {
		w.Errorf("a variable's value is in %s", data)
	}
	w.must(json.Unmarshal(data, &set))
	return set
}

func (w *world) expect(set Set, want string) {
	w.Helper()
	if got := strings.ReplaceAll(NewChecker(w.path("root")).Changed(set, w.environ), w.base, "@"); got != want {
		w.Errorf("got %q, want %q", got, want)
	}
}

const header = "# test log\n"

func TestLoggedReads(t *testing.T) {
	for name, c := range map[string]struct{ log, during, after, want string }{
		"file":              {"open in.txt", "", "root/a/in.txt=evil", "a/in.txt changed"},
		"same content":      {"open in.txt", "", "root/a/in.txt=good", ""},
		"other file":        {"open in.txt", "", "root/a/more=x", ""},
		"removed":           {"stat in.txt", "", "root/a/in.txt", "a/in.txt is gone"},
		"size":              {"stat in.txt", "", "root/a/in.txt=longer", "a/in.txt changed"},
		"absence":           {"stat no/such", "", "root/a/no/such=x", "a/no/such is new"},
		"listing":           {"open ../data", "", "root/data/two=x", "the folder data changed"},
		"own evidence":      {"open ..", "", "root/.canonrun/x=x", ""},
		"unlisted folder":   {"stat ../data", "root/data/two=x", "", ""},
		"chdir":             {"chdir @/root/data\nopen one", "", "root/data/one=evil", "data/one changed"},
		"outside":           {"getenv CONFIG\nopen @/out/config", "", "out/config=evil", "${CONFIG} changed"},
		"above":             {"stat ../../go.work", "", "go.work=x", "../go.work is new"},
		"scratch":           {"open @/tmp/T1234567/f\nopen @/tmp", "tmp/T1234567/f=x", "tmp/T1234567", ""},
		"older temp file":   {"open @/tmp/old1234567/f", "", "tmp/old1234567/f=evil", "@/tmp/old1234567/f changed"},
		"absent temp file":  {"stat @/tmp/flag", "", "tmp/flag=x", "@/tmp/flag is new"},
		"written meanwhile": {"open in.txt", "root/a/in.txt=evil", "", "it reads a/in.txt, which changed during the run"},
		"removed meanwhile": {"open in.txt", "root/a/in.txt", "", "it reads a/in.txt, which changed during the run"},
		"made meanwhile":    {"stat made", "root/a/made/f=x", "", "it reads a/made, which changed during the run"},
		"variable":          {"getenv MODE", "", "$MODE=other", "the variable MODE changed"},
		"set but empty":     {"getenv UNSET", "", "$UNSET=", "the variable UNSET changed"},
		"other variable":    {"getenv MODE", "", "$CI_JOB_ID=7", ""},
		"the run's id":      {"getenv CANONRUN_RUN_ID", "", "$CANONRUN_RUN_ID=7", ""},
		"the runtime's":     {"getenv MODE", "", "$TZ=Asia/Tokyo", "the variable TZ changed"},
		"garbled":           {"pen in.txt", "", "", errNoLog.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			set := w.record(header+c.log+"\n", c.during)
			w.change(c.after)
			w.expect(set, c.want)
		})
	}
}

func TestFileWrittenAgainHoldsOnceItIsForeseen(t *testing.T) {
	const log, changed = header + "open @/out/notes\n", "it reads @/out/notes, which changed during the run"
	w := newWorld(t)
	w.earlier = w.record(log, "out/notes=same")
	w.expect(w.earlier, changed)
	w.expect(w.record(log, "out/notes=same"), "")
	w.expect(w.record(log, "out/notes=other"), changed)
}

func TestOnlyWhatCanStartIsAProgram(t *testing.T) {
	const started = "it opens or starts the program a/tool"
	for content, want := range map[string]string{"127.0.0.1 localhost": "", "#!/bin/sh": started, "\x7fELF\x02\x01\x01\x00": started} {
		w := newWorld(t)
		w.change("root/a/tool=" + content)
		w.must(os.Chmod(w.path("root/a/tool"), 0o755))
		w.expect(w.record(header+"open tool\n", ""), want)
	}
}

func TestEmptyLogNeverHolds(t *testing.T) {
	w := newWorld(t)
	w.expect(w.record("", ""), errNoLog.Error())
	w.expect(Set{}, "what it read was not recorded")
}

func TestSetHoldsInAnotherFolder(t *testing.T) {
	w := newWorld(t)
	w.change("$PWD=" + w.path("root/a"))
	set := w.record(header+"getenv PWD\nopen @/root/a/in.txt\n", "")
	w.must(os.Rename(w.path("root"), w.path("moved")))
	if why := NewChecker(w.path("moved")).Changed(set, []string{"PWD=" + w.path("moved/a")}); why != "" {
		t.Error(why)
	}
}

func TestUnloggedReads(t *testing.T) {
	const (
		mode, fixture = "the variable MODE changed", "a/in.txt changed"
		early         = " outside the tests, where reads are not logged"
	)
	for name, c := range map[string]struct{ test, module, after, want string }{
		"initialiser":    {`var v = os.Getenv("MODE")`, "", "$MODE=x", mode},
		"named only":     {`var v = os.Getenv("MODE")`, "", "$OTHER=x", ""},
		"constant":       {`var v = os.Getenv(lib.Pre + "DE")`, `const Pre = "MO"`, "$MODE=x", mode},
		"shadowed":       {`const n = "A"; func init() { n := f(); os.Getenv(n) }`, "", "$MODE=x", mode},
		"module's init":  {"", `func init() { f() }; func f() { os.Getenv("MODE") }`, "$MODE=x", mode},
		"forwarded":      {`var v = lib.Env("MODE")`, `func Env(n string) { os.Getenv(n) }`, "$MODE=x", mode},
		"forwarded only": {`var v = lib.Env("MODE")`, `func Env(n string) { os.Getenv(n) }`, "$OTHER=x", ""},
		"altered":        {`var v = lib.Env("DE")`, `func Env(n string) { n = "MO" + n; os.Getenv(n) }`, "$MODE=x", mode},
		"method": {
			`var v = lib.T{}.Getenv("MODE")`, `type T struct{}; func (T) Getenv(n string) { os.Getenv(n) }`, "$MODE=x", mode,
		},
		"environ": {
			`func TestA() { os.Environ() }`, "", "$CI_JOB_ID=1", "the variable CI_JOB_ID is new, and m/a.TestA may read any",
		},
		"module's environ": {`func TestA() { lib.F() }`, `func F() { os.Environ() }`, "$MODE=x", mode},
		"another job":      {`func TestA() { lib.F() }`, `func F() { os.Environ() }`, "$CI_JOB_ID=1", ""},
		"for a child":      {`func TestA() { cmd.Env = append(os.Environ(), "A=1") }`, "", "$MODE=x", ""},
		"after m.Run": {
			`func TestMain(m M) { m.Run(); os.ReadFile(filepath.Join(".", "in.txt")) }`, "", "root/a/in.txt=evil", fixture,
		},
		"computed":       {`var v = lib.F(x)`, `func F(n string) { os.Open(n) }`, "", "x/go-lib.F may call os.Open" + early},
		"chdir":          {`func TestMain(m M) { os.Chdir("..") }`, "", "", "m/a.TestMain may call os.Chdir" + early},
		"template":       {`var v = f().ParseFiles(x)`, "", "", "it may call ParseFiles outside its tests, where reads are not logged"},
		"never logged":   {`var v = f(func() { os.Readlink(x) })`, "", "", "m/a.init may call os.Readlink, which hides what is read"},
		"logged":         {`func TestA() { os.Open(x) }`, "", "", ""},
		"held":           {`var read = os.ReadFile; var f = func() { os.Open(x) }`, "", "", ""},
		"stored":         {"", `var m M; func init() { m["a"] = f }; func f() { os.Open(x) }`, "", ""},
		"stored, called": {`var v = lib.F()`, `var F G; func init() { F = func() { os.Open("in.txt") } }`, "root/a/in.txt=evil", fixture},
		"called back":    {`type T int; func (T) String() { os.Open("in.txt") }; var v = print(T(1))`, "", "root/a/in.txt=evil", fixture},
		"search":         {`var v = exec.LookPath("tool")`, "", "bin/tool=x", "${PATH}/tool is new"},
		"system call":    {`func TestA() { syscall.Open(x) }`, "", "", "m/a.TestA may call syscall.Open, which hides what is read"},
		"cgo":            {"", `import "C"`, "", "x/go-lib uses cgo, whose reads are not logged"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.change(`a_test.go=package a; import ("os"; "os/exec"; "path/filepath"; "syscall"; "x/go-lib"); ` + c.test)
			w.change(`lib.go=package lib; import "os"; ` + c.module)
			closure := []Source{
				{Path: "m/a", Files: []string{w.path("a_test.go")}},
				{Path: "x/go-lib", Files: []string{w.path("lib.go")}, Fixed: true},
			}
			scanned := w.record(header, "", closure...)
			w.change("lib.go") // The second time, only the kept summary can tell.
			kept := w.record(header, "", closure...)
			w.change(c.after)
			w.expect(scanned, c.want)
			w.expect(kept, c.want)
		})
	}
}

func TestAHarmlessCallExcusesNoOther(t *testing.T) {
	const hides = ", which hides what is read"
	for _, c := range []struct{ module, body, want string }{
		{"k8s.io/klog/v2", "os.Symlink(x, y)", ""},
		{"k8s.io/klog/v2", "os.Symlink(x, y); os.Link(x, y)", "k8s.io/klog/v2.create may call os.Link" + hides},
		{"x/klog", "os.Symlink(x, y)", "x/klog.create may call os.Symlink" + hides},
	} {
		w := newWorld(t)
		w.change(`lib.go=package klog; import "os"; func init() { create() }; func create() { ` + c.body + ` }`)
		w.expect(w.record(header+"open @/tmp/new7654321/f\n", "", Source{Path: c.module, Files: []string{w.path("lib.go")}, Fixed: true}), c.want)
	}
}
