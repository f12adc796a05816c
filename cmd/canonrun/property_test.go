package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"
)

// Each module costs go a link for each package, so there are few, with many declarations.
const propertySeeds = 5

// TestInventoryEqualsGoListing sets the inventory, read from source alone,
// against the real go test -list.
func TestInventoryEqualsGoListing(t *testing.T) {
	t.Parallel()
	environ := cleanEnviron(t)(t.TempDir())
	for seed := range propertySeeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			module := rapid.Custom(drawModule).Example(seed)
			root := t.TempDir()
			files := fstest.MapFS{}
			for _, f := range module.Files {
				files[f.Name] = &fstest.MapFile{Data: f.Data}
			}
			if err := os.CopyFS(root, files); err != nil {
				t.Fatal(err)
			}
			output := func(program string, args ...string) []byte {
				var stderr bytes.Buffer
				cmd := exec.Command(program, args...)
				cmd.Dir = root
				cmd.Env = environ
				cmd.Stderr = &stderr
				out, err := cmd.Output()
				if err != nil {
					t.Fatalf("%s: %v\n%s%s\n%s", program, err, &stderr, out, txtar.Format(module))
				}
				return out
			}
			output(binary(t), "lock")
			var inventory struct {
				TestIDs []string `json:"test_ids"`
			}
			if err := json.Unmarshal(output(binary(t), "--collect-only", "--static"), &inventory); err != nil {
				t.Fatal(err)
			}
			// vet objects to some of the names that go nevertheless lists.
			want := listedIDs(t, output("go", "test", "-json", "-vet=off", "-list", ".", "./..."))
			if diff := cmp.Diff(want, inventory.TestIDs); diff != "" {
				t.Errorf("(-go +canonrun)\n%s\n%s", diff, txtar.Format(module))
			}
			t.Logf("%d ids", len(want))
		})
	}
}

var listedName = regexp.MustCompile(`^\S+\n$`)

func listedIDs(t *testing.T, stream []byte) []string {
	t.Helper()
	var ids []string
	for line := range bytes.Lines(stream) {
		var e struct{ Package, Output string }
		if err := json.Unmarshal(line, &e); err != nil {
			t.Fatal(err)
		}
		if listedName.MatchString(e.Output) {
			ids = append(ids, e.Package+"."+strings.TrimSpace(e.Output))
		}
	}
	slices.Sort(ids)
	return ids
}

// lookAlikesOff admits the near misses that are drawn to try the edges of go's rules.
const lookAlikesOff = `version = 1
[rules]
misnamed-test = "off"
unchecked-example = "off"
unrun-suite = "off"
`

// drawModule draws a module that compiles, and each of whose files some platform builds.
func drawModule(t *rapid.T) *txtar.Archive {
	module := &txtar.Archive{}
	add := func(name, text string) {
		module.Files = append(module.Files, txtar.File{Name: name, Data: []byte(text)})
	}
	add("go.mod", "module example.com/m\n\ngo 1.24\n")
	add("canonrun.toml", lookAlikesOff)
	dirs := rapid.SampledFrom([]string{".", "a", "a/b", "internal/x", "v2", "dotted.name", "cmd/tool"})
	for _, dir := range rapid.SliceOfNDistinct(dirs, 2, 2, rapid.ID).Draw(t, "folders") {
		name := pick(t, "p", "main")
		add(path.Join(dir, "sure_test.go"), "package "+name+"\n\nimport \"testing\"\n\nfunc TestSure(*testing.T) {}\n")
		add(path.Join(dir, "testdata/fixture_test.go"), "package f\n\nimport \"testing\"\n\nfunc TestFixture(*testing.T) {}\n")
		taken := map[string]bool{}
		for i := range rapid.IntRange(6, 12).Draw(t, "files") {
			suffix, constraint := drawPlace(t)
			text := constraint + "package " + name + pick(t, "", "_test") + "\n\n" + drawDeclarations(t, i, taken)
			add(path.Join(dir, fmt.Sprint("f", i, suffix, "_test.go")), pick(t, "", "\uFEFF")+strings.ReplaceAll(text, "\n", pick(t, "\n", "\r\n")))
		}
	}
	return module
}

func pick(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }

// drawPlace limits a file by its name or by a constraint: both at once could contradict each other.
func drawPlace(t *rapid.T) (suffix, constraint string) {
	switch pick(t, "anywhere", "name", "constraint") {
	case "name":
		suffix = pick(t, "_linux", "_windows", "_arm64", "_darwin_arm64", "_linux_amd64", "_unix", "_linux_more", ".windows")
	case "constraint":
		constraint = "//go:build " + pick(t, "unix", "!linux", "race", "!race", "cgo", "!cgo", "go1.21", "!custom", "windows || amd64") + "\n\n"
	}
	return suffix, constraint
}

// forms holds tests and their look-alikes. NAME stands for what follows the
// prefix, and PKG for the way that the file names package testing.
var forms = []string{
	"func TestNAME(t *PKGT) {}",
	"func TestNAME(*PKGT) {}",
	"func\nTestNAME(\n\t_ *PKGT,\n) () {}",
	"func BenchmarkNAME(b *PKGB) {}",
	"func FuzzNAME(f *PKGF) {}",
	"func ExampleNAME() {}",
	"func ExampleNAME() {\n\t// Output:\n}",
	"func ExampleNAME() {\n\t// unordered output: x\n}",
	"func ExampleNAME() {\n\t/* Output: x */\n}",
	"func ExampleNAME() {\n\t// Output: x\n\n\t// A later remark.\n}",
	"func ExampleNAME(int) {\n\t// Output:\n}",
	"func (RECEIVER) TestNAME(t *PKGT) {}",
	"var TestNAME = func(t *PKGT) {}",
	"/*\nfunc TestNAME(t *PKGT) {}\n*/",
	"const _ = `\nfunc TestNAME(t *PKGT) {}\n`",
}

func drawDeclarations(t *rapid.T, file int, taken map[string]bool) string {
	alias := pick(t, "testing", "check", ".")
	qualifier := strings.TrimPrefix(alias+".", "..")
	receiver := fmt.Sprint("suite", file)
	text := fmt.Sprintf("import %s \"testing\"\n\ntype %s struct{ *%sT }\n", alias, receiver, qualifier)
	for range rapid.IntRange(4, 12).Draw(t, "declarations") {
		if name := rapid.StringMatching(`[AZ_9aéÉ世ǅ]{0,3}`).Draw(t, "name"); !taken[name] {
			taken[name] = true
			text += "\n" + strings.NewReplacer("NAME", name, "PKG", qualifier, "RECEIVER", receiver).Replace(pick(t, forms...)) + "\n"
		}
	}
	return text
}
