//go:build unix

package tree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type files = map[string]string

// A project is a real folder. Its git ignores the developer's configuration.
type project struct {
	Git
	t *testing.T
}

func newProject(t *testing.T, content files) project {
	t.Helper()
	dir, err := Resolve(t.TempDir())
	check(t, err)
	p := project{t: t, Git: Git{Dir: dir, Env: []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.test",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.test",
	}}}
	p.write(content)
	return p
}

func (p project) path(name string) string { return filepath.Join(p.Dir, name) }

// write makes a link of a text that starts with "-> ".
func (p project) write(content files) {
	p.t.Helper()
	for name, text := range content {
		check(p.t, os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			check(p.t, os.Symlink(target, p.path(name)))
		} else {
			check(p.t, os.WriteFile(p.path(name), []byte(text), 0o666))
		}
	}
}

func (p project) git(args ...string) string {
	p.t.Helper()
	out, err := p.run(p.t.Context(), nil, args...)
	check(p.t, err)
	return strings.TrimSpace(out)
}

func (p project) commit() string {
	p.t.Helper()
	p.git("-c", "init.defaultBranch=main", "init", "-q")
	p.git("add", "-A")
	p.git("commit", "-qm", "step")
	return p.git("rev-parse", "HEAD")
}

// scan excludes the folder "excluded", and takes the folder "cache" for canonrun's own.
func (p project) scan() *Snapshot {
	p.t.Helper()
	excluded := func(name string, _ bool) bool { return name == "excluded" }
	s, err := Walk(p.t.Context(), Scope{Root: p.Dir, Env: p.Env, Own: []string{p.path("cache")}, Excluded: excluded})
	check(p.t, err)
	check(p.t, s.Hash(p.t.Context()))
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func TestWalkKeepsToTheProject(t *testing.T) {
	p := newProject(t, files{".gitignore": "*.log\ngen.go\nbuild/\n", "a.go": "a", "edited.txt": "1"})
	commit := p.commit()
	p.write(files{"edited.txt": "2", "new é.txt": "", "x.log": "", "gen.go": "", "build/b.go": "", "cache/c": ""})
	s := p.scan()
	// go compiles an ignored source all the same.
	equal(t, []string{".gitignore", "a.go", "edited.txt", "gen.go", "new é.txt"}, s.Paths())
	equal(t, Checkout{Commit: commit, Branch: "main", Dirty: []string{"edited.txt", "new é.txt"}}, s.Checkout)
}

func TestWalkLeavesOutSealedRunsUnlessTheyAreFixtures(t *testing.T) {
	p := newProject(t, files{"excluded/a.go": ""})
	for _, name := range []string{"SHA256SUMS", "run.json", "traceability.json"} {
		p.write(files{"out/" + name: "", "testdata/r/" + name: ""})
	}
	equal(t, []string{"testdata/r/SHA256SUMS", "testdata/r/run.json", "testdata/r/traceability.json"}, p.scan().Paths())
}

func TestWalkBelowTheTopOfACheckout(t *testing.T) {
	p := newProject(t, files{"sub/a.go": "", "other.go": ""})
	commit := p.commit()
	p.write(files{"sub/a.go": "edited", "other.go": "edited"})
	p.git("checkout", "-q", "--detach")
	p.Dir = p.path("sub")
	equal(t, Checkout{Commit: commit, Prefix: "sub", Dirty: []string{"a.go"}}, p.scan().Checkout)
}

func TestOnlyLinksAwayFromTestsAreApart(t *testing.T) {
	p := newProject(t, files{
		"pay/a_test.go": "", "lib/deep/a.go": "", "art/logo.svg": "", "pay/.#a_test.go": "-> someone@desk.1",
		"pay/logo.svg": "-> ../art/logo.svg", "lib/testdata": "-> ../art", "art/testdata/x/y": "-> ../../logo.svg",
		"lib/b.go": "-> ../art/logo.svg", "docs/code": "-> ../lib", "docs/a.txt": "-> ../lib/deep/a.go", "canonrun.toml": "-> art/logo.svg",
		"docs/logo.svg": "-> ../art/logo.svg", "docs/art": "-> ../art", "docs/built": "-> ../nowhere", "lib/embedded": "-> ../art/logo.svg",
	})
	s := p.scan()
	s.Settle(Inputs{Files: map[string]bool{"lib/embedded": true}})
	check(t, s.Hash(t.Context()))
	apart := map[bool][]string{}
	for _, e := range s.Irregular() {
		apart[e.Apart] = append(apart[e.Apart], e.Path)
	}
	equal(t, map[bool][]string{
		true:  {"docs/art", "docs/built", "docs/logo.svg"},
		false: {"art/testdata/x/y", "canonrun.toml", "docs/a.txt", "docs/code", "lib/b.go", "lib/embedded", "lib/testdata", "pay/logo.svg"},
	}, apart)
	equal(t, "", s.Sums()["docs/logo.svg"])
	changes, err := s.Rescan(t.Context())
	check(t, err)
	equal(t, 0, len(changes))
}

func TestLinksAndPipes(t *testing.T) {
	outside := newProject(t, files{"x": ""}).path("x")
	p := newProject(t, files{
		"d/a.md": "text", "README.md": "-> d/a.md", "b.go": "-> d/a.md", "broken": "-> nowhere", "folder": "-> d", "out": "-> " + outside,
	})
	check(t, syscall.Mkfifo(p.path("pipe.go"), 0o666))
	s := p.scan()
	var got []string
	for _, e := range s.Irregular() {
		got = append(got, fmt.Sprintf("%s inside=%t document=%t hangs=%t", e.Path, e.Inside, e.Document, e.Hangs))
	}
	equal(t, []string{
		"README.md inside=true document=true hangs=false",
		"b.go inside=true document=false hangs=false",
		"broken inside=false document=false hangs=false",
		"folder inside=true document=false hangs=false",
		"out inside=false document=false hangs=false",
		"pipe.go inside=false document=false hangs=true",
	}, got)
	equal(t, files{"README.md": sum("text"), "b.go": sum("text"), "d/a.md": sum("text")}, s.Sums())
	if _, err := ReadRegular(p.path("pipe.go"), MaxSource); err == nil {
		t.Error("a pipe was read")
	}
	if _, err := ReadRegular(p.path("d/a.md"), 3); err == nil {
		t.Error("a file over the limit was read")
	}
}

func TestOnlyTextWithCarriageReturnsGetsASecondHash(t *testing.T) {
	s := newProject(t, files{"crlf": "a\r\nb\r\n", "lf": "a\n", "binary": "\r\n\x00"}).scan()
	equal(t, files{"crlf": sum("a\nb\n")}, s.Scan(func(string) bool { return false }).WithLF)
}

func TestReadGivesOnlyTheBytesThatWereHashed(t *testing.T) {
	p := newProject(t, files{"same": "1", "edited": "1", "removed": "1"})
	s := p.scan()
	p.write(files{"edited": "2", "new": ""})
	check(t, os.Remove(p.path("removed")))
	data, err := s.Read("same")
	check(t, err)
	equal(t, "1", string(data))
	for _, name := range []string{"edited", "removed"} {
		if _, err := s.Read(name); !errors.As(err, new(*ChangedError)) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := s.Read("new"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("new: %v", err)
	}
}

func TestRescanClassifiesEachChange(t *testing.T) {
	p := newProject(t, files{".gitignore": "*.log\ngen*.go\n", "a.go": "1", "go.mod": "1", "notes": "1", "same": "1", "testdata/x": "1"})
	p.commit()
	p.write(files{"gen_unused.go": "1"})
	s := p.scan()
	s.Settle(Inputs{Files: map[string]bool{"a.go": true}, Dirs: map[string]bool{".": true}, Embeds: []string{"web"}})
	p.write(files{
		"a.go": "2", "go.mod": "2", "notes": "2", "same": "1", "scratch": "", "web/x.css": "", "gen_new.go": "",
		"gen_unused.go": "2", "x.log": "", "go.work.sum": "", "cache/c": "",
	})
	check(t, os.Remove(p.path("testdata/x")))
	got, err := s.Rescan(t.Context())
	check(t, err)
	equal(t, []Change{
		{Path: "a.go", Verb: Changed, Class: GoSource},
		{Path: "gen_new.go", Verb: Came, Class: GoSource},
		{Path: "go.mod", Verb: Changed, Class: BuildInput},
		{Path: "notes", Verb: Changed, Class: Tracked},
		{Path: "scratch", Verb: Came, Class: Other},
		{Path: "testdata/x", Verb: Went, Class: Fixture},
		{Path: "web/x.css", Verb: Came, Class: BuildInput},
	}, got)
}

func TestRescanAsksEachCheckoutWhatItIgnores(t *testing.T) {
	p := newProject(t, files{".gitignore": "*.log\ntmp/\n", "sub/.gitignore": "*.out\n"})
	inner := p
	inner.Dir = p.path("sub")
	commit := inner.commit()
	p.commit()
	p.git("update-index", "--add", "--cacheinfo", "160000,"+commit+",absent")
	p.git("worktree", "add", "-q", "work")
	s := p.scan()

	p.write(files{
		"a.log": "", ":(odd.log": "", "absent/a.log": "", "work/a.log": "", "sub/a.out": "", "tmp/clone/.git/HEAD": "", "tmp/clone/a": "",
		"a.out": "", "sub/a.log": "",
	})
	got, err := s.Rescan(t.Context())
	check(t, err)
	equal(t, []Change{{Path: "a.out", Verb: Came, Class: Other}, {Path: "sub/a.log", Verb: Came, Class: Other}}, got)
}

func TestOnlyPipesAwayFromTestsAreApart(t *testing.T) {
	p := newProject(t, files{".gitignore": "*.ignored\n", "pay/a_test.go": "", "lib/testdata/x": ""})
	p.commit()
	for _, name := range []string{"dev", "pay/dev", "pay/dev.ignored", "lib/dev", "lib/a.c", "lib/testdata/dev", "go.work.sum"} {
		check(t, syscall.Mkfifo(p.path(name), 0o666))
	}
	s := p.scan()
	apart := map[bool][]string{}
	for _, e := range s.Irregular() {
		apart[e.Apart] = append(apart[e.Apart], e.Path)
	}
	equal(t, map[bool][]string{true: {"dev", "lib/dev"}, false: {"go.work.sum", "lib/a.c", "lib/testdata/dev", "pay/dev"}}, apart)
	changes, err := s.Rescan(t.Context())
	check(t, err)
	equal(t, 0, len(changes))
}

func TestRecordedNamesStayDistinct(t *testing.T) {
	for name, want := range map[string]string{
		"café": "café", "caf%E9": "caf%E9", "caf\uFFFD": "caf\uFFFD",
		"caf\xe9": "./caf%E9", "caf\xe8": "./caf%E8", "é\uFFFD/%E9\xe9": "./é\uFFFD/%25E9%E9",
	} {
		equal(t, want, Recorded(name))
		equal(t, name, FromRecorded(want))
	}
}

func TestSettleTakesInWhatGoCompiles(t *testing.T) {
	s := newProject(t, files{"excluded/used.go": "", "excluded/unused.go": "", "notes": "", "read.md": ""}).scan()
	s.Settle(Inputs{Files: map[string]bool{"excluded/used.go": true}})
	scan := s.Scan(func(name string) bool { return name == "read.md" })
	equal(t, []string{"excluded/used.go"}, scan.Adopted)
	equal(t, []string{"notes"}, scan.Incidental)
}

func TestHistory(t *testing.T) {
	p := newProject(t, files{"sub/a.go": "old\n", "sub/link.go": "-> a.go", "sub/broken.go": "-> no", "sub/b.md": ""})
	ctx := t.Context()
	first := p.commit()
	p.git("branch", "base")
	p.write(files{"sub/a.go": "new\n"})
	second := p.commit()
	p.Dir = p.path("sub")
	base, err := p.MergeBase(ctx, "base")
	check(t, err)
	equal(t, []string{first, first, second, ""},
		[]string{base, p.LastChange(ctx, "b.md"), p.LastChange(ctx, "a.go"), p.LastChange(ctx, "none")})
	p.write(files{"added.go": ""})
	past, err := p.scan().Past(ctx, base)
	check(t, err)
	equal(t, []string{"a.go", "b.md", "broken.go", "link.go"}, past.Paths())
	equal(t, []string{"a.go", "added.go", "broken.go", "link.go"}, past.Differing())
	for name, want := range (files{"a.go": "old\n", "link.go": "old\n", "broken.go": "", "b.md": ""}) {
		got, err := past.Read(name)
		check(t, err)
		equal(t, want, string(got))
	}
	messages, cut, err := p.Messages(ctx, "base")
	if err != nil || cut || len(messages) != 1 || messages[0].Commit != second {
		t.Errorf("Messages gave %v, %t, %v", messages, cut, err)
	}
	for _, ref := range []string{"missing", "--all"} {
		if commit, err := p.Resolve(ctx, ref); err == nil {
			t.Errorf("%s resolved to %s", ref, commit)
		}
	}
}

func TestFindRoot(t *testing.T) {
	p := newProject(t, files{
		".git/HEAD": "", "plain/x": "", "m/canonrun.toml": "", "m/inner/go.mod": "", "m/testdata/f/go.mod": "",
		"w/go.work": "use ./used\n", "w/used/go.mod": "", "w/used/pkg/x": "", "w/unused/go.mod": "",
	})
	roots := files{"plain": ".", "m/inner": "m", "m/testdata/f": "m/testdata/f", "w/used/pkg": "w", "w/unused": "w/unused"}
	for dir, want := range roots {
		equal(t, p.path(want), FindRoot(p.path(dir), true))
	}
	equal(t, p.path("w/used"), FindRoot(p.path("w/used/pkg"), false))
}

func TestReadModules(t *testing.T) {
	p := newProject(t, files{
		"go.mod": "module m\ngo 1.25\nignore ./web\n", "go.work": "use .\n", "sub/go.mod": "module other\n", "bad/go.mod": "{",
		"testdata/go.mod": "module fixture\n", "vendor/v/go.mod": "module v\n", "pkg/deep/a.go": "",
	})
	modules, err := ReadModules(p.Dir, p.scan())
	check(t, err)
	equal(t, Modules{
		{Dir: ".", Path: "m", Go: "1.25", Ignore: []string{"./web"}, Work: "go.work"},
		{Dir: "bad", Path: "bad"}, {Dir: "sub", Path: "other"},
	}, modules)
	for dir, want := range (files{".": "m", "sub": "other", "sub/x": "other/x", "subway": "m/subway"}) {
		equal(t, want, modules.Of(dir).ImportPath(dir))
	}
	for dir, want := range map[string]bool{"web": true, "web/x": true, "webs": false, "x/web": false} {
		equal(t, want, modules[0].Ignores(dir))
	}

	p.Dir = p.path("pkg")
	modules, err = ReadModules(p.Dir, p.scan())
	check(t, err)
	equal(t, Modules{{Dir: ".", Path: "m/pkg", Go: "1.25"}}, modules)
}
