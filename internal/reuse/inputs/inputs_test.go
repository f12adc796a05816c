package inputs

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/reuse/witness"
)

func TestWhichFilesMightBeReadUnseen(t *testing.T) {
	c := &Checkout{packages: map[string]bool{"a": true, "b": true}}
	for name, want := range map[string]bool{
		"db/seed.db": true, "a/testdata/x": true, "fixtures/testdata/x": true, "../shared/x.json": true, "docs/.github/x": true,
		"b/testdata/x": false, "a/a.go": false, "a/go.mod": false, "README.md": false, "NOTES.MD": false,
		"canonrun.lock": false, ".github/workflows/ci.yml": false, "../.gitlab/ci.yml": false, "vendor/modules.txt": false,
	} {
		if got := c.Counts(name, "a"); got != want {
			t.Errorf("%s counts: %t", name, got)
		}
	}
}

func TestWhichSourcesCanListTheEnvironment(t *testing.T) {
	for text, want := range map[string]bool{
		`var all = os.Environ()`:                          true,
		`var list = system.Environ`:                       true,
		`const file = "/proc/self/environ"`:               true,
		`var _, _ = syscall.Getenv("A")`:                  true,
		`import s "syscall"; var _, _ = s.Getenv("A")`:    true,
		`type Environment struct{}`:                       false,
		`import "syscall"; var _, _ = os.Getenv, syscall`: false,
	} {
		source := []byte("package p; " + text)
		if got := mentionsListing(source) || renamesSyscall(source); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

// A scene is a root, a temporary folder and a home, each with a file "old", on which a run has just started.
type scene struct {
	*testing.T
	dir   string
	start *Start
}

func newScene(t *testing.T) scene {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := scene{T: t, dir: dir}
	for _, name := range []string{"root/old", "temp/old", "home/old"} {
		s.write(name, "old")
	}
	time.Sleep(2 * clockTick)
	s.start = NewStart(s.path("root"), []string{"TMPDIR=" + s.path("temp")})
	return s
}

func (s scene) path(name string) string { return filepath.Join(s.dir, name) }

func (s scene) write(name, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(s.path(name)), 0o777), os.WriteFile(s.path(name), []byte(text), 0o666)); err != nil {
		s.Fatal(err)
	}
}

func TestWhenAReadStillHolds(t *testing.T) {
	for _, c := range []struct{ opened, during, after, want string }{
		{opened: "root/old"},
		{opened: "root/old", after: "root/other"},
		{opened: "root/old", after: "root/old", want: "old changed"},
		{opened: "root/missing", after: "root/missing", want: "missing is new"},
		{opened: "root", after: "root/other", want: "the folder . changed"},
		{opened: "home/old", after: "home/old", want: "old changed"},
		{opened: "home/old", during: "home/old", want: "changed during the run"},
		{opened: "home/new", during: "home/new", want: "changed during the run"},
		{opened: "temp/old", after: "temp/old", want: "old changed"},
		{opened: "temp/gone/file"},
		{opened: "temp/gone/file", after: "temp/gone/other", want: "gone is new"},
	} {
		s := newScene(t)
		if c.during != "" {
			s.write(c.during, "during")
		}
		log := witness.Log{Whole: true, Opened: []string{s.path(c.opened)}}
		read := NewRecorder(s.start, new(Checker), nil, s.path("work")).Record(log, NewEnvironment(nil, "salt"), nil)
		if c.after != "" {
			s.write(c.after, "after")
		}

		got := read.Unknown + NewChecker(s.path("root"), nil).Changed(read, nil).Text
		if !strings.HasSuffix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAVariableCountsByAValueThatIsNotRecorded(t *testing.T) {
	s := newScene(t)
	environ := []string{"PRIVATE=" + s.path("home")}
	log := witness.Log{Whole: true, Variables: []string{"PRIVATE", "UNSET"}, Opened: []string{s.path("home/old")}}
	read := NewRecorder(s.start, new(Checker), nil, s.path("work")).Record(log, NewEnvironment(environ, "salt"), nil)
	if _, concealed := read.Opened["${PRIVATE}/old"]; !concealed {
		t.Errorf("got %v", read.Opened)
	}

	for added, want := range map[string]string{"OTHER=1": "", "UNSET=": "UNSET", "PRIVATE=elsewhere": "PRIVATE"} {
		if got := NewChecker(s.path("root"), nil).Changed(read, []string{environ[0], added}); got.Variable != want {
			t.Errorf("with %s: got %+v", added, got)
		}
	}
}

func TestAFileThatEachRunRewritesHoldsOnceItWasSeenBeforeARun(t *testing.T) {
	for text, want := range map[string]bool{"old": true, "other": false} {
		s := newScene(t)
		checker := NewChecker(s.path("root"), nil)
		checker.Preview(&observation.Inputs{Rewritten: []string{filepath.ToSlash(s.path("home/old"))}}, nil)
		s.write("home/old", text)

		log := witness.Log{Whole: true, Opened: []string{s.path("home/old")}}
		read := NewRecorder(s.start, checker, nil, s.path("work")).Record(log, NewEnvironment(nil, "salt"), nil)
		if (read.Unknown == "") != want || len(read.Rewritten) != 1 {
			t.Errorf("rewritten as %q: got %+v", text, read)
		}
	}
}

func TestAListingThatDescribesItsFilesDependsOnTheirSizes(t *testing.T) {
	for _, c := range []struct {
		describes           bool
		during, after, want string
	}{
		{describes: false, after: "longer"},
		{describes: true},
		{describes: true, after: "new"},
		{describes: true, after: "longer", want: "old changed"},
		{describes: true, during: "longer", want: "it reads old, which changed during the run"},
	} {
		s := newScene(t)
		if c.during != "" {
			s.write("root/old", c.during)
		}
		recorder := NewRecorder(s.start, new(Checker), nil, s.path("work"))
		recorder.listingsDescribe = c.describes
		read := recorder.Record(witness.Log{Whole: true, Opened: []string{s.path("root")}}, NewEnvironment(nil, "salt"), nil)
		if c.after != "" {
			s.write("root/old", c.after)
		}

		if got := read.Unknown + NewChecker(s.path("root"), nil).Changed(read, nil).Text; got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
