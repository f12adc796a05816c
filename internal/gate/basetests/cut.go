package basetests

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/tree"
)

// A cut is a declaration that was taken out, with the compiler's complaint about it.
type cut struct {
	firstLine, lastLine int
	message             string
}

// A complaint is a line of go's output that has a position.
type complaint struct {
	file    string
	line    int
	column  int
	message string
}

// cutBecause says why a test was taken out, or is "".
func (s *side) cutBecause(t *inventory.Test) string {
	for _, c := range s.cuts[t.File] {
		if c.firstLine <= t.Line && t.Line <= c.lastLine {
			return "does not compile with this code: " + c.message
		}
	}
	return ""
}

// cutRejected takes out of the base's files what the compiler rejects. It returns the packages that are worth another try.
func (s *side) cutRejected(failures []gotool.BuildFailure) (again []*gotool.Package, err error) {
	byFile := map[string][]complaint{}
	for _, failure := range failures {
		for _, c := range complaints(failure.Output, s.isForTests) {
			byFile[c.file] = append(byFile[c.file], c)
		}
	}

	shortened := map[string]bool{}
	for name, found := range byFile {
		source, err := os.ReadFile(s.files.path(name))
		if err != nil {
			continue // A //line comment can name any file.
		}
		rest, cuts := cutOut(source, found)
		if len(cuts) == 0 {
			continue
		}
		shortened[name] = true
		s.cuts[name] = append(s.cuts[name], cuts...)
		s.versions[name] = &tree.Version{Data: rest, Mode: 0o644}
		if err := s.files.put(name, s.versions[name]); err != nil {
			return nil, err
		}
	}

	for _, failure := range failures {
		if slices.ContainsFunc(complaints(failure.Output, s.isForTests), func(c complaint) bool { return shortened[c.file] }) {
			again = append(again, failure.Stopped...)
			continue
		}
		for _, pkg := range failure.Stopped {
			s.problems[pkg.Dir] = "does not build with this code: " + firstError(failure.Output)
		}
	}
	return again, nil
}

// isForTests reports whether a file is a test's or a helper's, and so no part of the code that is judged.
func (s *side) isForTests(name string) bool {
	return filepath.IsLocal(name) && (inventory.IsTestFile(name) || s.helpers[path.Dir(name)])
}

// complaints returns, of each error in go's output, the first position that lies in a wanted file.
// An indented line belongs to the error above it, as in "other declaration of".
func complaints(output string, wanted func(file string) bool) (found []complaint) {
	placed := false
	for line := range strings.Lines(output) {
		placed = placed && strings.HasPrefix(line, "\t")
		if c, ok := parseComplaint(line); ok && !placed && wanted(c.file) {
			found = append(found, c)
			placed = true
		}
	}
	return found
}

// parseComplaint reads "file.go:line:column: message".
func parseComplaint(text string) (c complaint, ok bool) {
	file, rest, _ := strings.Cut(strings.TrimSpace(text), ".go:")
	position, message, _ := strings.Cut(rest, ": ")
	line, column, _ := strings.Cut(position, ":")
	c = complaint{file: path.Clean(file + ".go"), message: message}
	c.line, _ = strconv.Atoi(line)
	c.column, _ = strconv.Atoi(column)
	return c, c.line > 0
}

// firstError is the first line of go's output that is no heading.
func firstError(output string) string {
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			return line
		}
	}
	return "go gives no cause"
}

// cutOut blanks the top-level declarations that the complaints lie in. Every other keeps its position.
func cutOut(source []byte, found []complaint) (rest []byte, cuts []cut) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return source, nil
	}
	lines := positions.File(file.Pos())

	rest = bytes.Clone(source)
	for _, part := range removable(file) {
		first := lines.PositionFor(part.from, false)
		last := lines.PositionFor(part.to, false)
		i := slices.IndexFunc(found, func(c complaint) bool { return c.isBetween(first, last) })
		if i < 0 {
			continue
		}
		cuts = append(cuts, cut{first.Line, last.Line, found[i].message})
		for at := first.Offset; at < last.Offset; at++ {
			if rest[at] != '\n' {
				rest[at] = ' '
			}
		}
	}
	return rest, cuts
}

func (c complaint) isBetween(first, last token.Position) bool {
	before := c.line < first.Line || c.line == first.Line && c.column > 0 && c.column < first.Column
	after := c.line > last.Line || c.line == last.Line && c.column > last.Column
	return !before && !after
}

type span struct{ from, to token.Pos }

// removable returns each declaration with its comment, which may hold a directive. In a group, each member stands alone.
func removable(file *ast.File) (spans []span) {
	add := func(doc *ast.CommentGroup, node ast.Node) {
		if doc != nil {
			spans = append(spans, span{doc.Pos(), node.End()})
		} else {
			spans = append(spans, span{node.Pos(), node.End()})
		}
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			add(decl.Doc, decl)
		case *ast.GenDecl:
			if !decl.Lparen.IsValid() {
				add(decl.Doc, decl)
				continue
			}
			for _, spec := range decl.Specs {
				if value, ok := spec.(*ast.ValueSpec); ok {
					add(value.Doc, spec)
				} else {
					add(nil, spec)
				}
			}
		}
	}
	return spans
}
