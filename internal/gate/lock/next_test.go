package lock

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/manifest"
)

func TestNextStepSettlesEveryError(t *testing.T) {
	bare := t.TempDir()
	adopted := t.TempDir()
	if err := os.WriteFile(filepath.Join(adopted, manifest.FileName), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	link := admission.Symlink.New("")
	broken := admission.BuildFailed.New("")
	added := drift.TestAdded.New("")
	removed := drift.TestRemoved.New("")
	waived := link
	waived.Waiver = new(finding.Waiver)
	for _, c := range []struct {
		root  string
		found []finding.Finding
		want  string
	}{
		{bare, []finding.Finding{link}, "init"},
		{bare, []finding.Finding{link, broken}, "explain build-failed"},
		{bare, []finding.Finding{link.Firmly()}, "explain symlink"},
		{adopted, []finding.Finding{link}, "explain symlink"},
		{adopted, []finding.Finding{waived, added}, "lock"},
		{adopted, []finding.Finding{removed, added}, "lock --reason TEXT"},
		{adopted, []finding.Finding{removed.FixWith("Relock.", "lock")}, "lock"},
		{adopted, []finding.Finding{added.Fix("Not even `canonrun lock` helps.")}, "explain test-added"},
		{adopted, []finding.Finding{added, link}, "explain symlink"},
	} {
		if got := NextStep(c.root, c.found).Args; got != c.want {
			t.Errorf("after %v: got %q, want %q", c.found, got, c.want)
		}
	}
}

func TestEachDriftRuleHasTheCommandThatItsRemedyNames(t *testing.T) {
	for _, rule := range drift.Rules {
		_, rest, _ := strings.Cut(rule.Remedy, "`canonrun ")
		if named, _, _ := strings.Cut(rest, "`"); named != rule.Command {
			t.Errorf("%s: the remedy names %q, and the command is %q", rule.Code, named, rule.Command)
		}
	}
}
