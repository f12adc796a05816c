package main

import (
	"context"
	"path/filepath"
	"strings"
)

// deskRatios times `canonrun test` on one package against go test. Without -dir, that is a package of a generated tree.
func (b *bench) deskRatios(ctx context.Context) (_ string, err error) {
	afterEdit := row{name: "edited", title: "One package, after an edit", target: 1.2, arrange: editTestFile}
	unchanged := row{name: "unchanged", title: "The same package, unchanged", target: 1.0}
	if b.dir == "" {
		if b, err = b.onLockedTree(ctx, suiteSize{packages: 500, testsEach: 100}); err != nil {
			return "", err
		}
		afterEdit.target = 1.25
		unchanged.target = 1.5
	}

	const format = `{{range .GoFiles}}{{println .}}{{end}}{{range .TestGoFiles}}{{println .}}{{end}}` +
		`{{range .XTestGoFiles}}{{println .}}{{end}}`
	files, err := goOutput(ctx, b.dir, "list", "-f", format, b.desk)
	if err != nil {
		return "", err
	}
	first, _, _ := strings.Cut(files, "\n")
	b.testFile = filepath.Join(b.dir, b.desk, first)

	var results []result
	for _, r := range []row{afterEdit, unchanged} {
		r.baseline = "test " + b.desk
		r.work = r.baseline
		for range 3 { // A file that tests rewrite counts as unchanged from the second run on.
			if _, err := b.timePair(ctx, r, "warm-up"); err != nil {
				return "", err
			}
		}
		pairs, err := b.timeRounds(ctx, r)
		if err != nil {
			return "", err
		}
		results = append(results, result{r, pairs})
	}
	return markdown(results), nil
}

// onLockedTree is onWideModule for a tree that has a lock and a commit, as a project has.
func (b *bench) onLockedTree(ctx context.Context, size suiteSize) (*bench, error) {
	wide, err := b.onWideModule(size)
	commit := []string{"git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.test", "commit", "-qm", "Start"}
	for _, command := range [][]string{{b.canonrun, "lock"}, {"git", "init", "-q"}, {"git", "add", "."}, commit} {
		if err == nil {
			_, err = output(ctx, wide.dir, command...)
		}
	}
	return wide, err
}
