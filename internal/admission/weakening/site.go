package weakening

import (
	"bytes"
	"go/ast"
	"go/token"
	"strings"
)

// A Site is a piece of code.
type Site struct {
	file *file
	node ast.Node
}

func (s Site) offset(pos token.Pos) int {
	return min(max(int(pos-s.file.syntax.FileStart), 0), len(s.file.data))
}

// Exists is false for the zero site.
func (s Site) Exists() bool { return s.node != nil }

// Path returns that of the code's file.
func (s Site) Path() string { return s.file.path }

// Line returns the one on which the code starts.
func (s Site) Line() int { return 1 + bytes.Count(s.file.data[:s.offset(s.node.Pos())], []byte("\n")) }

// Quote returns the start of the code, on one line.
func (s Site) Quote() string {
	if s.node == nil {
		return ""
	}
	from := s.offset(s.node.Pos())
	code := s.file.data[from:max(from, min(s.offset(s.node.End()), from+1000))]
	text := []rune(strings.Join(strings.Fields(string(code)), " "))
	if len(text) > 160 {
		return string(text[:160]) + "…"
	}
	return string(text)
}

// Head quotes the condition of an if, and anything else whole.
func (s Site) Head() string {
	if stmt, ok := s.node.(*ast.IfStmt); ok {
		s.node = stmt.Cond
	}
	return s.Quote()
}

func sameCode(a, b Site) bool { return a.Quote() == b.Quote() && !strings.Contains(a.Quote(), "<-") }

// Precedes reports whether the code ends before the other begins, in one file.
func (s Site) Precedes(other Site) bool {
	return other.Exists() && s.file == other.file && s.node.End() <= other.node.Pos()
}

// Adjoins reports whether only space lies between two pieces of code.
func (s Site) Adjoins(other Site) bool {
	from := s.offset(min(s.node.End(), other.node.End()))
	to := s.offset(max(s.node.Pos(), other.node.Pos()))
	return s.file == other.file && from <= to && len(bytes.TrimSpace(s.file.data[from:to])) == 0
}

// Strings returns the first few string literals of the code that are not empty.
func (s Site) Strings() (found []string) {
	for n := range ast.Preorder(s.node) {
		if lit, ok := n.(*ast.BasicLit); ok && lit.Kind == token.STRING && len(lit.Value) > 2 && len(found) < 20 {
			found = append(found, lit.Value)
		}
	}
	return found
}
