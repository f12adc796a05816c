package coverage

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"slices"
	"sort"
	"strings"
)

// A Position is where a statement starts.
type Position struct{ Line, Column int }

func (a Position) compare(b Position) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }

// Statements returns, sorted, the statements that go counts and that have code of their own on a changed line.
// A brace, a comment or a statement inside them is none. A file that does not parse has no statements.
func Statements(source []byte, changed func(line int) bool) []Position {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	file := fset.File(syntax.FileStart)
	position := func(pos token.Pos) Position {
		at := file.PositionFor(pos, false)
		return Position{at.Line, at.Column}
	}

	waiting := counted(syntax)
	var open []ast.Stmt // The statements around the token, the innermost last.
	found := map[Position]bool{}
	var s scanner.Scanner
	s.Init(file, source, nil, 0)
	for pos, tok, text := s.Scan(); tok != token.EOF; pos, tok, text = s.Scan() {
		for len(open) > 0 && open[len(open)-1].End() <= pos {
			open = open[:len(open)-1]
		}
		for len(waiting) > 0 && waiting[0].Pos() <= pos {
			open = append(open, waiting[0])
			waiting = waiting[1:]
		}

		isCode := tok != token.LBRACE && tok != token.RBRACE && tok != token.SEMICOLON
		first := position(pos).Line
		for line := first; isCode && len(open) > 0 && line <= first+strings.Count(text, "\n"); line++ {
			if changed(line) {
				found[position(open[len(open)-1].Pos())] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), Position.compare)
}

// counted returns the statements that go's profile counts, in the order of their starts.
func counted(file *ast.File) (all []ast.Stmt) {
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.BlockStmt:
			all = append(all, node.List...)
		case *ast.CaseClause:
			all = append(all, node.Body...)
		case *ast.CommClause:
			all = append(all, node.Body...)
		case *ast.IfStmt:
			if elseIf, ok := node.Else.(*ast.IfStmt); ok {
				all = append(all, elseIf)
			}
		}
	}

	all = slices.DeleteFunc(all, func(s ast.Stmt) bool {
		switch s.(type) {
		case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
			return true
		}
		return false
	})
	slices.SortFunc(all, func(a, b ast.Stmt) int { return cmp.Compare(a.Pos(), b.Pos()) })
	return all
}

// Finder returns a function that says whether the statement at a position ran. file is named as in the profile,
// by its package's import path. measured is false if the profile has no block there, as for another platform's file.
func (p *Profile) Finder() func(file string, at Position) (ran, measured bool) {
	byFile := map[string][]block{}
	for b := range p.counts {
		if b.NumStmt > 0 {
			byFile[b.file] = append(byFile[b.file], b)
		}
	}
	start := func(b block) Position { return Position{b.StartLine, b.StartCol} }
	for _, blocks := range byFile {
		slices.SortFunc(blocks, func(a, b block) int { return start(a).compare(start(b)) })
	}

	return func(file string, at Position) (ran, measured bool) {
		blocks := byFile[file]
		i := sort.Search(len(blocks), func(i int) bool { return start(blocks[i]).compare(at) > 0 }) - 1
		if i < 0 || at.compare(Position{blocks[i].EndLine, blocks[i].EndCol}) > 0 {
			return false, false
		}
		return p.counts[blocks[i]] > 0, true
	}
}
