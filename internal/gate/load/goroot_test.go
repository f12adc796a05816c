package load

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/admission/weakening"
	"github.com/canonrun/canonrun/internal/inventory/discover"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// goSources is the Go files under a folder, as a tree.Source.
type goSources struct {
	files fs.FS
	paths []string
}

func (s goSources) Paths() []string                  { return slices.Clone(s.paths) }
func (s goSources) Read(name string) ([]byte, error) { return fs.ReadFile(s.files, name) }

// Go's own tests are a large body of odd, healthy code. Each is given as a test that a branch adds, so that it is read only once.
func TestReadsAllOfGOROOT(t *testing.T) {
	if testing.Short() {
		t.Skip("reads all of Go's own tests")
	}
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	source := goSources{files: os.DirFS(filepath.Join(strings.TrimSpace(string(goroot)), "src"))}
	err = fs.WalkDir(source.files, ".", func(name string, _ fs.DirEntry, err error) error {
		if tree.IsOwnGo(name) {
			source.paths = append(source.paths, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(source.paths)

	modules := tree.Modules{{Dir: ".", Path: "std"}}
	suite, err := discover.Parse(t.Context(), source, modules, new(manifest.Manifest))
	if err != nil {
		t.Fatal(err)
	}
	// One comparison parses each imported package once, so the tests are grouped by their top folder.
	byDir := map[string][]weakening.Pair{}
	for p, f := range suite.Files() {
		top, _, _ := strings.Cut(p.Dir, "/")
		for _, test := range f.Tests {
			ref := weakening.Ref{File: test.File, Name: test.Name}
			byDir[top] = append(byDir[top], weakening.Pair{After: ref})
		}
	}
	if len(byDir) == 0 {
		t.Skip("this installation of Go has no tests")
	}

	side := weakening.NewTree(source, modules)
	for dir, pairs := range byDir {
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			if changes, err := weakening.Compare(side, side, pairs); err != nil || len(changes) > 0 {
				t.Errorf("got %v, %v", changes, err)
			}
		})
	}
}
