package lock

import (
	"testing"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/manifest"
)

func TestWaiversMatchOddPathsOnceWritten(t *testing.T) {
	for _, file := range []string{"a b/é_test.go", `quo"te_test.go`, "[id]/a_test.go", `back\slash`, "new\nline", "bad\xff"} {
		waivers := proposeWaivers([]finding.Finding{admission.Symlink.New("").At(file, 0)}, rulebook.All)
		text := renderManifest(&manifest.Manifest{Waivers: waivers}, rulebook.All)
		m, problems := manifest.Parse(text, rulebook.All)
		if m == nil || !m.Waivers[0].Paths.Match(file) || m.Waivers[0].Paths.Match("other") {
			t.Errorf("%q: problems %v in:\n%s", file, problems, text)
		}
	}
}

func TestAttributesKeepWhatIsThere(t *testing.T) {
	for existing, want := range map[string]string{
		"":                             "canonrun.lock merge=union\n",
		"* text":                       "* text\ncanonrun.lock merge=union\n",
		"* text\r\n":                   "* text\r\ncanonrun.lock merge=union\r\n",
		"canonrun.lock\tmerge=union\n": "canonrun.lock\tmerge=union\n",
	} {
		if got := string(withMergeAttribute([]byte(existing))); got != want {
			t.Errorf("%q became %q, want %q", existing, got, want)
		}
	}
}
