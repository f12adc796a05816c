package weakening

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// conveyCall records a block or an assertion of GoConvey, and reports whether the call is one.
func (w *walker) conveyCall(c call) bool {
	isImported := slices.ContainsFunc(c.at.file.syntax.Imports, func(spec *ast.ImportSpec) bool {
		return spec.Path.Value == `"`+syntax.ConveyPath+`"`
	})
	if !isImported || len(c.args) < 2 {
		return false
	}

	body := c.args[len(c.args)-1].fn
	switch {
	case c.name == "So":
		w.so(c)
	case c.name == "SkipSo", c.name == "SkipConvey":
		// Neither runs, so what it held is lost.
	case (c.name == "Convey" || c.name == "FocusConvey") && body != nil:
		w.subtest(c, c.args[len(c.args)-1])
	default:
		return false
	}
	return true
}

// so records an assertion such as So(x, ShouldNotEqual, y).
func (w *walker) so(c call) {
	name := strings.TrimPrefix(syntax.LastName(c.at.node.(*ast.CallExpr).Args[1]), "Should")
	name, negated := strings.CutPrefix(name, "Not")
	holds := relation(name, slices.Concat(c.args[:1], c.args[2:]))
	if negated {
		holds = not(holds)
	}
	w.assert(holds, c.at)
}
