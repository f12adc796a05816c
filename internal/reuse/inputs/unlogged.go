package inputs

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// addUnlogged adds what the sources may read where the log does not see it: by any means outside m.Run, and by some within it.
func (n *notes) addUnlogged(run Run) error {
	p, err := n.program(run.Closure)
	if err != nil {
		return err
	}
	r := newReach(p)
	for importPath, pkg := range p {
		if main := pkg.Decls["TestMain"]; main != nil && main.InTests {
			r.mention(symbol{importPath, "TestMain"})
		}
	}
	for importPath := range p {
		r.mention(symbol{importPath, "init"})
	}
	if err := n.addUses(run, p, r.follow(), true); err != nil {
		return err
	}
	n.addAsks(p, r.found)
	n.doubt = cmp.Or(n.doubt, r.readingMethod())
	r.reflect()
	for importPath, pkg := range p {
		for name, d := range pkg.Decls {
			if d.InTests {
				r.mention(symbol{importPath, name})
			}
		}
	}
	return cmp.Or(n.addUses(run, p, r.follow(), false), n.doubt)
}

func (r *reach) readingMethod() error {
	if i := slices.IndexFunc(readingMethods, func(name string) bool { return r.selected[name] }); i >= 0 {
		return fmt.Errorf("it may call %s outside its tests, where reads are not logged", readingMethods[i])
	}
	return nil
}

func (r *Recorder) program(closure []Source) (program, error) {
	p := program{}
	// Of two variants of a package, the one with the test files comes last, and stays.
	for _, source := range slices.SortedStableFunc(slices.Values(closure), func(a, b Source) int { return len(a.Files) - len(b.Files) }) {
		if isSystem(source.Path) {
			continue
		}
		s, err := r.summaryOf(source)
		switch {
		case err != nil:
			return nil, fmt.Errorf("the source of %s could not be scanned for reads", source.Path)
		case s.Cgo:
			return nil, fmt.Errorf("%s uses cgo, whose reads are not logged", source.Path)
		}
		p[source.Path] = s
	}
	return p, nil
}

// addUses takes the sites in the order of their names, so that the same sources give the same reason.
func (n *notes) addUses(run Run, p program, sites []site, early bool) error {
	sites = slices.DeleteFunc(slices.Clone(sites), func(s site) bool { return len(s.Uses) == 0 })
	slices.SortFunc(sites, func(a, b site) int { return strings.Compare(a.name.String(), b.name.String()) })
	for _, s := range sites {
		for _, u := range s.Uses {
			read := readOf(u.Of)
			if !early && !read.unlogged || harmless[s.name] == u.Of || n.addUse(run, p, s, u) {
				continue
			}
			if read.unlogged {
				return fmt.Errorf("%s may call %s, which hides what is read", s.name, u.Of)
			}
			n.doubt = cmp.Or(n.doubt, fmt.Errorf("%s may call %s outside the tests, where reads are not logged", s.name, u.Of))
		}
	}
	return nil
}

// addAsks adds the variables that are read through a function or method that forwards their names.
func (n *notes) addAsks(p program, sites []site) {
	forwarding := map[symbol]bool{}
	for _, s := range sites {
		if s.Forwards && s.method != "" {
			forwarding[symbol{Name: s.method}] = true
		} else if s.Forwards {
			forwarding[s.name] = true
		}
	}
	for _, s := range sites {
		for _, u := range s.Asks {
			if forwarding[u.Of] {
				name, known := p.value(u.Arg)
				n.addVariable(p, s, name, known)
			}
		}
	}
}

func (n *notes) addVariable(p program, s site, name string, known bool) {
	switch {
	case known:
		n.variables[name] = true
	case p[s.name.Package].Fixed:
		n.anyByModule = append(n.anyByModule, s.name.String())
	default:
		n.anyByProject = append(n.anyByProject, s.name.String())
	}
}

// addUse reports whether it can tell what is read.
func (n *notes) addUse(run Run, p program, s site, u use) bool {
	arg, known := p.value(u.Arg)
	switch kind := readOf(u.Of).kind; {
	case kind == homeVariables:
		for _, name := range homes {
			n.variables[name] = true
		}
	case kind == aVariable, kind == everyVariable:
		n.addVariable(p, s, arg, known && kind == aVariable)
	case kind == aLink: // What is read through a link that stays is seen by its content.
		return !n.scratch
	case !known || kind == anything:
		return false
	case kind == aProgram:
		n.addSearch(run, arg)
		// Only Linux tells of every start, and Windows also tries each extension.
		return runtime.GOOS == "linux" || u.Of.Name == "LookPath" && runtime.GOOS != "windows"
	case n.moved && !filepath.IsAbs(arg) && readOf(u.Of).unlogged:
		return false
	default:
		n.addPath(run.Folder, arg, kind == aFile)
	}
	return true
}

// addSearch adds the places where exec.LookPath seeks a program.
func (n *notes) addSearch(run Run, name string) {
	n.variables["PATH"] = true
	if strings.Contains(name, "/") {
		n.addPath(run.Folder, name, false)
		return
	}
	for _, folder := range filepath.SplitList(newEnvironment(run.Environ, "", "").values["PATH"]) {
		n.addPath(run.Folder, filepath.Join(folder, name), false)
	}
}
