package framework

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/runner/events"
)

const shopReport = `[{"SuiteSucceeded":true,"SpecReports":[
{"LeafNodeType":"BeforeSuite","State":"passed"},
{"ContainerHierarchyTexts":["Cart",""],"LeafNodeType":"It","LeafNodeText":"adds","State":"passed"},
{"LeafNodeType":"It","LeafNodeText":"waits","State":"pending"},
{"LeafNodeType":"It","LeafNodeText":"skips","State":"skipped","Failure":{"Message":"later"}},
{"LeafNodeType":"It","LeafNodeText":"slow","State":"skipped"},
{"LeafNodeType":"It","LeafNodeText":"hangs","State":"timedout"}]}]`

func TestReadGinkgo(t *testing.T) {
	const all, started = "Cart adds=pass,waits=skip,skips=skip,slow=skip,hangs=fail", "Cart adds=pass,skips=skip,hangs=fail"
	for _, c := range []struct {
		name, report string
		x            Execution
		want         string
	}{
		{"whole", shopReport, Execution{}, all},
		{"its own filter", shopReport, Execution{Args: []string{"-ginkgo.label-filter=x"}}, started},
		{"selected", shopReport, Execution{Selection: Selection{Run: "adds"}}, started},
		{"cut", shopReport[:200], Execution{}, "error"},
		{"dry run", `[{"SuiteConfig":{"DryRun":true}}]`, Execution{}, "error"},
		{"missing", shopReport, Execution{Args: []string{"-ginkgo.json-report", "other"}}, "error"},
		{"the user's", shopReport, Execution{Args: []string{"--ginkgo.json-report=r"}}, all},
		{"stale", shopReport, Execution{Args: []string{"-ginkgo.json-report=r"}, Began: time.Now().Add(time.Hour)}, "error"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.x.Folder = t.TempDir()
			file := filepath.Join(c.x.Folder, "r")
			if err := os.WriteFile(file, []byte(c.report), 0o600); err != nil {
				t.Fatal(err)
			}
			if c.x.Began.IsZero() {
				c.x.Report = file
			}
			found, err := readGinkgo(c.x)
			var got []string
			if err != nil {
				got = []string{"error"}
			}
			for _, spec := range found {
				got = append(got, spec.Name+"="+string(spec.End))
			}
			if strings.Join(got, ",") != c.want {
				t.Errorf("got %q (%v), want %s", got, err, c.want)
			}
		})
	}
}

func TestGinkgoFiltersAllowForTheDescription(t *testing.T) {
	got := ginkgoFlags("r", Selection{Run: `^a[^b]\^`, Skip: "Cart", Others: []string{"a Cart (new)"}})
	want := []string{"-ginkgo.json-report=r", `-ginkgo.focus= a[^b]\^`, `-ginkgo.skip= (a Cart \(new\))$`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzGinkgoPassesOnlyWhatTheReportPasses(f *testing.F) {
	f.Add(shopReport)
	f.Add(`[{"SpecReports":[{"LeafNodeType":"It","State":"panicked","Failure":{"ForwardedPanic":"a\nb"}},null]}]`)
	file := filepath.Join(f.TempDir(), "report")
	f.Fuzz(func(t *testing.T, report string) {
		if err := os.WriteFile(file, []byte(report), 0o600); err != nil {
			t.Fatal(err)
		}
		found, err := readGinkgo(Execution{Report: file})
		if err == nil && !json.Valid([]byte(report)) {
			t.Error("a report that is no JSON was read")
		}
		passes := strings.Count(report, `"passed"`) + strings.Count(report, `\u`) // An escape may spell the word.
		for _, c := range found {
			if c.End == events.Pass {
				passes--
			}
			if c.Name == "" || c.End == "" || passes < 0 {
				t.Errorf("got %+v", c)
			}
		}
	})
}
