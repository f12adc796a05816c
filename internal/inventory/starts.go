package inventory

import (
	"fmt"
	"regexp"
	"strings"
)

// Measuring returns the filter with -bench and -fuzz, either of which may be empty, and with how often -count and -cpu start a test.
func (f Filter) Measuring(bench, fuzz string, repeats int) (_ Filter, err error) {
	f.extraStarts = repeats - 1
	if f.bench, err = compileLevels(bench); err != nil {
		return f, fmt.Errorf("--bench: %w", err)
	}
	if f.fuzz, err = compileLevels(fuzz); err != nil {
		return f, fmt.Errorf("--fuzz: %w", err)
	}
	return f, nil
}

// Bench returns the filter that -bench is for benchmarks.
func (f Filter) Bench() Filter { return Filter{run: f.bench, skip: f.skip} }

// Benchmarks reports whether -bench selects the top-level function of this name.
func (f Filter) Benchmarks(name string) bool {
	return !f.startsNone() && f.picks(f.bench, "Benchmark", name)
}

// Fuzzes reports whether -fuzz selects the top-level function of this name.
func (f Filter) Fuzzes(name string) bool { return f.picks(f.fuzz, "Fuzz", name) }

// Measures reports whether -bench or -fuzz selects the function. A binary starts those last, and only if no test has failed.
func (f Filter) Measures(name string) bool { return f.Benchmarks(name) || f.Fuzzes(name) }

func (f Filter) picks(pattern [][]*regexp.Regexp, prefix, name string) bool {
	return pattern != nil && strings.HasPrefix(name, prefix) && Filter{run: pattern, skip: f.skip}.Selects(name)
}

// Starts returns how often one call of m.Run starts a function that it runs. A benchmark repeats within its one start.
func (f Filter) Starts(name string) int {
	if f.Measures(name) || strings.HasPrefix(name, "Example") {
		return 1
	}
	return max(1, f.extraStarts+1)
}

// runs reports whether a binary starts the test, if it lists it.
func (f Filter) runs(t *Test) bool {
	if f.Measures(t.Name) {
		return true
	}
	return t.Kind != KindBenchmark && !f.startsNone() && f.Selects(t.Name)
}

// startsNone reports whether -count is 0.
func (f Filter) startsNone() bool { return f.extraStarts < 0 }
