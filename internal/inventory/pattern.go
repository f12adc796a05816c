package inventory

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/canonrun/canonrun/internal/tree"
)

// A Pattern is a package pattern of the command line. Unlike go's, a wildcard
// reaches into nested modules, unless it is made with LikeGo.
type Pattern struct {
	Text string
	// All says that it cannot leave any package out.
	All bool

	byDir bool
	expr  *regexp.Regexp
	// base is the folder or import path under which a wildcard matches. It is empty for a pattern without one.
	base string
	// stopsAtModules keeps a wildcard out of the modules below its base that go would not look into.
	stopsAtModules bool
}

// NewPattern reads a pattern that was given in the folder cwd.
func NewPattern(text, root, cwd string) (Pattern, error) {
	p := Pattern{Text: text}
	name := strings.TrimSuffix(filepath.ToSlash(text), "/")
	if strings.HasSuffix(name, "_test.go") {
		return p, fmt.Errorf("%s is a file: name its package, and choose tests with --run", text)
	}
	first, _, _ := strings.Cut(name, "/")
	p.byDir = first == "." || first == ".." || filepath.IsAbs(text)
	if p.byDir {
		var inside bool
		name, inside = tree.Relative(root, absolute(text, cwd))
		if !inside {
			return p, fmt.Errorf("%s is outside the root, %s: run canonrun there with -C", text, root)
		}
	}

	isKeyword := !p.byDir && (name == "all" || name == "work")
	p.All = name == "..." || isKeyword
	if before, _, wild := strings.Cut(name, "..."); wild || isKeyword {
		p.base = path.Dir(before + "x")
	}
	expr := regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD"))
	if prefix, ok := strings.CutSuffix(expr, `/\.\.\.`); ok {
		expr = prefix + `(/.*)?`
	}
	p.expr = regexp.MustCompile("^" + strings.ReplaceAll(expr, `\.\.\.`, ".*") + "$")
	return p, nil
}

func absolute(pattern, cwd string) string {
	if !filepath.IsAbs(pattern) {
		return tree.Spell(filepath.Join(cwd, pattern))
	}
	dir, wildcard := strings.CutSuffix(pattern, "...")
	if resolved, err := tree.Resolve(dir); err == nil && wildcard {
		return filepath.Join(resolved, "...")
	} else if err == nil {
		return resolved
	}
	return pattern
}

// LikeGo returns the pattern as go reads it.
func (p Pattern) LikeGo() Pattern {
	if p.base != "" && strings.Contains(p.Text, "...") {
		p.stopsAtModules = true
		p.All = false
	}
	return p
}

// Matches reports whether the pattern names the package.
func (p Pattern) Matches(pkg *Package) bool {
	if p.stopsAtModules && p.isNested(pkg.Module) {
		return false
	}
	if p.byDir {
		return p.expr.MatchString(pkg.Dir)
	}
	return p.All || p.expr.MatchString(pkg.ImportPath)
}

// isNested reports whether a module lies below the pattern's base, and outside the workspace that go would use there.
func (p Pattern) isNested(m *tree.Module) bool {
	switch {
	case m == nil:
		return false
	case p.byDir:
		inWorkspace := m.Work != "" && tree.Under(p.base, path.Dir(m.Work))
		return !tree.Under(p.base, m.Dir) && !inWorkspace
	}
	return m.Work == "" && m.Dir != "." && !tree.Under(p.base, m.Path)
}

// Within returns a pattern by folder, from the root, that has go find a package which this one matches, and few others.
func (p Pattern) Within(pkg *Package) string {
	switch {
	case p.base == "":
		return pkg.Dir
	case p.byDir && tree.Under(p.base, pkg.Module.Dir):
		return path.Join(p.base, "...")
	}
	return path.Join(pkg.Module.Dir, "...")
}
