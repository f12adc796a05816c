package gotool

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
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

// Contents says, with nothing compiled, what test binaries are made of. It is not for concurrent use.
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
	parts := c.surroundings(p)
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
		maps.Copy(parts, c.surroundings(p))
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

// surroundings holds what bears on a package only where it is the one under test.
func (c *Contents) surroundings(p *Package) Parts {
	u := p.Unit
	if c.units[u] == nil {
		c.units[u] = Parts{"the go and godebug lines of " + u.File: u.directives()}
		var values []string
		for _, name := range linkSettings {
			if name != "GOROOT" {
				values = append(values, u.Env[name])
			}
		}
		c.units[u]["the toolchain of "+u.File] = textSum(values...)
		for _, file := range u.Flags.KeyFiles() {
			c.units[u]["the profile of -"+file.Name] = c.sum(u, file.Value)
		}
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

// directives digests the lines of go.mod or go.work that set a binary's GODEBUG.
func (u *Unit) directives() string {
	data, _ := os.ReadFile(u.abs(u.File)) // go has loaded it.
	file, err := modfile.ParseLax(u.File, data, nil)
	if err != nil {
		return textSum(string(data))
	}
	var words []string
	for _, statement := range file.Syntax.Stmt {
		if line, ok := statement.(*modfile.Line); ok && (line.Token[0] == "go" || line.Token[0] == "godebug") {
			words = append(words, line.Token...)
		} else if block, ok := statement.(*modfile.LineBlock); ok && block.Token[0] == "godebug" {
			for _, line := range block.Line {
				words = append(words, line.Token...)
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
	c.nodes[p] = n // This also answers an import cycle.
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
	for _, file := range files {
		if reachesOut(file, files) {
			return p.PkgPath + " has C or assembly, which can include files that go does not name"
		}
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

// addFiles also adds the list of their names, under the kind of file, so that one that went is a change too.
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

var (
	importsC = regexp.MustCompile(`(?m)^\s*(import\b\s*\(?\s*)?(/\*.*\*/\s*)?["` + "`" + `]C["` + "`" + `]\s*(\)|;|/[/*]|$)`)
	includes = regexp.MustCompile(`#\s*include\s*"([^"]*)"`)
)

// reachesOut reports whether compiling the file can read others than those of its package and the toolchain.
func reachesOut(file string, siblings []string) bool {
	extension := filepath.Ext(file)
	if strings.HasSuffix(file, "_test.go") || !slices.Contains([]string{".go", ".s", ".h"}, extension) {
		return false
	}
	data, err := os.ReadFile(file)
	if err != nil || extension == ".go" {
		return err != nil || (bytes.Contains(data, []byte(`"C"`)) || bytes.Contains(data, []byte("`C`"))) && importsC.Match(data)
	}
	return slices.ContainsFunc(includes.FindAllSubmatch(data, -1), func(match [][]byte) bool {
		name := string(match[1])
		return !slices.Contains([]string{"textflag.h", "funcdata.h", "go_asm.h"}, name) &&
			!slices.Contains(siblings, filepath.Join(filepath.Dir(file), name))
	})
}

// fileSum has one answer for all files that cannot be read: go builds with none of them.
func fileSum(file string) string {
	data, err := os.ReadFile(file)
	if err != nil {
		return "unreadable"
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

func textSum(words ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", words)))
}
