package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/tree"
)

// compareSource scans a folder as the gate did, and names each file that differs.
func compareSource(ctx context.Context, record *traceability.Record, request Request) (report.Check, error) {
	check := report.Check{Asked: true}
	root, err := tree.Resolve(request.Source)
	if err != nil {
		return check, Unsoundf("--source: %w", err)
	}
	if record == nil || len(record.Tree.Sources) == 0 {
		return failed("the run holds no hashes of its sources"), nil
	}
	want := record.Tree
	cache := bincache.Dir(request.Environ)
	snapshot, err := tree.Walk(ctx, tree.Scope{
		Root: root, Env: request.Environ, Streams: request.Streams, Excluded: want.Manifest.OutOfScope,
		Own: append(bincache.Folders(cache), evidence.NewStore(cache, root).Folders()...),
	})
	if err != nil {
		return check, err
	}
	inputs := tree.Inputs{Files: map[string]bool{}}
	for recorded := range want.Sources {
		name := tree.FromRecorded(recorded)
		if _, inside := tree.Relative(root, root+"/"+name); inside {
			inputs.Files[name] = true
		}
	}
	snapshot.Settle(inputs)
	if err := snapshot.Hash(ctx); err != nil {
		return check, err
	}
	describe := func(sums, links map[string]string) map[string]string {
		all := maps.Clone(sums)
		for name, target := range links {
			all[name] += " -> " + target
		}
		for _, name := range want.Incidental {
			delete(all, name)
		}
		return all
	}
	sealed := describe(want.Sources, want.Links)
	sums := tree.RecordedMap(snapshot.Sums())
	links := tree.RecordedMap(snapshot.Links())
	here := describe(sums, links)
	for _, e := range snapshot.Denied() {
		if name := tree.Recorded(e.Path); !e.Apart && !slices.Contains(want.Incidental, name) {
			check.Problems = append(check.Problems, name+" cannot be read")
			delete(sealed, name)
		}
	}
	sealedWithLF := describe(withLF(want.Sources, want.Scan), want.Links)
	hereWithLF := describe(withLF(sums, snapshot.Scan(func(string) bool { return true })), links)
	var otherLineEnds []string
	for name, content := range sealed {
		switch now, ok := here[name]; {
		case !ok:
			check.Problems = append(check.Problems, name+" is missing")
		case now == content:
		case hereWithLF[name] == sealedWithLF[name]:
			otherLineEnds = append(otherLineEnds, name)
		default:
			check.Problems = append(check.Problems, name+" differs")
		}
	}
	var litter []string
	for name := range here {
		if _, ok := sealed[name]; !ok && evidence.IsLitter(name) {
			litter = append(litter, name)
		} else if !ok && !want.Scan.PassedOver(name) {
			check.Problems = append(check.Problems, name+" was not there")
		}
	}
	slices.Sort(check.Problems)
	if len(otherLineEnds) > 0 {
		check.Problems = append(check.Problems, lineEndsProblem(otherLineEnds, want.Scan))
	}
	check.Note = finding.Count(len(sealed), "file") + " the same in " + root + besides(litter)
	return check, nil
}

// withLF returns the checksums that the files would have if their lines ended in LF.
func withLF(sums map[string]string, scan tree.Scan) map[string]string {
	all := maps.Clone(sums)
	maps.Copy(all, scan.WithLF)
	return all
}

// lineEndsProblem names at once the files that differ in nothing else, as between two checkouts that is nearly all of them.
func lineEndsProblem(names []string, sealed tree.Scan) string {
	slices.Sort(names)
	ends := "LF"
	autocrlf := "false"
	if slices.ContainsFunc(names, func(name string) bool { return sealed.WithLF[name] != "" }) {
		ends = "CRLF"
		autocrlf = "true"
	}
	return fmt.Sprintf("only the line ends differ in %s (%s): the run had %s, as `git clone -c core.autocrlf=%s` gives",
		finding.Count(len(names), "file"), finding.Some(names), ends, autocrlf)
}
