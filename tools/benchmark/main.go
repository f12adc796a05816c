// Benchmark times canonrun against the go commands that do the same work, and
// prints the ratios as a Markdown table.
//
// Usage, from the root of this repository:
//
//	go run ./tools/benchmark [-dir DIR] [-packages N] [-rows LIST] [-rounds N] [-merges N] [-mend COMMAND] [-canonrun PATH]
//	go run ./tools/benchmark -desk PACKAGE [-dir DIR] [-rounds N] [-canonrun PATH]
//	go run ./tools/benchmark -growth [-rounds N] [-canonrun PATH]
//
// DIR should be the root of a single module: the gate covers nested modules and
// "./..." does not. Its files get new times, and the row "edited" edits one and restores it.
// A missed target is reported in the table, not in the exit status.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

func main() {
	var b bench
	flag.StringVar(&b.dir, "dir", "", "`folder` of the module to measure (default: generate a link-heavy one)")
	flag.StringVar(&b.canonrun, "canonrun", "", "`path` of the canonrun to measure (default: build ./cmd/canonrun)")
	rows := flag.String("rows", "", "`list` of rows, from "+strings.Join(rowNames(), ",")+" (default: the first three, and merges with -dir)")
	flag.IntVar(&b.merges, "merges", 20, "commits of the main line that the row merges replays, once each")
	flag.StringVar(&b.mend, "mend", "", "shell `command` to run after each checkout of the row merges")
	flag.IntVar(&b.packages, "packages", 60, "test packages in the generated module")
	flag.IntVar(&b.rounds, "rounds", 3, "interleaved rounds; the median is reported")
	flag.BoolVar(&b.growth, "growth", false, "measure instead how time and memory grow from 10,000 to 100,000 tests")
	flag.StringVar(&b.desk, "desk", "", "measure instead canonrun test on the package in this `folder`, such as ./p250 of the generated tree")
	flag.Parse()

	var err error
	b.rows, err = selectRows(cmp.Or(*rows, defaultRows(b.dir == "")))
	if flag.NArg() > 0 || min(b.packages, b.rounds, b.merges) < 1 {
		err = errors.New("takes only flags, and -packages, -rounds and -merges must be at least 1")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err = b.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	b.scratch, err = os.MkdirTemp("", "canonrun-benchmark-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()

	if err := b.prepare(ctx); err != nil {
		return err
	}
	// A module's go.mod can select another toolchain than the one running here.
	goVersion, err := goOutput(ctx, b.dir, "env", "GOVERSION")
	if err != nil {
		return err
	}
	measure := b.ratios
	if b.growth {
		measure = b.growthRates
	} else if b.desk != "" {
		measure = b.deskRatios
	}
	table, err := measure(ctx)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("%s%s, %s/%s, cores: %d, rounds: %d (median).\n",
		table, goVersion, runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.rounds)
	return err
}

// prepare builds canonrun unless -canonrun names one, and generates a module unless -dir names one.
func (b *bench) prepare(ctx context.Context) (err error) {
	if b.canonrun == "" {
		fmt.Fprintln(os.Stderr, "building canonrun")
		// Given a folder, go adds the platform's suffix, which findProgram knows too.
		if _, err := goOutput(ctx, "", "build", "-o", b.scratch, "github.com/canonrun/canonrun/cmd/canonrun"); err != nil {
			return err
		}
		b.canonrun = filepath.Join(b.scratch, "canonrun")
	}
	b.canonrun, err = findProgram(b.canonrun)
	if err != nil || b.growth || b.desk != "" {
		return err
	}
	if b.dir == "" {
		b.dir = filepath.Join(b.scratch, "module")
		if err := os.CopyFS(b.dir, linkHeavyModule(b.packages)); err != nil {
			return err
		}
	}
	b.testFile, err = findTestFile(ctx, b.dir)
	return err
}

// findProgram returns an absolute path, because programs start in the module's folder.
func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func goOutput(ctx context.Context, dir string, args ...string) (string, error) {
	return output(ctx, dir, append([]string{"go"}, args...)...)
}

// output runs an untimed command in dir and returns its trimmed stdout.
func output(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := interruptible(ctx, dir, args)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w%s", args[0], args[1], err, tail(stderr.String()))
	}
	return strings.TrimSpace(string(out)), nil
}
