package gotool

import (
	"path/filepath"
	"testing"
)

func TestWhichEditsChangeWhatGoWouldList(t *testing.T) {
	const before = `
-- basis/a/a.go --
package a
import "os"
var _ = os.Args
-- basis/a/a_test.go --
package a
-- basis/a/data/x --
-- basis/main/m_test.go --
package a
func TestMain() {}
`
	for edit, holds := range map[string]bool{
		"a/a.go --\npackage a\nimport \"os\"\nvar other = os.Args": true,
		"a/a_test.go --\npackage a\nfunc TestNew() {}":             true,
		"a/notes.txt --\n":     true,
		"a/testdata/t.go --\n": true,
		"a/data/x --\nother":   true,

		"a/a.go --\npackage a\nimport \"os\"\nimport \"io\"":           false,
		"a/a.go --\n//go:build linux\npackage a\nimport \"os\"":        false,
		"a/a.go --\npackage a\nimport \"os\"\n//go:embed x\nvar x int": false,
		"a/b.go --\npackage a":        false,
		"a/b.s --\n":                  false,
		"a/data/y --\n":               false,
		"a/go.mod --\n":               false,
		"new/deep/n.go --\npackage n": false,
		"main/m_test.go --\npackage a\nfunc TestMain() {}\nfunc TestB()": false,
	} {
		p := newProject(t, "")
		p.write(before)
		root := filepath.Join(p.dir, "basis")
		b := &basis{Trees: []string{root}, Globs: []string{filepath.Join(root, "a", "data")}}
		b.Digest = textSum(b.look().words...)

		p.write("-- basis/" + edit + "\n")
		if b.holds() != holds {
			t.Errorf("after %q it holds: %t", edit, !holds)
		}
	}
}
