package gotool

import (
	"context"
	"errors"
	"fmt"
	"go/version"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Package is one folder that `./...` matches.
type Package struct {
	Unit *Unit
	// Dir and TestFiles are relative to the root.
	Dir, ImportPath string
	TestFiles       []string
	// Errors holds what go found wrong with the package itself, short of compiling it.
	Errors []string
	// Variants holds the package, its test variants and its generated main, each with all that it imports.
	Variants []*packages.Package
	// Added holds, by name, the source of files that a Builder compiles as if they lay in the folder.
	Added map[string]string
}

// A Loaded is what go builds of one unit.
type Loaded struct {
	Packages []*Package
	Inputs   tree.Inputs
	// Problem is go's message if it could not load the unit at all.
	Problem string
}

// Load asks go which files of the unit it builds. It compiles nothing.
func (u *Unit) Load(ctx context.Context) (Loaded, error) {
	env, err := goEnv(ctx, u.dir(), u.goEnviron())
	if failure, ok := errors.AsType[*proc.Failure](err); ok {
		return Loaded{Problem: failure.Stderr}, nil
	} else if err != nil {
		return Loaded{}, err
	}
	u.Env = env
	if version.Compare(u.Env.Release(), "go"+oldestGo) < 0 {
		return Loaded{}, fmt.Errorf("%s would be built with %s, and canonrun needs go%s or later: "+
			"put a newer go on PATH, or set GOTOOLCHAIN",
			u.File, u.Env["GOVERSION"], oldestGo)
	}
	patterns := u.patterns()
	roots, err := u.listOrRecall(ctx, patterns)
	if ctx.Err() != nil {
		return Loaded{}, ctx.Err()
	}
	if err == nil && !slices.ContainsFunc(roots, func(p *packages.Package) bool { return p.Dir != "" }) {
		// go/packages takes some failures of the go command for an empty answer.
		_, err = proc.Output(ctx, u.command(slices.Concat([]string{"list", "-find"}, u.buildFlags(), patterns)...))
	}
	if err != nil {
		return Loaded{Problem: loadProblem(err)}, nil
	}

	roots = u.withoutExcluded(roots)
	loaded := Loaded{Packages: u.groupByFolder(roots), Inputs: u.inputs(roots)}
	for _, root := range roots {
		if root.Dir == "" && len(root.Errors) > 0 {
			loaded.Problem = root.Errors[0].Msg
		}
	}
	return loaded, nil
}

// wanted returns the patterns to load, by folder from the root.
func (u *Unit) wanted() []string {
	if u.Only != nil {
		return u.Only
	}
	var all []string
	for _, module := range u.Modules {
		all = append(all, path.Join(module.Dir, "..."))
	}
	return all
}

// patterns spells them from go's own folder.
func (u *Unit) patterns() (patterns []string) {
	for _, pattern := range u.wanted() {
		rel, _ := filepath.Rel(u.dir(), u.abs(pattern))
		patterns = append(patterns, "./"+filepath.ToSlash(rel))
	}
	return patterns
}

func loadProblem(err error) string {
	if failure, ok := errors.AsType[*proc.Failure](err); ok {
		return failure.Stderr
	}
	message := err.Error()
	if _, stderr, ok := strings.Cut(message, "stderr: "); ok {
		message = stderr
	}
	return strings.TrimSpace(message)
}

// list returns the packages that match, with their test variants and all that they import.
func (u *Unit) list(ctx context.Context, patterns []string) ([]*packages.Package, error) {
	roots, err := u.listTogether(ctx, patterns)
	if err != nil && strings.Contains(err.Error(), "conflicting information") {
		return u.listApart(ctx, patterns)
	}
	return roots, err
}

func (u *Unit) listTogether(ctx context.Context, patterns []string) ([]*packages.Package, error) {
	ctx, cancel := proc.WithTimeout(ctx, queryDeadline)
	defer cancel()
	return packages.Load(&packages.Config{
		Context: ctx, Dir: u.dir(), Env: u.goEnviron(), BuildFlags: u.buildFlags(), Tests: true,
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps |
			packages.NeedEmbedFiles | packages.NeedEmbedPatterns | packages.NeedModule,
	}, patterns...)
}

// listApart serves a real folder x.test beside x, whose generated main package
// has the same id.
func (u *Unit) listApart(ctx context.Context, patterns []string) ([]*packages.Package, error) {
	out, err := proc.Output(ctx, u.command(slices.Concat([]string{"list", "-e", "-find"}, u.buildFlags(), patterns)...))
	if err != nil {
		return nil, err
	}
	var roots []*packages.Package
	for _, clashing := range []bool{false, true} {
		paths := slices.DeleteFunc(strings.Fields(string(out)), func(p string) bool { return strings.HasSuffix(p, ".test") != clashing })
		some, err := u.listTogether(ctx, paths)
		if err != nil {
			return nil, err
		}
		roots = append(roots, some...)
	}
	return roots, nil
}

// groupByFolder makes one Package of a package, its test variants and its generated main. The result is sorted.
func (u *Unit) groupByFolder(roots []*packages.Package) []*Package {
	byDir := map[string]*Package{}
	for _, root := range roots {
		dir, inside := tree.Relative(u.Root, root.Dir)
		if root.Dir == "" || !inside {
			continue
		}
		p := byDir[dir]
		if p == nil {
			p = &Package{Unit: u, Dir: dir, ImportPath: root.PkgPath}
			byDir[dir] = p
		}
		p.Variants = append(p.Variants, root)
		if len(root.PkgPath) < len(p.ImportPath) { // The others add _test or .test.
			p.ImportPath = root.PkgPath
		}
		for _, file := range root.GoFiles {
			if name, _ := tree.Relative(u.Root, file); strings.HasSuffix(name, "_test.go") && !slices.Contains(p.TestFiles, name) {
				p.TestFiles = append(p.TestFiles, name)
			}
		}
		for _, e := range root.Errors {
			if message := u.Relocate(strings.TrimPrefix(e.Error(), "-: ")); !slices.Contains(p.Errors, message) {
				p.Errors = append(p.Errors, message)
			}
		}
	}
	return slices.SortedFunc(maps.Values(byDir), func(a, b *Package) int { return strings.Compare(a.Dir, b.Dir) })
}

// withoutExcluded drops the folders whose Go files are all excluded. They stay inputs where others import them.
func (u *Unit) withoutExcluded(roots []*packages.Package) []*packages.Package {
	wanted := map[string]bool{"": true}
	for _, root := range roots {
		dir, _ := tree.Relative(u.Root, root.Dir)
		// go names no file of a package that it cannot make sense of.
		if len(root.Errors) > 0 && !u.Excluded(path.Join(dir, "_.go")) {
			wanted[root.Dir] = true
		}
		for _, file := range root.GoFiles {
			if name, _ := tree.Relative(u.Root, file); filepath.Dir(file) == root.Dir && !u.Excluded(name) {
				wanted[root.Dir] = true
			}
		}
	}
	return slices.DeleteFunc(roots, func(root *packages.Package) bool { return !wanted[root.Dir] })
}

func (u *Unit) inputs(roots []*packages.Package) tree.Inputs {
	inputs := tree.Inputs{Files: map[string]bool{}, Dirs: map[string]bool{}}
	for p := range packages.Postorder(roots) {
		dir, inside := tree.Relative(u.Root, p.Dir)
		if p.Dir == "" || !inside || u.isCached(p.Dir) {
			continue
		}
		inputs.Dirs[dir] = true
		for _, file := range slices.Concat(p.GoFiles, p.OtherFiles, p.EmbedFiles) {
			if name, inside := tree.Relative(u.Root, file); inside && !u.isCached(file) {
				inputs.Files[name] = true
			}
		}
		for _, pattern := range p.EmbedPatterns {
			name, _ := tree.Relative(p.Dir, pattern)
			inputs.Embeds = append(inputs.Embeds, path.Join(dir, strings.TrimPrefix(name, "all:")))
		}
	}
	slices.Sort(inputs.Embeds)
	inputs.Embeds = slices.Compact(inputs.Embeds)
	return inputs
}

// isCached reports whether a path lies in one of go's caches, unless the root itself does.
func (u *Unit) isCached(file string) bool {
	return slices.ContainsFunc([]string{u.Env["GOCACHE"], u.Env["GOMODCACHE"]}, func(cache string) bool {
		_, inCache := tree.Relative(cache, file)
		_, rootInCache := tree.Relative(cache, u.Root)
		return inCache && !rootInCache
	})
}

// Relocate rewrites the positions in go's output, which are absolute or
// relative to go's folder, to be relative to the root.
func (u *Unit) Relocate(output string) string {
	const rootMark = "\x00" // It stands where the root's path was.
	var out strings.Builder
	from, _ := tree.Relative(u.Root, u.dir())
	for line := range strings.Lines(strings.ReplaceAll(output, u.Root+string(filepath.Separator), rootMark)) {
		file, rest, found := strings.Cut(line, ".go:")
		isPath := found && !strings.ContainsAny(file, "\t:") && !strings.HasPrefix(file, "#")
		isAbsolute := strings.Contains(file, rootMark) || filepath.IsAbs(file)
		if isPath && !isAbsolute {
			line = path.Join(from, filepath.ToSlash(file)) + ".go:" + rest
		}
		out.WriteString(strings.ReplaceAll(line, rootMark, ""))
	}
	return out.String()
}
