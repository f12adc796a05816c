package lock

import (
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// roleWords are the names of folders and file suffixes that say what sort of test lies there.
var roleWords = []string{"e2e", "acceptance", "integration", "functional", "smoke", "robustness", "interop"}

// proposeRoles proposes a role for each of the usual words that the tree uses, and one for the rest.
func proposeRoles(suite *inventory.Suite) []manifest.Role {
	paths := map[string]manifest.Globs{}
	for _, f := range suite.Files() {
		if len(f.Tests) > 0 {
			word, pattern := roleOf(f.Path)
			paths[word] = append(paths[word], pattern)
		}
	}
	m := new(manifest.Manifest)
	for _, word := range append(slices.Clone(roleWords), "unit") {
		if patterns := sortedSet(paths[word]); len(patterns) > 0 {
			m.Roles = append(m.Roles, manifest.Role{Name: word, Paths: patterns})
		}
	}
	// An earlier role can take all the tests of a later one.
	hasTests := map[string]bool{}
	for t := range suite.Tests() {
		hasTests[m.RoleOf(t.File).Name] = true
	}
	roles := slices.DeleteFunc(m.Roles, func(r manifest.Role) bool { return !hasTests[r.Name] })
	if len(roles) > 0 {
		roles[len(roles)-1].Paths = manifest.Globs{"**"}
	}
	return roles
}

func roleOf(file string) (word, pattern string) {
	elements := strings.Split(path.Dir(file), "/")
	for i, element := range elements {
		if slices.Contains(roleWords, element) {
			return element, manifest.Literal(path.Join(elements[:i+1]...)) + "/**"
		}
	}
	for _, word := range roleWords {
		if name := path.Base(file); name == word+"_test.go" || strings.HasSuffix(name, "_"+word+"_test.go") {
			return word, "**/*" + word + "_test.go"
		}
	}
	return "unit", "**"
}
