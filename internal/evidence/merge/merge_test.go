package merge

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/shard"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/traceability"
)

var (
	benchShards = flag.Int("shards", 100, "how many shards BenchmarkMerge merges")
	benchTests  = flag.Int("tests", 100_000, "how many tests those have in all")
)

const testsPerPackage = 100

// suite returns an inventory and its lock. As in the benchmark of growth, each test has a subtest and a link to a requirement.
func suite(tests int) (*inventory.Inventory, []byte) {
	inv := inventory.New(nil)
	lock := manifest.Lock{Rules: finding.CurrentRules}
	inv.Admitted = true
	inv.ListingChecked = true
	inv.Profile = manifest.DefaultProfile
	inv.Sources = map[string]string{}
	for i := range tests {
		folder := fmt.Sprintf("p%05d", i/testsPerPackage)
		name := fmt.Sprintf("Test%06d", i)
		id := fmt.Sprint("REQ-", i/10)
		pkg := "example.test/m/" + folder
		file := folder + "/a_test.go"
		if i%10 == 0 {
			inv.Requirements = append(inv.Requirements, inventory.Requirement{ID: id, Title: "Holds", File: "requirements.md", Line: i + 1})
		}
		t := inventory.Test{
			ID: pkg + "." + name, Package: pkg, Name: name, Kind: inventory.KindTest, Role: "default", File: file, Line: i + 1,
			Fingerprint: fmt.Sprintf("%032x", i), Covers: []string{id}, Subtests: []inventory.Subtest{{Name: "sub", Line: i + 1, Owed: true}},
		}
		inv.Tests = append(inv.Tests, t)
		inv.TestIDs = append(inv.TestIDs, t.ID)
		inv.Sources[file] = fmt.Sprintf("%064x", i)
		lock.Tests = append(lock.Tests, manifest.Test{ID: t.ID, File: file})
		lock.Covers = append(lock.Covers, manifest.Cover{Requirement: id, ID: t.ID, File: file, Digest: t.Fingerprint[:16]})
	}
	return inv, lock.Bytes()
}

// pass writes the events of a test that passes, with its subtest.
func pass(stream io.Writer, t inventory.Test) {
	event := func(name, action, output string) {
		const line = `{"Time":"2026-01-02T03:04:05.123456789Z","Action":%q,"Package":%q,"Test":%q%s}` + "\n"
		fmt.Fprintf(stream, line, action, t.Package, name, output)
	}
	for _, name := range []string{t.Name, t.Name + "/sub"} {
		event(name, "run", "")
		event(name, "output", `,"Output":"=== RUN   `+name+`\n"`)
	}
	for _, name := range []string{t.Name + "/sub", t.Name} {
		event(name, "output", `,"Output":"--- PASS: `+name+` (0.00s)\n"`)
		event(name, "pass", "")
	}
}

// sealShard seals what the gate would for one shard of a passing suite, whose packages are dealt out in turn.
// With noPlan, it marks the tests of other shards in the inventory, as the first release did.
func sealShard(dir string, spec shard.Spec, tests int, noPlan bool) error {
	inv, lock := suite(tests)
	observed := observation.Observations{Schema: observation.Schema, Plan: shard.Plan{}, Context: observation.Context{
		RunID: fmt.Sprint("shard", spec.Index), Rules: finding.CurrentRules, Edition: report.Edition,
		Flags: flags.Values{Profile: manifest.DefaultProfile},
		Shard: &observation.Shard{Spec: spec, Plan: "plan", Complete: true},
	}}
	var stream bytes.Buffer
	for own := range slices.Chunk(inv.Tests, testsPerPackage) {
		listing := observation.Listing{Package: own[0].Package, Dir: own[0].Dir()}
		owner := len(observed.Plan)%spec.Count + 1
		if observed.Plan[listing.Dir] = (shard.Share{Shard: owner}); owner != spec.Index {
			continue
		}
		for _, t := range own {
			pass(&stream, t)
			listing.Names = append(listing.Names, t.Name)
		}
		fmt.Fprintf(&stream, `{"Action":"pass","Package":%q}`+"\n", listing.Package)
		const lines = 8*testsPerPackage + 1
		x := observation.Execution{Package: listing.Package, Dir: listing.Dir, FirstEvent: lines * len(observed.Executions), Events: lines}
		observed.Executions = append(observed.Executions, x)
		observed.Listings = append(observed.Listings, listing)
	}
	if noPlan {
		inv = inv.ForShard(observed.Plan, spec)
		observed.Plan = nil
	}
	draft, err := evidence.Begin(dir)
	if err != nil {
		return err
	}
	if err := draft.Add(
		evidence.JSONDocument(observation.InventoryFile, inv), evidence.JSONDocument(observation.ObservationsFile, &observed),
		evidence.NewDocument(observation.EventsFile, stream.Bytes()), evidence.NewDocument(observation.LockFile, lock),
	); err != nil {
		return err
	}
	record, err := traceability.ReplayObserved(os.DirFS(draft.Dir), inv, &observed)
	if err != nil {
		return err
	}
	return draft.SealWith(report.Derived(record))
}

func sealShards(tb testing.TB, count, tests int, noPlan bool) (dirs []string) {
	tb.Helper()
	var group errgroup.Group
	group.SetLimit(min(readers, runtime.GOMAXPROCS(0)))
	for i, base := 1, tb.TempDir(); i <= count; i++ {
		dir := filepath.Join(base, fmt.Sprint(i))
		dirs = append(dirs, dir)
		group.Go(func() error { return sealShard(dir, shard.Spec{Index: i, Count: count}, tests, noPlan) })
	}
	if err := group.Wait(); err != nil {
		tb.Fatal(err)
	}
	return dirs
}

func mergeRuns(tb testing.TB, dirs []string) *traceability.Run {
	tb.Helper()
	merged, err := Merge(tb.Context(), Request{Inputs: dirs, Out: filepath.Join(tb.TempDir(), "merged")})
	if err != nil {
		tb.Fatal(err)
	}
	return &merged.Record.Run
}

func TestEveryShardIsNeeded(t *testing.T) {
	const tests = 3 * testsPerPackage
	// The last of the four is empty. The two forms of shard are of one plan, so they merge with each other too.
	planned := sealShards(t, 4, tests, false)
	marked := sealShards(t, 4, tests, true)
	for _, dirs := range [][]string{planned, {marked[0], planned[1], marked[2], planned[3]}} {
		if run := mergeRuns(t, dirs); run.Verdict != traceability.Passed || !run.Complete || run.Counts[inventory.Passed] != tests {
			t.Errorf("all shards: %s, complete %t, %v", run.Verdict, run.Complete, run.Counts)
		}
		for i := range dirs {
			if run := mergeRuns(t, slices.Delete(slices.Clone(dirs), i, i+1)); run.Verdict != traceability.Incomplete || run.Complete {
				t.Errorf("without shard %d: %s, complete %t", i+1, run.Verdict, run.Complete)
			}
		}
	}
}

func TestShardsShareOneInventory(t *testing.T) {
	var shared inventories
	decoded := map[*inventory.Inventory]bool{}
	var m merger
	defer m.close()
	if err := m.open(sealShards(t, 3, 3*testsPerPackage, false)); err != nil {
		t.Fatal(err)
	}
	for _, in := range m.inputs {
		inv, err := in.read(&shared)
		if err != nil {
			t.Fatal(err)
		}
		decoded[inv] = true
	}
	if len(decoded) != 1 {
		t.Errorf("the inventory was decoded %d times", len(decoded))
	}
}

func TestDamageInAnyFileOfAnyShardSealsNothing(t *testing.T) {
	dirs := sealShards(t, 2, 2*testsPerPackage, false)
	damages := map[string]func([]byte) []byte{
		"cut":     func(data []byte) []byte { return data[:len(data)-1] },
		"longer":  func(data []byte) []byte { return append(data, '\n') },
		"flipped": func(data []byte) []byte { return append(data[:len(data)-1], ' ') },
	}
	for _, dir := range dirs {
		for _, name := range []string{observation.InventoryFile, observation.LockFile, observation.EventsFile, traceability.TraceabilityFile} {
			path := filepath.Join(dir, name)
			out := t.TempDir()
			data, err := os.ReadFile(path)
			for how, damage := range damages {
				err = errors.Join(err, os.WriteFile(path, damage(bytes.Clone(data)), 0o666))
				_, got := Merge(t.Context(), Request{Inputs: dirs, Out: filepath.Join(out, "merged")})
				left, _ := os.ReadDir(out)
				if want := dir + " is not as it was sealed: " + name + " has changed"; fmt.Sprint(got) != want || len(left) > 0 {
					t.Errorf("%s, %s: %v, leaving %v", path, how, got, left)
				}
			}
			if err := errors.Join(err, os.WriteFile(path, data, 0o666)); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// watchMemory samples what the runtime holds of the system's memory, until peak is called.
func watchMemory() (peak func() uint64) {
	debug.FreeOSMemory()
	result := make(chan uint64)
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for most := uint64(0); ; {
			metrics.Read(samples)
			most = max(most, samples[0].Value.Uint64()-samples[1].Value.Uint64())
			select {
			case result <- most:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	}()
	return func() uint64 { return <-result }
}

// BenchmarkMerge needs 16 GB of disk at its full size, since every shard lists every test.
func BenchmarkMerge(b *testing.B) {
	dirs := sealShards(b, *benchShards, *benchTests, false)
	whole := filepath.Join(b.TempDir(), "whole")
	if err := sealShard(whole, shard.Spec{Index: 1, Count: 1}, *benchTests, false); err != nil {
		b.Fatal(err)
	}
	started := time.Now()
	if v, err := verify.Verify(b.Context(), whole, verify.Request{}); err != nil || !v.Sound() {
		b.Fatal(err, v.Text())
	}
	verify := time.Since(started)
	peak := watchMemory()
	for b.Loop() {
		if run := mergeRuns(b, dirs); run.Verdict != traceability.Passed || run.Counts[inventory.Passed] != *benchTests {
			b.Fatalf("%s, with %v", run.Verdict, run.Counts)
		}
	}
	b.ReportMetric(float64(peak())/(1<<20), "peak-MiB")
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/verify.Seconds(), "verifies")
}
