package gotool

import (
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/canonrun/canonrun/internal/tree"
)

// TestMain stands in for the command, which go test calls to hand over each binary.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != HandOverCommand {
		m.Run()
	} else if err := HandOver(os.Environ(), os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

// A project is a real folder that the real go loads, offline.
type project struct {
	t *testing.T
	// dir holds the files, and root is the folder that is gated.
	dir, root string
	settings  Settings
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newProject takes the files as a txtar archive.
func newProject(t *testing.T, archive string) *project {
	t.Helper()
	dir, err := tree.Resolve(t.TempDir())
	must(t, err)
	p := &project{t: t, dir: dir, root: dir, settings: Settings{
		Environ:  append(os.Environ(), "GOPROXY=off", "GOTOOLCHAIN=local", "GOWORK="),
		Excluded: func(name string) bool { return strings.HasPrefix(name, "excluded/") },
	}}
	p.write(archive)
	return p
}

func (p *project) write(archive string) {
	p.t.Helper()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		path := filepath.Join(p.dir, file.Name)
		must(p.t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(p.t, os.WriteFile(path, file.Data, 0o666))
	}
}

// load returns what go says of the project's first unit.
func (p *project) load() Loaded {
	p.t.Helper()
	scope := tree.Scope{Root: p.root, Excluded: func(string, bool) bool { return false }}
	snapshot, err := tree.Walk(p.t.Context(), scope)
	must(p.t, err)
	must(p.t, snapshot.Hash(p.t.Context()))
	modules, err := tree.ReadModules(p.root, snapshot)
	must(p.t, err)

	var all []*tree.Module
	for i := range modules {
		all = append(all, &modules[i])
	}
	loaded, err := Units(p.root, all, p.settings)[0].Load(p.t.Context())
	must(p.t, err)
	return loaded
}

// keys holds both of one package. cache is empty if its binary is not kept.
type keys struct{ content, unseen, cache string }

// keys returns those of the project's first package.
func (p *project) keys() keys {
	p.t.Helper()
	loaded := p.load()
	if len(loaded.Packages) == 0 {
		p.t.Fatalf("no package: %s", loaded.Problem)
	}
	return keysOf(p.t, loaded.Packages[0])
}

func keysOf(t *testing.T, pkg *Package) keys {
	t.Helper()
	cacheKeys, err := pkg.Unit.cacheKeys(t.Context(), []*Package{pkg})
	must(t, err)
	content, unseen := NewContents(nil).Key(pkg)
	return keys{content: content, unseen: unseen, cache: cacheKeys[pkg.Dir]}
}
