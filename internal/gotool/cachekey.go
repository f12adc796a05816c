package gotool

import (
	"context"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// cacheKeys returns, by folder, the name under which the cache keeps each package's binary.
//
// That is the package's key, bound to this machine. A key is the same everywhere, so it leaves out the flags, and the paths that go
// compiles into a binary. It also trusts a version to stand for the toolchain or a module, although both can be edited in place.
//
// A package is left out, and so linked afresh, if not all that goes into its binary can be known.
func (u *Unit) cacheKeys(ctx context.Context, pkgs []*Package) (map[string]string, error) {
	if len(pkgs) == 0 || !u.flagsAllowKeeping() {
		return nil, nil
	}
	if u.installed == nil {
		u.installed = u.recallInstalled()
	}
	defer u.keepInstalled(u.installed)

	var variants []*packages.Package
	for _, p := range pkgs {
		variants = append(variants, p.Variants...)
	}
	local, err := u.localDigests(ctx, variants)
	if err != nil {
		return nil, err
	}

	settings := u.localSettings()
	contents := NewContents(nil)
	keys := map[string]string{}
	for _, p := range pkgs {
		key, _ := contents.Key(p) // What the key cannot see, the local digests cover or refuse.
		words := []string{key, settings, sourcesSum(p.Added)}
		for _, variant := range p.Variants {
			words = append(words, local[variant])
		}
		if !slices.Contains(words, "") {
			slices.Sort(words) // go lists the variants in no fixed order.
			keys[p.Dir] = textSum(words...)[:40]
		}
	}
	return keys, nil
}

// currentCacheKeys loads the packages again if need be, so that a file that has come or gone since Load changes the keys too.
func (u *Unit) currentCacheKeys(ctx context.Context, pkgs []*Package) (map[string]string, error) {
	if u.asked != nil && u.asked.holds() {
		return u.cacheKeys(ctx, pkgs)
	}
	roots, err := u.list(ctx, importPaths(pkgs))
	if err != nil {
		return nil, ctx.Err() // Without keys nothing is kept, and the next run says what no longer loads.
	}

	added := map[string]map[string]string{}
	for _, p := range pkgs {
		added[p.Dir] = p.Added
	}
	current := u.groupByFolder(roots)
	for _, p := range current {
		p.Added = added[p.Dir]
	}
	return u.cacheKeys(ctx, current)
}

// flagsAllowKeeping is false if a flag has the build read something that no key covers.
func (u *Unit) flagsAllowKeeping() bool {
	return !u.Flags.Relinks() && !u.Flags.StampsCommit() && u.Flags.Get("compiler") != "gccgo"
}

// compilerVariables change what the Go or C compiler makes. `go env` does not have the first, and starts the C compiler for the second.
var compilerVariables = []string{
	"GOCOMPILEDEBUG", "GOCLOBBERDEADHASH", "GOSSAFUNC", "GOSSADIR", "GOSSAHASH",
	"CGO_CFLAGS", "CGO_CPPFLAGS", "CGO_CXXFLAGS", "CGO_FFLAGS", "CGO_LDFLAGS",
}

// localSettings digests the flags, the tools and the witness.
func (u *Unit) localSettings() string {
	dir, _ := tree.Relative(u.Root, u.dir()) // A pattern in -gcflags is read from there.
	words := append(u.Flags.Key(), u.Flags.Get("cover"), dir, u.Env["GOROOT"], sourcesSum(u.witnessSources()))
	for _, name := range compilerVariables {
		words = append(words, proc.Getenv(u.Environ, name))
	}

	// GOENV is the file of `go env -w`, which can set those variables too.
	files := []string{u.tool("compile"), u.tool("link"), u.tool("vet"), u.Env["GOENV"]}
	if command := strings.Fields(u.Env["CC"]); len(command) > 0 && u.Env["CGO_ENABLED"] == "1" {
		compiler, _ := exec.LookPath(command[0]) // The standard library has C too.
		files = append(files, compiler)
	}
	return textSum(append(words, u.installed.quickSums(files)...)...)
}

// localDigests says of each package, with all that it imports, how this machine has it. It gives "" where that cannot be known.
func (u *Unit) localDigests(ctx context.Context, roots []*packages.Package) (map[*packages.Package]string, error) {
	all := slices.Collect(packages.Postorder(roots))
	own := make([]string, len(all))
	hasC := make([]bool, len(all))
	trimmed := u.Flags.Get("trimpath") != ""
	group := fault.NewGroup()
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range all {
		group.Go(func() error {
			own[i] = u.localDigest(p, trimmed)
			mayUseC := !u.isStandard(p) && u.installed.mayUseC(slices.Concat(p.GoFiles, p.OtherFiles))
			hasC[i] = mayUseC && readsUnlistedFiles(p)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	var withC []string
	for i, p := range all {
		if hasC[i] {
			withC = append(withC, p.PkgPath)
		}
	}
	compiledC, err := u.compileC(ctx, withC)
	if err != nil {
		return nil, err
	}

	digests := map[*packages.Package]string{}
	for i, p := range all { // Each comes after its imports.
		words := []string{own[i]}
		if hasC[i] {
			words = append(words, compiledC[p.PkgPath])
		}
		for _, imported := range p.Imports {
			words = append(words, digests[imported])
		}
		if len(p.Errors) == 0 && !slices.Contains(words, "") {
			slices.Sort(words)
			digests[p] = textSum(words...)
		}
	}
	return digests, nil
}

// localDigest covers where one package lies, and its files if its key has only a version for them.
// trimmed says that go compiles no folder's path into the binary.
func (u *Unit) localDigest(p *packages.Package, trimmed bool) string {
	words := []string{p.PkgPath}
	if !trimmed {
		words = append(words, p.Dir)
	}
	if p.Module != nil && p.Module.Replace != nil {
		words = append(words, p.Module.Replace.Path) // debug.ReadBuildInfo shows it.
	}
	if u.isStandard(p) || u.isDownloaded(p.Module) {
		words = append(words, u.installed.quickSums(slices.Concat(p.GoFiles, p.OtherFiles, p.EmbedFiles))...)
	}
	return textSum(words...)
}
