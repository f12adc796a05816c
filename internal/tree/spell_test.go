package tree

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/unicode/norm"
)

// foldingFS finds a file in any letter case and either form of an accent, as macOS does.
type foldingFS struct{ files fstest.MapFS }

func (f foldingFS) Open(name string) (fs.File, error) {
	for listed := range f.files {
		if strings.EqualFold(norm.NFD.String(listed), norm.NFD.String(name)) {
			return f.files.Open(listed)
		}
	}
	return f.files.Open(name)
}

func TestANameIsSpelledAsItsFolderListsIt(t *testing.T) {
	folding := foldingFS{fstest.MapFS{"api": {}, "Docs": {}, "cafe\u0301": {}}}
	exact := fstest.MapFS{"api": {}, "API": {}, "docs": {}}
	for _, c := range []struct {
		folder      fs.FS
		typed, want string
	}{
		{folding, "API", "api"},
		{folding, "api", "api"},
		{folding, "docs", "Docs"},
		{folding, "caf\u00e9", "cafe\u0301"},
		{folding, "Missing", "Missing"},
		{exact, "API", "API"},
		{exact, "api", "api"},
		{exact, "Api", "Api"},
		{exact, "Docs", "Docs"},
	} {
		if got := listedName(c.folder, c.typed); got != c.want {
			t.Errorf("%T lists %q as %q, want %q", c.folder, c.typed, got, c.want)
		}
	}
}
