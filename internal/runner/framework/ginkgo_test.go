package framework

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/runner/events"
)

const shopReport = `{"SuiteSucceeded":true,"SpecReports":[
{"LeafNodeType":"BeforeSuite","State":"passed"},
{"ContainerHierarchyTexts":["Cart",""],"LeafNodeType":"It","LeafNodeText":"adds","State":"passed"},
{"LeafNodeType":"It","LeafNodeText":"waits","State":"pending"},
{"LeafNodeType":"It","LeafNodeText":"skips","State":"skipped","Failure":{"Message":"later"}},
{"LeafNodeType":"It","LeafNodeText":"slow","State":"skipped"},
{"LeafNodeType":"It","LeafNodeText":"hangs","State":"timedout"}]}`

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
		{"dry run", `{"SuiteConfig":{"DryRun":true}}`, Execution{}, "error"},
		{"empty", "", Execution{}, "error"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.x.Report = writeReport(t, c.report)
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

func writeReport(t *testing.T, report string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report")
	if err := os.WriteFile(file, []byte(report), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestOnlyAnAttemptAfterAFailureIsARetry(t *testing.T) {
	for fields, want := range map[string]int{
		`"NumAttempts":1,"MaxFlakeAttempts":3`:                           0,
		`"NumAttempts":3,"MaxFlakeAttempts":3`:                           2,
		`"NumAttempts":2`:                                                1, // Early versions have neither maximum.
		`"NumAttempts":3,"MaxMustPassRepeatedly":3`:                      0,
		`"NumAttempts":3,"MaxMustPassRepeatedly":3,"MaxFlakeAttempts":2`: 0,
	} {
		report := writeReport(t, `{"SpecReports":[{"LeafNodeType":"It","State":"passed",`+fields+`}]}`)
		found, err := readGinkgo(Execution{Report: report})
		if err != nil || len(found) != 1 || found[0].Retries != want {
			t.Errorf("%s: got %+v (%v), want %d retries", fields, found, err, want)
		}
	}
}

func TestGinkgoFiltersAllowForTheDescription(t *testing.T) {
	got := ginkgoFilter(Selection{Run: `^a[^b]\^`, Skip: "Cart", Others: []string{"a Cart (new)"}})
	want := map[string]string{"ginkgo.focus": ` a[^b]\^`, "ginkgo.skip": ` (a Cart \(new\))$`}
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzGinkgoPassesOnlyWhatTheReportPasses(f *testing.F) {
	f.Add(shopReport)
	f.Add(`{"SpecReports":[{"LeafNodeType":"It","State":"panicked","Failure":{"ForwardedPanic":"a\nb"}},null]}`)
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
