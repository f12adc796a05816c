package weakening

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A pattern finds files from the root.
type pattern struct {
	glob string
	// runs says that each file is known to be run as a case.
	runs bool
}

// noteFiles looks for the files that a call reads or lists.
func (w *walker) noteFiles(c call) {
	dir := path.Dir(w.At.file.path)
	runner := slices.ContainsFunc(c.args, hasRole)
	for _, arg := range c.args {
		for _, it := range arg.items {
			if name, ok := it.value.str(); ok && runner && it.key.Text == "Dir" {
				w.cases = append(w.cases, pattern{path.Join(dir, name, "*"), true})
			}
		}
		name, ok := arg.str()
		if !ok || path.Clean(name) == "." || path.IsAbs(name) || len(name) > 200 {
			continue
		}
		switch name = path.Join(dir, name); c.name {
		case "Glob":
			w.cases = append(w.cases, pattern{glob: name})
		case "ReadDir":
			w.cases = append(w.cases, pattern{glob: name + "/*"})
		case "Walk", "WalkDir":
			w.cases = append(w.cases, pattern{name + "/**", runner})
		case "ReadFile", "Open", "RunTest":
			w.reads = append(w.reads, pattern{glob: name})
		}
	}
	if x, ok := c.at.node.(*ast.CallExpr); ok && strings.HasSuffix(c.importPath, "/golden") && len(x.Args) > 0 {
		if name, ok := c.args[len(c.args)-1].str(); ok {
			w.reads = append(w.reads, pattern{glob: path.Join(dir, "testdata", name)})
		}
	}
}

// CaseFiles maps each file, or folder, of the test's cases to whether it is known to be run.
func (t *Test) CaseFiles() map[string]bool { return t.reader.matching(t.cases) }

// ReadFiles has a key for each other file that the test reads.
func (t *Test) ReadFiles() map[string]bool { return t.reader.matching(t.reads) }

func (r *Reader) matching(patterns []pattern) map[string]bool {
	found := map[string]bool{}
	seen := map[pattern]bool{}
	for _, p := range patterns {
		if seen[p] || strings.HasPrefix(p.glob, "..") {
			continue
		}
		seen[p] = true
		dir, _ := doublestar.SplitPattern(p.glob)
		for _, name := range r.source.Below(dir) {
			for ; len(name) > len(dir) || dir == "." && name != "."; name = path.Dir(name) {
				if doublestar.MatchUnvalidated(p.glob, name) {
					found[name] = p.runs
					break
				}
			}
		}
	}
	return found
}
