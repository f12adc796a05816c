package gotool

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// compiled is one entry of `go list -export`.
type compiled struct {
	ImportPath, Dir, BuildID, DefaultGODEBUG string
	Standard                                 bool
	Imports                                  []string
	CgoFiles, CgoLDFLAGS, CgoPkgConfig       []string
	IgnoredGoFiles, IgnoredOtherFiles        []string
}

const compiledFields = "ImportPath,Dir,BuildID,DefaultGODEBUG,Standard,Imports," +
	"CgoFiles,CgoLDFLAGS,CgoPkgConfig,IgnoredGoFiles,IgnoredOtherFiles"

// keys returns, by folder, a digest of everything that goes into a package's
// test binary and its vet checks. A package has no key if it does not compile,
// or if its link reads files that go does not track.
func (u *Unit) keys(ctx context.Context, pkgs []*Package) (map[string]string, error) {
	if len(pkgs) == 0 {
		return nil, nil
	}
	keys := map[string]string{}
	settings, err := u.settingsDigest()
	if err != nil || u.Flags.Relinks() {
		return keys, nil // Without keys every binary is linked afresh.
	}
	args := slices.Concat([]string{"list", "-e", "-test", "-deps", "-export", "-json=" + compiledFields}, u.buildFlags())
	// go list stamps the commit into a test's main package, which go test does only when told to.
	if !u.Flags.StampsCommit() {
		args = append(args, "-buildvcs=false")
	}
	for _, batch := range batches(pkgs) {
		command := u.command(slices.Concat(args, importPaths(batch))...)
		command.Deadline = buildDeadline
		out, err := proc.Output(ctx, command)
		if _, failed := errors.AsType[*proc.Failure](err); failed {
			continue // The build says why.
		} else if err != nil {
			return nil, err
		}
		g, err := u.readGraph(ctx, out)
		if err != nil {
			return nil, err
		}
		for _, p := range batch {
			if key := g.key(p, settings); key != "" {
				keys[p.Dir] = key
			}
		}
	}
	return keys, nil
}

// settingsDigest covers what the link and vet read besides compiled packages.
func (u *Unit) settingsDigest() (string, error) {
	hash := sha256.New()
	for _, name := range linkSettings {
		fmt.Fprintf(hash, "%s=%q\n", name, u.Env[name])
	}
	fmt.Fprintf(hash, "%q\n", u.Flags.Key())
	for _, file := range []string{u.tool("link"), u.tool("vet")} {
		sum, err := tree.FileQuickSum(file)
		if err != nil {
			return "", err
		}
		fmt.Fprintln(hash, sum)
	}
	return string(hash.Sum(nil)), nil
}

func (u *Unit) tool(name string) string {
	if u.Env["GOHOSTOS"] == "windows" {
		name += ".exe"
	}
	return filepath.Join(u.Env["GOTOOLDIR"], name)
}

// A graph holds the packages of one go list, by import path and by folder.
type graph struct {
	byPath  map[string]*compiled
	byDir   map[string][]*compiled
	digests map[*compiled]string
	// foreignLibraries says that CGO_LDFLAGS names libraries of its own.
	foreignLibraries bool
}

func (u *Unit) readGraph(ctx context.Context, out []byte) (*graph, error) {
	g := &graph{byPath: map[string]*compiled{}, byDir: map[string][]*compiled{}, digests: map[*compiled]string{}}
	usesCgo := false
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		c := new(compiled)
		if err := decoder.Decode(c); err != nil {
			return nil, fmt.Errorf("reading go list: %w", err)
		}
		// Of a real folder x.test and the main that go generates for x, only the first can be imported.
		if g.byPath[c.ImportPath] == nil || strings.HasSuffix(c.Dir, ".test") {
			g.byPath[c.ImportPath] = c
		}
		g.byDir[c.Dir] = append(g.byDir[c.Dir], c)
		usesCgo = usesCgo || !c.Standard && len(c.CgoFiles) > 0
	}
	if usesCgo { // Asking starts the C compiler, so it waits for a need.
		flags, err := proc.Output(ctx, u.command("env", "CGO_LDFLAGS"))
		g.foreignLibraries = err != nil || namesLibraries(strings.Fields(string(flags)))
	}
	return g, nil
}

// systemFlag matches the linker flags that reach only the operating system's own libraries.
var systemFlag = regexp.MustCompile(
	`^(-O\d?|-g|-pthread|-l(m|c|dl|rt|pthread|resolv|util|stdc\+\+|c\+\+|objc)|-framework|[A-Z][A-Za-z]+)$`)

// namesLibraries reports whether the flags may pull in an archive, which go
// test reads again on every link although no build id covers it.
func namesLibraries(flags []string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return !systemFlag.MatchString(flag) })
}

func (g *graph) key(p *Package, settings string) string {
	want := []string{p.ImportPath}
	if len(p.TestFiles) > 0 {
		want = append(want, p.ImportPath+".test")
	}
	entries := g.byDir[p.Unit.abs(p.Dir)]
	hash := sha256.New()
	fmt.Fprintf(hash, "%q\n", settings)
	for _, importPath := range want {
		i := slices.IndexFunc(entries, func(c *compiled) bool { return c.ImportPath == importPath })
		if i < 0 {
			return ""
		}
		c := entries[i]
		// A folder of test files alone has a package with nothing to compile.
		if digest := g.digest(c); digest != "" {
			fmt.Fprintf(hash, "%q\n", digest)
		} else if importPath == want[len(want)-1] {
			return ""
		}
		// vet also checks the constraints of the files that are not built.
		for _, name := range slices.Concat(c.IgnoredGoFiles, c.IgnoredOtherFiles) {
			sum, err := tree.FileQuickSum(filepath.Join(c.Dir, name))
			fmt.Fprintf(hash, "%q %s %t\n", name, sum, err == nil)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:20])
}

// digest covers the build ids of a package's whole closure: a change to the
// body of an indirect dependency need not change the package's own.
func (g *graph) digest(c *compiled) string {
	if digest, ok := g.digests[c]; ok {
		return digest
	}
	g.digests[c] = "" // This also answers an import cycle.
	foreign := len(c.CgoPkgConfig) > 0 || namesLibraries(c.CgoLDFLAGS) || g.foreignLibraries && len(c.CgoFiles) > 0
	if c.BuildID == "" && c.ImportPath != "unsafe" || foreign && !c.Standard {
		return ""
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q\n", c.ImportPath, c.BuildID, c.DefaultGODEBUG)
	for _, importPath := range c.Imports {
		if importPath == "C" {
			continue
		}
		dependency := g.byPath[importPath]
		if dependency == nil || g.digest(dependency) == "" {
			return ""
		}
		fmt.Fprint(hash, g.digest(dependency))
	}
	g.digests[c] = string(hash.Sum(nil))
	return g.digests[c]
}

// batches splits packages to fit a command line; Windows allows 32 KiB.
func batches(pkgs []*Package) [][]*Package {
	const limit = 28 << 10
	var all [][]*Package
	size := limit
	for _, p := range pkgs {
		if size += len(p.ImportPath) + 1; size > limit {
			all = append(all, nil)
			size = len(p.ImportPath)
		}
		all[len(all)-1] = append(all[len(all)-1], p)
	}
	return all
}

func importPaths(pkgs []*Package) []string {
	paths := make([]string, len(pkgs))
	for i, p := range pkgs {
		paths[i] = p.ImportPath
	}
	return paths
}
