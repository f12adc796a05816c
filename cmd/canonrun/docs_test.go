package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/canonrun/canonrun/internal/finding"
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
	page.WriteString("# Findings\n\n<!-- Generated from internal/finding by TestFindingsPageMatchesTheRules. -->\n\n" +
		"A finding prints as `file:line:col: severity: message [code]`, then its remedy. An error stops the gate; a warning does\n" +
		"not. `canonrun explain CODE` prints the same text as this page.\n")
	for _, rule := range finding.Rules() {
		fmt.Fprintf(&page, "\n## %s\n\n*%s.* %s %s\n\n**Remedy:** %s %s\n", rule.Code, rule.Severity, rule.What, rule.Why, rule.Remedy, rule.Yields)
	}
	golden(t, "../../docs/findings.md", page.String())
}
