package inventory

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/canonrun/canonrun/internal/tree"
)

// A Pattern is a package pattern of the command line. Unlike go's, a wildcard
// reaches into nested modules.
type Pattern struct {
	Text string
	// All says that it cannot leave any package out.
	All bool

	byDir bool
	expr  *regexp.Regexp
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
	expr := regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD"))
	if prefix, ok := strings.CutSuffix(expr, `/\.\.\.`); ok {
		expr = prefix + `(/.*)?`
	}
	p.expr = regexp.MustCompile("^" + strings.ReplaceAll(expr, `\.\.\.`, ".*") + "$")
	return p, nil
}

func absolute(pattern, cwd string) string {
	if !filepath.IsAbs(pattern) {
		return filepath.Join(cwd, pattern)
	}
	dir, wildcard := strings.CutSuffix(pattern, "...")
	if resolved, err := tree.Resolve(dir); err == nil && wildcard {
		return filepath.Join(resolved, "...")
	} else if err == nil {
		return resolved
	}
	return pattern
}

// Matches reports whether the pattern names the package.
func (p Pattern) Matches(pkg *Package) bool {
	if p.byDir {
		return p.expr.MatchString(pkg.Dir)
	}
	return p.All || p.expr.MatchString(pkg.ImportPath)
}
