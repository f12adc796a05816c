package weakening

import (
	"bytes"
	"go/ast"
	"go/token"
	"strings"
)

// A site is a piece of code.
type site struct {
	file *file
	node ast.Node
}

func (s site) offset(pos token.Pos) int {
	return min(max(int(pos-s.file.syntax.FileStart), 0), len(s.file.data))
}

// exists is false for the zero site.
func (s site) exists() bool { return s.node != nil }

// path returns the path of the code's file.
func (s site) path() string { return s.file.path }

// line returns the line on which the code starts.
func (s site) line() int { return 1 + bytes.Count(s.file.data[:s.offset(s.node.Pos())], []byte("\n")) }

// code returns at most so many bytes of the code, on one line.
func (s site) code(most int) string {
	if s.node == nil {
		return ""
	}
	from := s.offset(s.node.Pos())
	code := s.file.data[from:max(from, min(s.offset(s.node.End()), from+most))]
	return strings.Join(strings.Fields(string(code)), " ")
}

// quote returns enough of the code to tell it from other code.
func (s site) quote() string { return s.code(400) }

// head quotes the condition of an if, and anything else whole.
func (s site) head() string {
	if stmt, ok := s.node.(*ast.IfStmt); ok {
		s.node = stmt.Cond
	}
	return s.quote()
}

// sameCode reports whether two expressions are written alike. Two receives from a channel never count.
func sameCode(a, b site) bool { return a.quote() == b.quote() && !strings.Contains(a.quote(), "<-") }

// adjoins reports whether only space lies between two pieces of code.
func (s site) adjoins(other site) bool {
	from := s.offset(min(s.node.End(), other.node.End()))
	to := s.offset(max(s.node.Pos(), other.node.Pos()))
	return s.file == other.file && from <= to && len(bytes.TrimSpace(s.file.data[from:to])) == 0
}
