package weakening

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A filePattern finds files from the root.
type filePattern struct {
	glob string
	// runs says that each file is known to be run as a case.
	runs bool
}

// recordFiles looks for the files that a call reads or lists.
func (w *walker) recordFiles(c call) {
	dir := path.Dir(w.at.file.path)
	runner := slices.ContainsFunc(c.args, isTOrAsserter)
	for _, arg := range c.args {
		for _, it := range arg.items {
			if name, ok := it.value.str(); ok && runner && it.key.text == "Dir" {
				w.cases = append(w.cases, filePattern{path.Join(dir, name, "*"), true})
			}
		}
		name, ok := arg.str()
		if !ok || !mayNameFile(name) {
			continue
		}
		switch name = path.Join(dir, name); c.name {
		case "Glob":
			w.cases = append(w.cases, filePattern{glob: name})
		case "ReadDir":
			w.cases = append(w.cases, filePattern{glob: name + "/*"})
		case "Walk", "WalkDir":
			w.cases = append(w.cases, filePattern{name + "/**", runner})
		case "ReadFile", "Open", "RunTest":
			w.reads = append(w.reads, filePattern{glob: name})
		}
	}
	if x, ok := c.at.node.(*ast.CallExpr); ok && strings.HasSuffix(c.importPath, "/golden") && len(x.Args) > 0 {
		if name, ok := c.args[len(c.args)-1].str(); ok {
			w.reads = append(w.reads, filePattern{glob: path.Join(dir, "testdata", name)})
		}
	}
}

func mayNameFile(text string) bool {
	return path.Clean(text) != "." && !path.IsAbs(text) && len(text) <= 200
}

// caseFiles maps each file, or folder, of the test's cases to whether it is known to be run.
func (t *test) caseFiles() map[string]bool { return t.reader.findFiles(t.cases) }

// readFiles has a key for each other file that the test reads.
func (t *test) readFiles() map[string]bool { return t.reader.findFiles(t.reads) }

// findFiles returns the files and folders that the patterns find, each with whether it is known to be run.
func (r *reader) findFiles(patterns []filePattern) map[string]bool {
	found := map[string]bool{}
	seen := map[filePattern]bool{}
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
