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

	"golang.org/x/sync/errgroup"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
	"github.com/canonrun/canonrun/internal/tree"
)

// A pendingFinding is a finding that stands only if nothing in the tree refers to a name.
type pendingFinding struct {
	name, dir string
	// importPath lets the packages that import it refer to the name too, and anywhere lets every file.
	importPath string
	anywhere   bool
	// file and the offsets from and to enclose the declaration itself.
	file     string
	from, to int
	// inStrings lets a string that holds the name count.
	inStrings bool
	confirm   func()
}

// confirmUnused reads every file that could refer to the name of a pending finding, whatever platform
// it is for, and confirms those that nothing refers to.
func confirmUnused(ctx context.Context, s *inventory.Suite, source tree.Source, pending []pendingFinding) error {
	cleared := make([]atomic.Bool, len(pending))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range s.Packages {
		var relevant []int
		for i, d := range pending {
			if d.dir == p.Dir || d.importPath != "" || d.anywhere {
				relevant = append(relevant, i)
			}
		}
		if len(relevant) == 0 {
			continue
		}
		for _, name := range p.GoFiles {
			group.Go(func() error {
				data, err := source.Read(name)
				if err != nil {
					return err
				}
				head := data[:importsEnd(data)]
				for _, i := range relevant {
					d := pending[i]
					sees := d.dir == p.Dir || d.anywhere || bytes.Contains(head, []byte(d.importPath+`"`))
					if sees && !cleared[i].Load() && d.referredIn(name, data) {
						cleared[i].Store(true)
					}
				}
				return ctx.Err()
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, d := range pending {
		if !cleared[i].Load() {
			d.confirm()
		}
	}
	return nil
}

// importsEnd is an offset before which all of a file's imports lie.
func importsEnd(data []byte) int {
	last := max(0, bytes.LastIndex(data, []byte("\nimport")))
	if i := bytes.Index(data[last:], []byte("\nfunc ")); i >= 0 {
		return last + i
	}
	return len(data)
}

func (d pendingFinding) referredIn(name string, data []byte) bool {
	if !bytes.Contains(data, []byte(d.name)) {
		return false
	}
	file := token.NewFileSet().AddFile(name, -1, len(data))
	var s scanner.Scanner
	s.Init(file, data, nil, scanner.ScanComments)
	// Another package must qualify the name, unless it imports with a dot.
	unqualified := path.Dir(name) == d.dir || bytes.Contains(data, []byte(`. "`+d.importPath+`"`))
	for previous := token.ILLEGAL; ; {
		pos, tok, text := s.Scan()
		own := name == d.file && d.from <= file.Offset(pos) && file.Offset(pos) < d.to
		switch {
		case tok == token.EOF:
			return false
		case own:
		case tok == token.COMMENT:
			if syntax.HasAnyPrefix(text, "//go:linkname "+d.name, "//export "+d.name) {
				return true
			}
			continue
		case tok == token.STRING && (d.inStrings && strings.Contains(text, d.name) || d.anywhere && unqualified && text == `"`+d.name+`"`):
			return true
		// After func, or after a receiver, the name is being declared.
		case tok == token.IDENT && text == d.name &&
			(previous == token.PERIOD || unqualified && previous != token.FUNC && previous != token.RPAREN):
			return true
		}
		previous = tok
	}
}
