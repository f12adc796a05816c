package manifest

import (
	"go/token"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A place is the path to a value, such as role, 1, paths, 0. Each step starts with a NUL.
type place string

func (p place) key(name string) place { return p + "\x00" + place(name) }
func (p place) item(i int) place      { return p.key(strconv.Itoa(i)) }

// positions says where each key and list item of a valid document stands.
type positions struct {
	offsets map[place]int
	lines   *token.File
}

func locate(data []byte) positions {
	p := positions{offsets: map[place]int{}, lines: token.NewFileSet().AddFile(FileName, -1, len(data))}
	p.lines.SetLinesForContent(data)

	var parser unstable.Parser
	parser.Reset(data)
	var current place // The table of the last header.
	arrayLengths := map[place]int{}
	for parser.NextExpression() {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			p.keyValue(current, node)
		} else {
			current = p.header(node, arrayLengths)
		}
	}
	return p
}

// header returns the place of the table that a [header] or [[header]] opens. arrayLengths counts the tables so far
// in each array of tables: a header that leads through such an array means its last table.
func (p positions) header(node *unstable.Node, arrayLengths map[place]int) place {
	var at place
	for keys := node.Key(); keys.Next(); {
		at = at.key(string(keys.Node().Data))
		p.note(at, keys.Node())
		if keys.IsLast() && node.Kind == unstable.ArrayTable {
			arrayLengths[at]++
		}
		if n := arrayLengths[at]; n > 0 {
			at = at.item(n - 1)
			p.note(at, keys.Node())
		}
	}
	return at
}

// note records where a place is first mentioned.
func (p positions) note(at place, node *unstable.Node) {
	if _, known := p.offsets[at]; !known && node.Raw.Length > 0 {
		p.offsets[at] = int(node.Raw.Offset)
	}
}

func (p positions) keyValue(at place, node *unstable.Node) {
	for keys := node.Key(); keys.Next(); {
		at = at.key(string(keys.Node().Data))
		p.note(at, keys.Node())
	}
	p.value(at, node.Value())
}

func (p positions) value(at place, node *unstable.Node) {
	children := node.Children()
	for i := 0; children.Next(); i++ {
		if child := children.Node(); node.Kind == unstable.Array {
			p.note(at.item(i), child)
			p.value(at.item(i), child)
		} else if child.Kind == unstable.KeyValue {
			p.keyValue(at, child)
		}
	}
}

// of returns the position of a place, or of the nearest one above it that has a position.
func (p positions) of(at place) (line, column int) {
	for ; at != ""; at = at[:strings.LastIndexByte(string(at), 0)] {
		if offset, ok := p.offsets[at]; ok {
			position := p.lines.Position(p.lines.Pos(offset))
			return position.Line, position.Column
		}
	}
	return 1, 1
}
