package secrets_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/secrets"
	"github.com/canonrun/canonrun/internal/tree"
)

const secret = "correct-horse-battery-staple"

var masked = strings.Repeat("*", len(secret))

func newSearch() *secrets.Search {
	return secrets.New(&manifest.Canary{Env: []string{"TOKEN"}}, []string{"TOKEN=" + secret}, "")
}

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// expectHits compares the surfaces, each with its test, on which a canary was found.
func expectHits(t *testing.T, s *secrets.Search, want ...string) *observation.Canaries {
	t.Helper()
	result, err := s.Result()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, hit := range result.Hits {
		got = append(got, strings.TrimSpace(hit.Surface+" "+hit.Test))
	}
	if got = slices.Compact(got); !slices.Equal(got, want) {
		t.Errorf("got hits in %q, want %q", got, want)
	}
	return result
}

func TestCanariesComeFromVariablesAndTheFile(t *testing.T) {
	dir := folder(t, map[string]string{"canaries": "first-value-of-the-file\r\n \r\nsecond-value-of-the-file"})
	s := secrets.New(&manifest.Canary{Env: []string{"TOKEN", "UNSET"}}, []string{"TOKEN=" + secret}, filepath.Join(dir, "canaries"))
	want := []string{"CANONRUN_CANARY_FILE:1", "CANONRUN_CANARY_FILE:3", "TOKEN"}
	if got := expectHits(t, s); !slices.Equal(got.Labels, want) || len(got.Problems) > 0 || len(got.Proven) == 0 {
		t.Errorf("got %+v", got)
	}
	s = secrets.New(nil, []string{"TOKEN=" + secret}, filepath.Join(dir, "gone"))
	if got := expectHits(t, s); !s.Empty() || len(got.Problems) != 1 {
		t.Errorf("with the file gone, got %+v", got)
	}
}

func TestScanPaths(t *testing.T) {
	root := folder(t, map[string]string{
		"app.db": "clean", "app.db-wal": secret, "logs/deep/a.log": secret, "logs/a.txt": secret, ".git/a.log": secret, "stop/a": "",
	})
	s := newSearch()
	patterns := manifest.Globs{"**/*.log", "app.db", "none/*", "stop"}
	s.ScanPaths(root, patterns)
	if err := os.RemoveAll(filepath.Join(root, "stop")); err != nil { // As a service does when it stops.
		t.Fatal(err)
	}
	s.ScanPaths(root, patterns)
	if got := expectHits(t, s, "file app.db-wal", "file logs/deep/a.log"); len(got.Problems) > 0 {
		t.Errorf("problems: %q", got.Problems)
	}
	if got := s.Unmatched(); !slices.Equal(got, []string{"scan path none/*"}) {
		t.Errorf("unmatched: %q", got)
	}
}

func TestGatherMasksWhatItCopies(t *testing.T) {
	const event = `{"Action":"output","Output":"%s\n","Package":"m","Test":"TestA"}` + "\n"
	draft := &evidence.Draft{Dir: folder(t, map[string]string{observation.EventsFile: fmt.Sprintf(event, secret)})}
	dir := folder(t, map[string]string{"api.log": "got " + secret, "output/_artifacts/dump": secret + "!"})
	s := newSearch()
	logs := map[string]string{"api": filepath.Join(dir, "api.log"), "db": filepath.Join(dir, "gone")}
	if err := s.Gather(draft, logs, filepath.Join(dir, "output")); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		observation.EventsFile: fmt.Sprintf(event, masked), "raw/services/api.log": "got " + masked, "raw/artifacts/dump": masked + "!",
	} {
		if got, err := os.ReadFile(filepath.Join(draft.Dir, name)); string(got) != want {
			t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
		}
	}
	if got := expectHits(t, s, "test output m.TestA", "the artifact raw/artifacts/dump", "the log of service api"); len(got.Problems) != 1 {
		t.Errorf("want the missing log as the one problem, got %q", got.Problems)
	}
}

func TestMaskFindingsAndObservations(t *testing.T) {
	s := newSearch()
	findings := []finding.Finding{{Message: secret, Output: secret, Remedy: secret}}
	o := &observation.Observations{
		Listings: []observation.Listing{{Package: "m", Output: secret}},
		Rescans:  observation.Rescans{AfterListing: []tree.Change{{Path: secret}}, AfterRun: []tree.Change{{Path: secret}}},
		Strays:   map[string][]string{"p": {secret}},
	}
	o.Environment = map[string]string{"GOFLAGS": secret}
	o.Flags.Args = []string{secret}
	o.Flags.BuildFlags = []string{secret}
	o.Services = []observation.Service{{Teardown: []string{secret}}}
	s.MaskFindings(findings)
	s.MaskObservations(o)
	if text := fmt.Sprint(findings, *o); strings.Count(text, masked) != 11 {
		t.Errorf("not all 11 are masked: %s", text)
	}
	expectHits(t, s, "the listing of m")
}

func TestMaskReview(t *testing.T) {
	r := &inventory.Review{
		Weakened: []inventory.Remark{{Details: secret, Reason: secret}}, Expectations: []inventory.Remark{{Details: secret}},
		Reasons: []inventory.Reason{{What: secret, Text: secret}},
	}
	newSearch().MaskReview(r)
	if text := fmt.Sprint(*r); strings.Count(text, masked) != 5 {
		t.Errorf("not all 5 are masked: %s", text)
	}
}

func TestAManifestIsMaskedOrNamed(t *testing.T) {
	if got, _ := newSearch().MaskManifest(nil); got != nil {
		t.Errorf("no manifest became %q", got)
	}
	const profile = "version = 1\n[rules]\nskipped-test = 'warn'\n[[profile]]\nname = %q\nenv = { TOKEN = %q }\n"
	for _, c := range []struct{ name, value, want string }{{"live", secret, masked}, {"live", "plain", "plain"}, {secret, secret, masked}} {
		s := newSearch()
		got, changed := s.MaskManifest(fmt.Appendf(nil, profile, c.name, c.value))
		if want := fmt.Sprintf(profile, c.name, c.want); string(got) != want || changed != (c.value != c.want) {
			t.Errorf("got %q, %t; want %q", got, changed, want)
		}
		if result, err := s.Result(); err != nil || (len(result.Hits) > 0) != (c.name == secret) {
			t.Errorf("profile %s: %+v, %v", c.name, result, err)
		}
	}
}

func TestAConfinedValueCountsOnlyInItsPlaces(t *testing.T) {
	confined := manifest.Confined{Env: []string{"NAME"}, Scan: manifest.Globs{"relay.db"}, Services: []string{"relay"}}
	s := secrets.New(&manifest.Canary{Confined: []manifest.Confined{confined}}, []string{"NAME=" + secret}, "")
	dir := folder(t, map[string]string{"relay.db-wal": secret, "shop.db": secret, "log": secret, "output/dump": secret})
	draft := &evidence.Draft{Dir: folder(t, map[string]string{observation.EventsFile: `{"Action":"output","Output":"` + secret + `"}`})}
	s.ScanPaths(dir, manifest.Globs{"shop.db"})
	log := filepath.Join(dir, "log")
	if err := s.Gather(draft, map[string]string{"relay": log, "shop": log}, filepath.Join(dir, "output")); err != nil {
		t.Fatal(err)
	}
	if got := expectHits(t, s, "file relay.db-wal", "the log of service relay"); !slices.Equal(got.Labels, []string{"NAME"}) {
		t.Errorf("labels %q", got.Labels)
	}
}

func TestAnArtifactIsSealedOrNamed(t *testing.T) {
	draft := &evidence.Draft{Dir: folder(t, map[string]string{observation.EventsFile: ""})}
	dir := folder(t, map[string]string{"closed/file": "dump"})
	s := secrets.New(nil, nil, "")
	link := filepath.Join(dir, "link")
	err := os.Symlink("closed", link)
	if _, missing := os.Lstat(link); missing != nil && runtime.GOOS == "windows" {
		t.Skip("needs a link, which Windows allows only to some, and Wine only pretends to make")
	}
	err = errors.Join(err, os.Chmod(filepath.Join(dir, "closed/file"), 0o200), os.Chmod(filepath.Join(dir, "closed"), 0o300),
		s.Gather(draft, nil, dir))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(filepath.Join(draft.Dir, "raw/artifacts/closed/file")); string(got) != "dump" {
		t.Errorf("sealed %q, %v", got, err)
	}
	if got := s.Unsealed(); len(got) != 1 || !strings.HasPrefix(got[0], "raw/artifacts/link ") {
		t.Errorf("unsealed: %q", got)
	}
}
