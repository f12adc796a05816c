package inventory

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory/shard"
)

// randomPackages gives the same suite for a seed, in an order that the second one chooses.
func randomPackages(seed, order uint64) (packages []*Package) {
	r := rand.New(rand.NewPCG(seed, 0))
	shuffler := rand.New(rand.NewPCG(seed, order))
	for p := range r.IntN(6) {
		dir := fmt.Sprint("p", p)
		count := r.IntN(1 + r.IntN(30))
		var tests []*Test
		for i := range count {
			// Line serves as the weight.
			t := &Test{Name: fmt.Sprint("Test", i), Kind: KindTest, Line: r.IntN(1 << r.IntN(12))}
			switch r.IntN(8) {
			case 0:
				t.LeftOut = &LeftOut{Outcome: Excluded}
			case 1:
				t.Kind = KindBenchmark
				t.LeftOut = &LeftOut{Outcome: CompileOnly}
			}
			tests = append(tests, t)
		}
		runners := slices.DeleteFunc(slices.Clone(tests), func(t *Test) bool { return !t.Owed() })
		for i := range min(len(runners), r.IntN(4)) {
			pick := func() string { return runners[r.IntN(len(runners))].Name }
			tests = append(tests, &Test{Name: fmt.Sprint("s.Test", i), Kind: KindMethod, Runners: []string{pick(), pick()}})
		}
		for _, t := range tests {
			t.ID = dir + "." + t.Name
			t.File = dir + "/a_test.go"
		}
		packages = append(packages, &Package{Dir: dir, Files: []*File{{Tests: tests}}})
	}
	shuffler.Shuffle(len(packages), func(i, j int) { packages[i], packages[j] = packages[j], packages[i] })
	return packages
}

func TestShardsCoverEachTestOnce(t *testing.T) {
	for seed := range uint64(300) {
		count := 1 + int(seed%7*(seed%5))
		runs := map[string]int{}
		built := map[string]bool{}
		digests := map[string]bool{}
		for index := 1; index <= count; index++ {
			packages := randomPackages(seed, uint64(index))
			var planned []shard.Package
			for _, p := range packages {
				weights := shard.Weights{Link: int64(seed % 3 * 250), Test: func(_, name string) int64 {
					return int64(p.Files[0].Tests[slices.IndexFunc(p.Files[0].Tests, func(t *Test) bool { return t.Name == name })].Line)
				}}
				planned = append(planned, p.Weigh(weights, true))
			}
			plan, digest := shard.New(planned, count, "")
			digests[digest] = true
			for _, p := range packages {
				if !plan.Builds(p.Dir, index) {
					continue
				}
				built[p.Dir] = true
				whole := new(Inventory)
				for _, test := range p.Files[0].Tests {
					whole.Tests = append(whole.Tests, *test)
				}
				own := whole.ForShard(plan, shard.Spec{Index: index, Count: count})
				if !reflect.DeepEqual(own.ForAllShards(nil), whole.ForAllShards(plan)) {
					t.Errorf("seed %d: the inventory of shard %d does not convert back to that of all", seed, index)
				}
				here := map[string]bool{}
				for _, test := range own.Tests { // Methods come after their runners.
					here[test.Name] = test.Owed() || test.LeftOut.Outcome == CompileOnly
					if !here[test.Name] {
						continue
					}
					runs[test.ID]++
					if slices.ContainsFunc(test.Runners, func(name string) bool { return !here[name] }) {
						t.Errorf("seed %d: %s is parted from a runner", seed, test.ID)
					}
				}
			}
		}
		if len(digests) != 1 {
			t.Errorf("seed %d: %d shards came to %d plans", seed, count, len(digests))
		}
		for _, p := range randomPackages(seed, 0) {
			if !built[p.Dir] {
				t.Errorf("seed %d: none of %d shards builds %s", seed, count, p.Dir)
			}
			for _, test := range p.Files[0].Tests {
				want := 1
				if !test.Owed() && test.LeftOut.Outcome == Excluded {
					want = 0
				}
				if runs[test.ID] != want {
					t.Errorf("seed %d: %d of %d shards have %s, want %d", seed, runs[test.ID], count, test.ID, want)
				}
			}
		}
	}
}

func TestBatchesFitACommandLine(t *testing.T) {
	var names []string
	for i := range 20_000 {
		names = append(names, fmt.Sprint("TestÜber", i))
	}
	for _, run := range []string{"", "Test/a|Über/b"} {
		filter, err := NewFilter(run, "")
		if err != nil {
			t.Fatal(err)
		}
		batches := filter.Batches(names)
		if !slices.Equal(slices.Concat(batches...), names) {
			t.Errorf("--run %q: the batches are not the names", run)
		}
		for _, batch := range batches {
			if size := len(filter.Only(batch)); len(batch) == 0 || size >= 128<<10 {
				t.Errorf("--run %q: a batch of %d names takes %d bytes", run, len(batch), size)
			}
		}
	}
}

func TestOnlyIsAnchoredAndKeepsSubtestPatterns(t *testing.T) {
	only := regexp.MustCompile(Filter{}.Only([]string{"TestA", "Test.B"}))
	for name, want := range map[string]bool{"TestA": true, "Test.B": true, "TestAB": false, "TestTestA": false, "TestxB": false} {
		if only.MatchString(name) != want {
			t.Errorf("%s on %s: want %t", only, name, want)
		}
	}
	filter, err := NewFilter("A/x|B", "")
	if got, want := filter.Only([]string{"TestA", "TestB"}), "^(TestA)$/x|^(TestB)$"; err != nil || got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func TestAJudgingTestMainKeepsItsPackageWhole(t *testing.T) {
	for main, whole := range map[Main]bool{"": false, MainPrepares: false, MainJudges: true, MainReadsFilter: true} {
		tests := []*Test{{Name: "TestA"}, {Name: "TestB"}, {Name: "TestC"}, {Name: "TestD"}}
		p := &Package{Dir: "p", Files: []*File{{Built: true, Main: main, Tests: tests}, {Main: MainJudges}}}
		if plan, _ := shard.New([]shard.Package{p.Weigh(shard.ByCount(), true)}, 2, ""); (plan["p"].Shard != 0) != whole {
			t.Errorf("%q: %v", main, plan)
		}
	}
}
