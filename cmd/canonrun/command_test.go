package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/finding/rulebook"
)

// TestCommand holds the command line: roots, flags, output and evidence.
func TestCommand(t *testing.T) { runScripts(t, "command") }

func TestExplainCoversEveryCode(t *testing.T) {
	t.Parallel()
	explain := func(args ...string) string {
		cmd := exec.Command(binary(t), append([]string{"explain"}, args...)...)
		cmd.Dir = t.TempDir()
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("explain %v: %v", args, err)
		}
		return string(out)
	}
	list := explain()
	for _, rule := range rulebook.All {
		code := string(rule.Code)
		if !regexp.MustCompile(`(?m)^` + code + ` +` + string(rule.Severity) + ` `).MatchString(list) {
			t.Errorf("the list lacks %s with its severity", code)
		}
		text := explain("[" + code + "]") // As pasted from a finding.
		for _, part := range []string{code, rule.What, rule.Why, rule.Remedy} {
			if part == "" || !strings.Contains(text, part) {
				t.Errorf("explain %s lacks a part, %q:\n%s", code, part, text)
			}
		}
	}
}
