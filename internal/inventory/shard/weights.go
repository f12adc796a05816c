package shard

// Weights says what packages and tests weigh in a plan.
type Weights struct {
	// Link is what a package with a test binary weighs by itself, and Build what one without does.
	Link, Build int64
	// Method is what a suite's method adds to the tests that run it.
	Method int64
	Test   func(dir, name string) int64
}

// ByCount weighs all tests alike. A package without tests only breaks ties.
func ByCount() Weights {
	return Weights{Link: 1, Build: 1, Method: 1000, Test: func(string, string) int64 { return 1000 }}
}

// A Timing is how long a test took, or with no name its package.
type Timing struct {
	Dir, Name string
	Seconds   float64
}

// linkMillis is about what linking a test binary of a large program takes.
const linkMillis = 500

// ByTimings weighs in milliseconds. Parallel tests overlap, so a package's time
// is shared out among its tests; a test that is new weighs as much as the average.
func ByTimings(timings []Timing) Weights {
	tests := map[[2]string]float64{}
	sums := map[string]float64{}
	packages := map[string]float64{}
	total := 0.0
	for _, t := range timings {
		if t.Name == "" {
			packages[t.Dir] = t.Seconds
			total += t.Seconds
		} else {
			seconds := t.Seconds + 0.001 // go reports a quick test as 0.
			tests[[2]string{t.Dir, t.Name}] = seconds
			sums[t.Dir] += seconds
		}
	}
	return Weights{Link: linkMillis, Build: 10, Test: func(dir, name string) int64 {
		seconds := total / float64(max(1, len(tests)))
		if own, known := tests[[2]string{dir, name}]; known {
			seconds = own / sums[dir] * packages[dir]
		}
		return 1 + int64(min(max(seconds, 0), 1e6)*1000)
	}}
}
