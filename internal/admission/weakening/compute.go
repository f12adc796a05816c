package weakening

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// compute works out the calls that tests use to build tables and file names, and to choose rows. It returns nil for any other.
func (w *walker) compute(c call, spread bool) *value {
	if c.receiver != nil || len(c.args) == 0 {
		if c.name == "recover" {
			w.recovers++
		}
		return nil
	}

	if c.importPath == "" {
		return w.computeBuiltin(c, spread)
	}
	isEquality := c.name == "Equal" || c.name == "DeepEqual"
	if isEquality && w.source.Folder(c.importPath) == "" && len(c.args) >= 2 && !isTOrAsserter(c.args[0]) {
		return equal(c.args[0], c.args[1])
	}
	return computeOnStrings(c)
}

func (w *walker) computeBuiltin(c call, spread bool) *value {
	switch c.name {
	case "append":
		itemsKnown := c.args[0].literal && (!spread || c.args[len(c.args)-1].literal)
		if itemsKnown && w.repeated == 0 {
			return c.appended(spread)
		}
	case "len":
		if c.args[0].text == "nil" {
			return number(0)
		}
	}
	return nil
}

func computeOnStrings(c call) *value {
	name := path.Base(c.importPath) + "." + c.name
	if name == "strings.Contains" && len(c.args) == 2 && c.args[1].text == `""` {
		return boolean(true)
	}

	var words []string
	for _, arg := range c.args {
		word, ok := arg.str()
		if !ok || len(word) >= syntax.Longest {
			return nil
		}
		words = append(words, word)
	}
	switch {
	case name == "filepath.Join", name == "path.Join", name == "filepath.FromSlash":
		return quoted(path.Join(words...))
	case name == "strings.Contains" && len(words) == 2:
		return boolean(strings.Contains(words[0], words[1]))
	case name == "strings.HasPrefix" && len(words) == 2:
		return boolean(strings.HasPrefix(words[0], words[1]))
	}
	return nil
}

// appended returns the result of append on a list whose items are known.
func (c call) appended(spread bool) *value {
	v := c.value()
	v.literal = true
	v.items = slices.Clone(c.args[0].items)
	for i, arg := range c.args[1:] {
		if spread {
			v.items = append(v.items, arg.items...)
		} else {
			at := site{c.at.file, c.at.node.(*ast.CallExpr).Args[i+1]}
			v.items = append(v.items, item{number(len(v.items)), arg, at})
		}
	}
	v.literal = len(v.items) < 10_000
	if !v.literal {
		v.items = nil
	}
	return v
}
