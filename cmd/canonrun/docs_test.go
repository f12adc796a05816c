package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/canonrun/canonrun/internal/finding/rulebook"
)

var update = flag.Bool("update", false, "rewrite the generated files")

// golden requires a generated file of the project to be current.
func golden(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		if err := writeFile(path, want); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, strings.ReplaceAll(string(got), "\r\n", "\n")); diff != "" {
		t.Errorf("%s is stale; run `go test ./cmd/canonrun -run %s -update` (-want +got):\n%s", path, t.Name(), diff)
	}
}

func TestFindingsPageMatchesTheRules(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Findings\n\n<!-- Generated from the rules by TestFindingsPageMatchesTheRules. -->\n\n" +
		"A finding prints as `file:line:col: severity: message [code]`, then its remedy. An error stops the gate; a warning does\n" +
		"not. `canonrun explain CODE` prints the same text as this page.\n")
	for _, rule := range rulebook.All {
		fmt.Fprintf(&page, "\n## %s\n\n*%s.* %s %s\n\n**Remedy:** %s %s\n",
			rule.Code, rule.Severity, rule.What, rule.Why, rule.Remedy, rule.Yields)
	}
	golden(t, "../../docs/findings.md", page.String())
}

func projectFiles(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, pattern := range patterns {
		names, _ := filepath.Glob("../../" + pattern)
		if len(names) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		for _, name := range names {
			data, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			files[name] = string(data)
		}
	}
	return files
}

// TestEveryCodeHasAScript means that a rule cannot be switched off without a
// script failing, since `findings` asserts the exact set.
func TestEveryCodeHasAScript(t *testing.T) {
	asserted := map[string]bool{}
	for _, script := range projectFiles(t, "testdata/script/*/*.txtar") {
		for _, line := range regexp.MustCompile(`(?m)^findings .*$`).FindAllString(script, -1) {
			for word := range strings.FieldsSeq(line) {
				code, _, _ := strings.Cut(strings.Trim(word, "'"), "@")
				asserted[code] = true
			}
		}
	}
	for _, rule := range rulebook.All {
		if !asserted[string(rule.Code)] {
			t.Errorf("no script asserts a finding %s", rule.Code)
		}
	}
}

// A usage is canonrun with its arguments, in a code span or at the start of a line of code.
var usage = regexp.MustCompile("(?m)(?:`|^\\s*(?:\\$ |- |(?:- )?run: )?)canonrun ([^`#|>&;\\n]*)")

func TestDocumentedCommandsAndFlagsExist(t *testing.T) {
	checked := 0
	for name, page := range projectFiles(t, "README.md", "docs/*.md", "examples/ci/*.yml") {
		if filepath.Ext(name) == ".md" {
			page = codeOf(page)
		}
		for _, m := range usage.FindAllStringSubmatch(page, -1) {
			root := newRoot(process{}, nil)
			c, args, _ := root.Find(normalize(root, strings.Fields(m[1])))
			if c == root && len(args) > 0 && regexp.MustCompile(`^[a-z]+$`).MatchString(args[0]) {
				t.Errorf("%s: there is no command %q", name, args[0])
			}
			for _, arg := range args {
				flag, _, _ := strings.Cut(strings.Trim(arg, "[]"), "=")
				if flag == "--" {
					break
				}
				checked++
				if strings.HasPrefix(flag, "-") && c.Flags().Lookup(strings.TrimLeft(flag, "-")) == nil {
					t.Errorf("%s: `%s` has no flag %s", name, c.CommandPath(), flag)
				}
			}
		}
	}
	if checked < 50 {
		t.Errorf("only %d arguments were found to check", checked)
	}
}

// codeOf keeps a page's shell blocks and code spans.
func codeOf(page string) string {
	code := regexp.MustCompile("(?s)```.*?```|`[^`]+`").FindAllString(page, -1)
	return strings.Join(slices.DeleteFunc(code, func(text string) bool {
		return strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "```sh") && !strings.HasPrefix(text, "```yaml")
	}), "\n")
}

func TestLinksBetweenPagesHold(t *testing.T) {
	for name, page := range projectFiles(t, "README.md", "docs/*.md") {
		for _, m := range regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`).FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(name), m[1])); err != nil {
				t.Errorf("%s links to %s: %v", name, m[1], err)
			}
		}
	}
}
