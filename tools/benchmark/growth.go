package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"
	"time"
)

// A suiteSize grows both ways, so that a cost that is quadratic in either shows.
type suiteSize struct{ packages, testsEach int }

const (
	testsPerFile        = 100
	testsPerRequirement = 10
	growthLimit         = 12
	megabyteLimit       = 400
)

// wideModule returns a module of trivial tests, each with a subtest and a link to a requirement.
func wideModule(size suiteSize) fstest.MapFS {
	files := fstest.MapFS{
		"go.mod":          {Data: []byte("module example.com/wide\n\ngo 1.24\n")},
		"canonrun.toml":   {Data: []byte("version = 1\nrequirements = [\"requirements.md\"]\n")},
		"requirements.md": {},
	}
	for i := range size.packages * size.testsEach {
		name := fmt.Sprintf("p%03d/f%04d_test.go", i/size.testsEach, i/testsPerFile)
		if files[name] == nil {
			files[name] = &fstest.MapFile{Data: []byte("package p\n\nimport \"testing\"\n")}
		}
		file := files[name]
		id := i / testsPerRequirement
		if list := files["requirements.md"]; i%testsPerRequirement == 0 {
			list.Data = fmt.Appendf(list.Data, "## REQ-%d Holds\n\nIt holds in case %[1]d.\n\n", id)
		}
		file.Data = fmt.Appendf(file.Data, "\n//canonrun:covers REQ-%d\nfunc Test%d(t *testing.T) { t.Run(\"sub\", log) }\n", id, i)
		if i%size.testsEach == 0 {
			file.Data = append(file.Data, "\nfunc log(t *testing.T) { t.Log(t.Name()) }\n"...)
		}
	}
	return files
}

// A growthStep is a command line of canonrun. RUN stands for the round's sealed run.
type growthStep struct {
	name string
	args []string
}

func growthSteps() []growthStep {
	return []growthStep{
		{"Lock", []string{"lock"}},
		{"Admission", []string{"--collect-only", "--static"}},
		{"Run, with binaries kept", []string{"--out", "RUN"}},
		{"Verify", []string{"verify", "RUN"}},
		{"HTML report", []string{"trace", "RUN", "--format", "html"}},
	}
}

// growthRates tells how each step's cost grows with ten times the tests.
func (b *bench) growthRates(ctx context.Context) (string, error) {
	small, err := b.costs(ctx, suiteSize{10, 1000})
	if err != nil {
		return "", err
	}
	large, err := b.costs(ctx, suiteSize{25, 4000})
	if err != nil {
		return "", err
	}
	return growthTable(small, large), nil
}

// costs returns each step's median time and highest memory. Round 0 compiles and links, and is not counted.
func (b *bench) costs(ctx context.Context, size suiteSize) ([]sample, error) {
	work := filepath.Join(b.scratch, fmt.Sprint(size.packages*size.testsEach))
	module := filepath.Join(work, "module")
	steps := growthSteps()
	if err := os.CopyFS(module, wideModule(size)); err != nil {
		return nil, err
	}
	costs := make([]sample, len(steps))
	times := make([][]time.Duration, len(steps))
	for round := range 1 + b.rounds {
		for i, s := range steps {
			args := append([]string{b.canonrun}, s.args...)
			if at := slices.Index(args, "RUN"); at >= 0 {
				args[at] = filepath.Join(work, fmt.Sprint("run-", round))
			}
			got, err := timeCommand(ctx, module, work, args)
			if err != nil {
				return nil, err
			} else if got.status != 0 {
				return nil, fmt.Errorf("%s: exit status %d%s", s.name, got.status, tail(got.stderr))
			}
			fmt.Fprintf(os.Stderr, "%s tests, round %d: %7.2fs  %s\n", filepath.Base(work), round, got.elapsed.Seconds(), s.name)
			if round > 0 {
				times[i] = append(times[i], got.elapsed)
				costs[i] = sample{elapsed: median(times[i]), peakKiB: max(costs[i].peakKiB, got.peakKiB)}
			}
		}
	}
	return costs, nil
}

func growthTable(small, large []sample) string {
	var table strings.Builder
	table.WriteString("| Work | Seconds, 10,000 tests | 100,000 | Growth | MB, 10,000 tests | 100,000 | Growth |\n")
	table.WriteString("|---|--:|--:|--:|--:|--:|--:|\n")
	for i, s := range growthSteps() {
		fmt.Fprintf(&table, "| %s | %s | %s |\n", s.name, grown("%.2f", small[i].elapsed.Seconds(), large[i].elapsed.Seconds(), math.Inf(1)),
			grown("%.0f", megabytes(small[i].peakKiB), megabytes(large[i].peakKiB), megabyteLimit))
	}
	return table.String() + "\n"
}

func grown(format string, small, large, limit float64) string {
	cells := fmt.Sprintf(format+" | "+format+" | %.1f", small, large, large/small)
	if large > min(growthLimit*small, limit) {
		cells += " (missed)"
	}
	return cells
}
