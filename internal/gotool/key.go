package gotool

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"

	"github.com/canonrun/canonrun/internal/tree"
)

// Parts maps the name of each thing that goes into a binary to a digest of it. Neither holds an absolute path.
type Parts map[string]string

// Digest covers every name and value.
func (p Parts) Digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(p)) {
		fmt.Fprintf(hash, "%q %q\n", name, p[name])
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Contents gives each test binary a key: a digest of what it is made of, known with nothing compiled, and the same on every machine.
// Reuse and the binary cache both go by it. It is not for concurrent use.
type Contents struct {
	// sums holds the hashes of the files that are watched for drift, by their path from the root.
	sums map[string]string
	// unwatched holds those of the other files that were read, by their absolute path.
	unwatched map[string]string
	nodes     map[*packages.Package]*node
	units     map[*Unit]Parts
}

// A node is one compiled package.
type node struct {
	own Parts
	// digest covers all that it imports too.
	digest string
	// unseen says why no digest covers it, if none does.
	unseen string
}

// NewContents takes the SHA-256 of the files under the root, by their path from there.
func NewContents(sums map[string]string) *Contents {
	return &Contents{sums: sums, unwatched: map[string]string{}, nodes: map[*packages.Package]*node{}, units: map[*Unit]Parts{}}
}

// Key digests all that the package's binary and its vet checks are made of, flags apart. If it cannot, unseen says why.
func (c *Contents) Key(p *Package) (key, unseen string) {
	parts := c.underTest(p)
	for _, variant := range p.Variants {
		n := c.node(p.Unit, variant)
		parts["package "+variant.ID] = n.digest
		unseen = cmp.Or(unseen, n.unseen)
	}
	return parts.Digest(), unseen
}

// Parts names what the keys of the packages cover.
func (c *Contents) Parts(pkgs ...*Package) Parts {
	parts := Parts{}
	seen := map[*packages.Package]bool{}
	for _, p := range pkgs {
		maps.Copy(parts, c.underTest(p))
		packages.Visit(p.Variants, func(imported *packages.Package) bool {
			first := !seen[imported]
			if first {
				seen[imported] = true
				maps.Copy(parts, c.node(p.Unit, imported).own)
			}
			return first
		}, nil)
	}
	return parts
}

// Changed reports whether a file that no rescan watches is other than it was when it went into a key.
func (c *Contents) Changed() bool {
	for file, sum := range c.unwatched {
		if fileSum(file) != sum {
			return true
		}
	}
	return false
}

// underTest returns the parts that count for a package only in its own test binary, and not where it is imported.
func (c *Contents) underTest(p *Package) Parts {
	u := p.Unit
	if c.units[u] == nil {
		c.units[u] = c.unitParts(p)
	}
	parts := maps.Clone(c.units[u])
	for _, variant := range p.Variants {
		// vet checks the constraints of the files that are not built.
		c.addFiles(parts, u, variant, "", variant.IgnoredFiles)
		if variant.Name == "main" && variant.PkgPath == p.ImportPath {
			c.addFiles(parts, u, variant, "", []string{filepath.Join(variant.Dir, "default.pgo")})
		}
	}
	return parts
}

// unitParts returns those that all packages of p's unit share.
func (c *Contents) unitParts(p *Package) Parts {
	u := p.Unit
	var toolchain []string
	for _, name := range toolchainSettings {
		toolchain = append(toolchain, u.Env[name])
	}
	parts := Parts{
		"the go and godebug lines of " + u.File: godebugLines(p.mainFile()),
		"the toolchain of " + u.File:            textSum(toolchain...),
	}
	for _, file := range u.Flags.KeyFiles() {
		parts["the profile of -"+file.Name] = c.sum(u, file.Value)
	}
	return parts
}

// mainFile is the absolute path of the go.work or go.mod that governs the package. A go.mod may lie above the root.
func (p *Package) mainFile() string {
	if module := p.Variants[0].Module; module != nil && !p.Unit.isWorkspace() {
		return module.GoMod
	}
	return p.Unit.abs(p.Unit.File)
}

// godebugLines digests the lines of a go.mod or go.work that set a binary's GODEBUG.
func godebugLines(name string) string {
	data, _ := os.ReadFile(name) // go has loaded it.
	file, err := modfile.ParseLax(name, data, nil)
	if err != nil {
		return textSum(string(data))
	}
	var words []string
	for _, statement := range file.Syntax.Stmt {
		switch statement := statement.(type) {
		case *modfile.Line:
			if verb := statement.Token[0]; verb == "go" || verb == "godebug" {
				words = append(words, statement.Token...)
			}
		case *modfile.LineBlock:
			if statement.Token[0] == "godebug" {
				for _, line := range statement.Line {
					words = append(words, line.Token...)
				}
			}
		}
	}
	return textSum(words...)
}

func (c *Contents) node(u *Unit, p *packages.Package) *node {
	if n := c.nodes[p]; n != nil {
		return n
	}
	n := &node{own: Parts{}, unseen: p.PkgPath + " does not load"}
	c.nodes[p] = n // An import cycle ends here.
	if len(p.Errors) > 0 {
		return n
	}
	n.unseen = c.describe(n.own, u, p)
	all := maps.Clone(n.own)
	for _, name := range slices.Sorted(maps.Keys(p.Imports)) {
		imported := c.node(u, p.Imports[name])
		all["import "+name] = imported.digest
		n.unseen = cmp.Or(n.unseen, imported.unseen)
	}
	n.digest = all.Digest()
	return n
}

// describe adds the parts of one package, without those of its imports.
func (c *Contents) describe(parts Parts, u *Unit, p *packages.Package) (unseen string) {
	if u.isStandard(p) {
		return "" // The toolchain's version stands for it.
	}
	if m := p.Module; m != nil {
		source := cmp.Or(m.Replace, m)
		sum := downloadedSum(u, m)
		name := "module " + m.Path
		if m.Main {
			name = "the go line of " + name
		}
		parts[name] = textSum(m.Version, m.GoVersion, source.Version, sum)
		if sum != "" {
			return ""
		}
	}
	files := ownFiles(p, p.GoFiles, p.OtherFiles)
	kind := "files"
	if slices.ContainsFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
		kind = "files and tests"
	}
	c.addFiles(parts, u, p, kind, slices.Concat(files, p.EmbedFiles))
	if readsUnlistedFiles(p) {
		return p.PkgPath + " has C or assembly, which can include files that go does not name"
	}
	return ""
}

// downloadedSum returns the checksum of a module that is compiled from the module cache, and otherwise "".
func downloadedSum(u *Unit, m *packages.Module) string {
	if !u.isDownloaded(m) {
		return ""
	}
	sum, _ := os.ReadFile(strings.TrimSuffix(cmp.Or(m.Replace, m).GoMod, ".mod") + ".ziphash") // Without it, the files are hashed.
	return string(sum)
}

// addFiles adds a part for each file. Unless kind is empty it adds the list of their names too, so that a removed file can be named.
func (c *Contents) addFiles(parts Parts, u *Unit, p *packages.Package, kind string, files []string) {
	var names []string
	for _, file := range files {
		name, inside := tree.Relative(u.Root, file)
		if !inside {
			below, _ := tree.Relative(p.Dir, file)
			name = path.Join(p.PkgPath, below)
		}
		parts[name] = c.sum(u, file)
		names = append(names, name)
	}
	if len(names) > 0 && kind != "" {
		parts["the list of "+p.PkgPath+"'s "+kind] = textSum(names...)
	}
}

func (c *Contents) sum(u *Unit, file string) string {
	if name, inside := tree.Relative(u.Root, file); inside && c.sums[name] != "" {
		return c.sums[name]
	}
	if c.unwatched[file] == "" {
		c.unwatched[file] = fileSum(file)
	}
	return c.unwatched[file]
}

// fileSum has one answer for all files that cannot be read: go builds with none of them.
func fileSum(file string) string {
	sum, err := tree.FileSHA256(file)
	if err != nil {
		return "unreadable"
	}
	return sum
}

func textSum(words ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", words)))
}
