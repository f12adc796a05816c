package manifest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/manifest"
)

const everyKey = `version = 1
exclude = ["third_party/**", "gen"]
support_files = ["**/export_test.go"]

[rules]
skipped-test = "error"

[[role]]
name = "e2e"
paths = ["test/e2e/**"]
pinned = true
rules = { skipped-test = "warn" }

[[role]]
name = "unit"
paths = ["**"]

[[profile]]
name = "live"
tags = ["live", "db"]
race = true
short = true
platforms = ["linux/amd64"]
timeout = "2m"
env = { MODE = "a<b" }
build_flags = ["-ldflags=-s", "-trimpath"]
rules = { skipped-test = "off" }

[[waiver]]
rule = "skipped-test"
tests = ["example.com/shop/db.TestReplica"]
paths = ["db"]
reason = "needs a second host"
owner = "ops"
expires = 2030-01-31
`

func mustParse(t *testing.T, text string) *manifest.Manifest {
	t.Helper()
	m, problems := manifest.Parse([]byte(text), rulebook.All)
	if m == nil {
		t.Fatalf("%q: %v", text, problems)
	}
	return m
}

// Committed locks hold digests, so no later release may change these.
func TestDigestIsStable(t *testing.T) {
	for text, want := range map[string]string{
		"version = 1": "44136fa355b3678a1146ad16f7e8649e", everyKey: "97d5219f9f67bfc71eac9aefb2a09b1e",
	} {
		if got := mustParse(t, text).Digest(); got != want {
			t.Errorf("digest %s, want %s, of:\n%s", got, want, text)
		}
	}
}

func TestDigestSeesMeaningAlone(t *testing.T) {
	clean := mustParse(t, everyKey).Digest()
	for _, c := range []struct {
		from, to string
		same     bool
	}{
		{"version", "\uFEFF# A comment.\nversion", true},
		{"\n", "\r\n", true},
		{`"third_party/**", "gen"`, `"./gen/", 'third_party\...', "gen"`, true},
		{`"test/e2e/**"`, `'.\test\e2e\'`, true},
		{`"live", "db"`, `"db", "live"`, true},
		{`"2m"`, `"120s"`, true},
		{"2030-01-31", `"2030-01-31"`, true},
		{"a second", "a  second", true},
		{"[rules]", "[reuse]\nignore_paths = []\nignore_env = []\n[rules]", true},
		{"[rules]", "[reuse]\nignore_paths = ['web']\n[rules]", false},
		{"[rules]", "[reuse]\nignore_env = ['A']\n[rules]", false},
		{`"gen"`, `"gen2"`, false},
		{`["**/export_test.go"]`, "[]", false},
		{"pinned = true", "", false},
		{"race = true", "", false},
		{`"off"`, `"warn"`, false},
		{"a<b", "a", false},
		{`"-ldflags=-s", "-trimpath"`, `"-trimpath", "-ldflags=-s"`, false},
		{"2030", "2031", false},
	} {
		if got := mustParse(t, strings.ReplaceAll(everyKey, c.from, c.to)).Digest(); (got == clean) != c.same {
			t.Errorf("%q for %q: same is %t, want %t", c.to, c.from, got == clean, c.same)
		}
	}
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(everyKey)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	if mustParse(t, string(wide)).Digest() != clean {
		t.Error("UTF-16 changes the digest")
	}
}

func TestProblemsHavePositions(t *testing.T) {
	const v, waiver = "version = 1\n", "version = 1\n[[waiver]]\nreason = 'x'\n"
	for text, want := range map[string]string{
		"":                                 "1:1",
		"version = 2\nnew = 1":             "1:1",
		"\uFEFFversion = 1\r\n  x = 1\r\n": "2:3",
		v + "exclude = 'a'":                "2:1",
		v + "exclude = [\n'a',\n 1, '[', '!a', 'C:/a', '']":                          "4:2 4:5 4:10 4:16 4:24",
		v + `exclude = ["a\tb"]`:                                                     "2:12",
		v + "[rules]\nexclude = []\nskip-test = 'off'":                               "3:1 4:1",
		v + "[rules]\nsymlink = 'warn'\nskipped-test = 'no'":                         "3:1 4:1",
		v + "[reuse]\nignore_paths = ['../a']\nignore_env = ['$A']\nignore = []":     "3:17 4:15 5:1",
		v + "[role]\nname = 'a'":                                                     "2:2",
		v + "[[role]]\nname = 'a b'":                                                 "2:3 3:1",
		v + "[[profile]]\nname = 'a'\n[[profile]]\nname = 'a'":                       "5:1",
		v + "[[profile]]\nname = 'a'\ntimeout = '5'\ntags = ['a,b']\nplatforms = []": "4:1 5:9 6:1",
		v + "[[profile]]\nname = 'a'\nbuild_flags = ['-race', '--shard=1/']":         "4:16 4:25",
		v + "[[waiver]]\nrule = 'skipped-test'\nreason = ' '":                        "4:1",
		waiver + "rule = 'skipped-test'\ntests = []\nexpires = '31/01/2030'":         "5:1 6:1",
	} {
		_, problems := manifest.Parse([]byte(text), rulebook.All)
		var got []string
		for _, p := range problems {
			got = append(got, fmt.Sprintf("%d:%d", p.Line, p.Column))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: problems at %v, want %s", text, got, want)
		}
	}
}

func TestWhatPolicyCannotTouch(t *testing.T) {
	never := []finding.Code{"test-failed", "package-failed", "build-failed", "bad-manifest", "bad-lock"}
	byName := []finding.Code{"symlink", "listing-mismatch", "missing-outcome", "unexpected-outcome"}
	for _, code := range slices.Concat(never, byName) {
		waiver := fmt.Sprintf("[[waiver]]\nrule = '%s'\nreason = 'x'\n", code)
		for text, valid := range map[string]bool{
			fmt.Sprintf("[rules]\n%s = 'warn'", code): false, waiver: false, waiver + "paths = ['a']": slices.Contains(byName, code),
		} {
			if m, _ := manifest.Parse([]byte("version = 1\n"+text), rulebook.All); (m != nil) != valid {
				t.Errorf("%q: valid is %t, want %t", text, m != nil, valid)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		everyKey, "", "\xff\xfev", "version = 1\nrole = [{}, 1, []]", "version = 1\n[[role]]\n[role.rules]\na.b = [[1]]", `a = "\d"`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, problems := manifest.Parse(data, rulebook.All)
		if (m == nil) == (len(problems) == 0) {
			t.Fatalf("manifest %v with problems %v", m, problems)
		}
		for _, p := range problems {
			if p.Code != manifest.BadManifest.Code || p.Line < 1 || p.Column < 1 {
				t.Errorf("no position: %+v", p)
			}
		}
	})
}
