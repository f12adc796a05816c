package main

import (
	"bytes"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestMedian(t *testing.T) {
	for _, tc := range []struct {
		times []time.Duration
		want  time.Duration
	}{
		{[]time.Duration{7}, 7},
		{[]time.Duration{90, 1, 4}, 4},
		{[]time.Duration{8, 90, 2, 4}, 6},
	} {
		if got := median(tc.times); got != tc.want {
			t.Errorf("median(%v) = %v, want %v", tc.times, got, tc.want)
		}
	}
}

func TestMarkdown(t *testing.T) {
	rows, err := selectRows("unchanged,afresh")
	if err != nil {
		t.Fatal(err)
	}
	baseline := sample{elapsed: 80 * time.Second, peakKiB: 900_000}
	got := markdown([]result{
		{rows[0], []pair{{sample{elapsed: 80 * time.Second, peakKiB: 50_000}, baseline}}},
		{rows[1], []pair{{sample{elapsed: 88 * time.Second, peakKiB: 40_000}, baseline}}},
	})
	want := "| Work | Seconds | Baseline | Seconds | Ratio | Target |\n" +
		"|---|--:|---|--:|--:|--:|\n" +
		"| Nothing changed, `--reuse last` | 80.00 | `go test ./...` | 80.00 | 1.000 | 1.20 |\n" +
		"| Nothing to reuse, no kept binary | 88.00 | `go test -count=1 ./...` | 80.00 | 1.100 | 1.05 (missed) |\n" +
		"\nPeak memory of canonrun, without its children: 51 MB.\n"
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestCheckStatus(t *testing.T) {
	if err := checkStatus(sample{status: 1}, 0, 1); err != nil {
		t.Errorf("a failing suite is rejected: %v", err)
	}
	const want = "exit status 2, want one of [0 1]\n\twhy"
	if err := checkStatus(sample{status: 2, stderr: "why\n"}, 0, 1); err == nil || err.Error() != want {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestTailKeepsTheLastLines(t *testing.T) {
	got := tail("dropped\n" + strings.Repeat("kept\n", tailLines))
	if want := strings.Repeat("\n\tkept", tailLines); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHighWaterKiB(t *testing.T) {
	for status, want := range map[string]int64{
		"Name:\tcanonrun\nVmPeak:\t 1230000 kB\nVmHWM:\t   48212 kB\nVmRSS:\t   31000 kB\n": 48212,
		"Name:\tcanonrun\nState:\tZ (zombie)\n":                                             0,
	} {
		if got := highWaterKiB(status); got != want {
			t.Errorf("highWaterKiB(%q) = %d, want %d", status, got, want)
		}
	}
}

func TestEditIsNewEachTimeAndRestored(t *testing.T) {
	const original = "package p\n// no final newline"
	path := filepath.Join(t.TempDir(), "p_test.go")
	if err := os.WriteFile(path, []byte(original), 0o600); err != nil {
		t.Fatal(err)
	}
	versions := map[string]bool{}
	for range 2 {
		restore, err := edit(path)
		if err != nil {
			t.Fatal(err)
		}
		edited := readFile(t, path)
		versions[edited] = true
		if file, err := parser.ParseFile(token.NewFileSet(), path, edited, 0); err != nil || len(file.Decls) != 1 {
			t.Errorf("want one declaration (parse error: %v) in:\n%s", err, edited)
		}
		if err := restore(); err != nil {
			t.Fatal(err)
		}
		if got := readFile(t, path); got != original {
			t.Errorf("restored %q, want %q", got, original)
		}
	}
	if len(versions) != 2 {
		t.Error("two edits gave the same file")
	}
}

func TestLinkHeavyModule(t *testing.T) {
	files := linkHeavyModule(2)
	want := []string{
		"command000/command.go", "command000/command_test.go",
		"command001/command.go", "command001/command_test.go",
		"core/core.go", "go.mod",
	}
	if got := slices.Sorted(maps.Keys(files)); !slices.Equal(got, want) {
		t.Errorf("files = %q, want %q", got, want)
	}
	delete(files, "go.mod")
	for name, file := range files {
		if formatted, err := format.Source(file.Data); err != nil || !bytes.Equal(formatted, file.Data) {
			t.Errorf("%s is not formatted Go (error: %v):\n%s", name, err, file.Data)
		}
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestGrowthTable(t *testing.T) {
	small := slices.Repeat([]sample{{elapsed: time.Second, peakKiB: 10_000}}, len(growthSteps()))
	large := slices.Repeat([]sample{{elapsed: 12 * time.Second, peakKiB: 130_000}}, len(growthSteps()))
	small[1].peakKiB = 100_000
	large[1].peakKiB = 500_000
	small[3].peakKiB = 100_000
	large[3].peakKiB = 480_000
	for _, want := range []string{
		"| Lock | 1.00 | 12.00 | 12.0 | 10 | 133 | 13.0 (missed) |\n",
		"| Verify | 1.00 | 12.00 | 12.0 | 102 | 492 | 4.8 |\n",
		"| Admission | 1.00 | 12.00 | 12.0 | 102 | 512 | 5.0 (missed) |\n",
	} {
		if got := growthTable(small, large); !strings.Contains(got, want) {
			t.Errorf("no row %q in:\n%s", want, got)
		}
	}
}
