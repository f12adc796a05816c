package discover

import (
	"bytes"
	"context"
	"go/scanner"
	"go/token"
	"path"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
	"github.com/canonrun/canonrun/internal/tree"
)

// A pendingFinding is a finding that stands only if nothing in the tree refers to a name.
type pendingFinding struct {
	// name is searched for in the files of the folder dir.
	name, dir string
	// importPath, if set, widens the search to the files that import it.
	importPath string
	// anywhere widens the search to every file.
	anywhere bool
	// inStrings lets a string that holds the name count as a reference.
	inStrings bool
	// The declaration itself, which is no reference, lies in file between the offsets from and to.
	file     string
	from, to int

	// confirm reports the finding.
	confirm func()
}

// unreferred reads every file that could refer to the name of a pending finding, whatever platform
// it is for, and returns those that nothing refers to.
func unreferred(
	ctx context.Context, packages []*inventory.Package, source tree.Source, pending []pendingFinding,
) ([]pendingFinding, error) {
	referred := make([]atomic.Bool, len(pending))
	searchFile := func(dir, name string, relevant []int) error {
		data, err := source.Read(name)
		if err != nil {
			return err
		}
		imports := data[:importsEnd(data)]
		for _, i := range relevant {
			f := pending[i]
			canRefer := f.dir == dir || f.anywhere || bytes.Contains(imports, []byte(f.importPath+`"`))
			if canRefer && !referred[i].Load() && f.referredIn(name, data) {
				referred[i].Store(true)
			}
		}
		return nil
	}

	group, ctx := fault.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range packages {
		relevant := relevantTo(p.Dir, pending)
		if len(relevant) == 0 {
			continue
		}
		for _, name := range p.GoFiles {
			group.Go(func() error {
				if err := searchFile(p.Dir, name, relevant); err != nil {
					return err
				}
				return ctx.Err()
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	var left []pendingFinding
	for i, f := range pending {
		if !referred[i].Load() {
			left = append(left, f)
		}
	}
	return left, nil
}

// relevantTo returns the indexes of the findings whose names the files of a folder might refer to.
func relevantTo(dir string, pending []pendingFinding) (indexes []int) {
	for i, f := range pending {
		if f.dir == dir || f.importPath != "" || f.anywhere {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// importsEnd is an offset before which all of a file's imports lie.
func importsEnd(data []byte) int {
	last := max(0, bytes.LastIndex(data, []byte("\nimport")))
	if i := bytes.Index(data[last:], []byte("\nfunc ")); i >= 0 {
		return last + i
	}
	return len(data)
}

// referredIn reports whether a file refers to the name. It goes by tokens, so the file need not parse.
func (f pendingFinding) referredIn(fileName string, data []byte) bool {
	if !bytes.Contains(data, []byte(f.name)) {
		return false
	}
	// Another package must qualify the name, unless it imports with a dot.
	inScope := path.Dir(fileName) == f.dir || bytes.Contains(data, []byte(`. "`+f.importPath+`"`))

	file := token.NewFileSet().AddFile(fileName, -1, len(data))
	var s scanner.Scanner
	s.Init(file, data, nil, scanner.ScanComments)
	previous := token.ILLEGAL
	for {
		pos, tok, text := s.Scan()
		if tok == token.EOF {
			return false
		}
		offset := file.Offset(pos)
		inDeclaration := fileName == f.file && f.from <= offset && offset < f.to
		if !inDeclaration && f.isReference(previous, tok, text, inScope) {
			return true
		}
		if tok != token.COMMENT {
			previous = tok
		}
	}
}

// isReference judges one token. inScope says that its file can use the name without a qualifier.
func (f pendingFinding) isReference(previous, tok token.Token, text string, inScope bool) bool {
	switch tok {
	case token.COMMENT:
		return syntax.HasAnyPrefix(text, "//go:linkname "+f.name, "//export "+f.name)
	case token.STRING:
		if f.inStrings && strings.Contains(text, f.name) {
			return true
		}
		return f.anywhere && inScope && text == `"`+f.name+`"` // As for reflect's MethodByName.
	case token.IDENT:
		if text != f.name {
			return false
		}
		isDeclared := previous == token.FUNC || previous == token.RPAREN // The parenthesis ends a receiver.
		return previous == token.PERIOD || inScope && !isDeclared
	}
	return false
}
