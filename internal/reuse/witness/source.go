package witness

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

// Importer is the package that brings the witness into a binary. Only a test's generated main imports it,
// so go compiles nothing again but these two and that main.
const Importer = "testing/internal/testdeps"

const importerSource = `package testdeps

import "internal/witness"

// testlog.SetLogger panics if it is called twice. This keeps a test that sets -test.testlogfile from calling it.
func init() { log.set = witness.Active() }
`

//go:embed layout.go linked
var linked embed.FS

// Sources returns the files to add to the standard library, by their slash-separated paths below GOROOT/src.
func Sources() map[string]string {
	sources := map[string]string{Importer + "/witness.go": importerSource}
	names, _ := fs.Glob(linked, "linked/*") // Embedded files can always be read.
	for _, name := range append(names, "layout.go") {
		source, _ := linked.ReadFile(name)
		sources["internal/witness/"+strings.TrimSuffix(path.Base(name), ".txt")] = string(source)
	}
	return sources
}
