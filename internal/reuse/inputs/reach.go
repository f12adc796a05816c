package inputs

import (
	"go/token"
	"strings"
)

// A program is the summaries of one binary, by import path.
type program map[string]*summary

func (p program) decl(s symbol) *decl {
	if pkg := p[s.Package]; pkg != nil {
		return pkg.Decls[s.Name]
	}
	return nil
}

// value puts a string together, if all of it is constant.
func (p program) value(t text) (string, bool) {
	var value strings.Builder
	for _, piece := range t {
		value.WriteString(piece.Literal)
		if piece.Constant == (symbol{}) {
			continue
		}
		d := p.decl(piece.Constant)
		if d == nil {
			return "", false
		}
		part, known := p.value(d.Value) // The program compiled, so its constants have no cycle.
		if !known {
			return "", false
		}
		value.WriteString(part)
	}
	return value.String(), len(t) > 0
}

// A site is a declaration and its name, which for a method is its type's.
type site struct {
	*decl
	name symbol
	// method is the method's own name.
	method string
}

// A reach finds the code that may run. What is mentioned counts as called; a method counts once its type
// is mentioned and its name is selected anywhere.
type reach struct {
	program
	// found holds the sites in the order of their finding, and done counts those that were followed.
	found    []site
	done     int
	seen     map[*decl]bool
	selected map[string]bool
	waiting  map[string][]site
	// reflective counts the project's own exported methods as selected, since a suite or a template may call any.
	reflective bool
}

func newReach(p program) *reach {
	r := &reach{program: p, seen: map[*decl]bool{}, selected: map[string]bool{}, waiting: map[string][]site{}}
	for _, name := range calledBack {
		r.selected[name] = true
	}
	return r
}

func (r *reach) mention(s symbol) { r.add(site{r.decl(s), s, ""}) }

func (r *reach) add(s site) {
	if s.decl != nil && !r.seen[s.decl] {
		r.seen[s.decl], r.found = true, append(r.found, s)
	}
}

func (r *reach) selects(name string) {
	if !r.selected[name] {
		r.selected[name] = true
		for _, method := range r.waiting[name] {
			r.add(method)
		}
	}
}

func (r *reach) reflect() {
	r.reflective = true
	for name, methods := range r.waiting {
		for _, method := range methods {
			if r.reflected(method.name, name) {
				r.add(method)
			}
		}
	}
}

func (r *reach) reflected(owner symbol, method string) bool {
	return r.reflective && token.IsExported(method) && !r.program[owner.Package].Fixed
}

// follow returns the sites that were added since it was last called, and all that they lead to.
func (r *reach) follow() []site {
	first := r.done
	for ; r.done < len(r.found); r.done++ {
		s := r.found[r.done]
		for _, mentioned := range s.Mentions {
			r.mention(mentioned)
		}
		for _, name := range s.Selects {
			r.selects(name)
		}
		for name, method := range s.Methods {
			if r.selected[name] || r.reflected(s.name, name) {
				r.add(site{method, s.name, name})
			} else {
				r.waiting[name] = append(r.waiting[name], site{method, s.name, name})
			}
		}
	}
	return r.found[first:]
}
