package discover

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/tree"
)

var OrphanCorpus = finding.Rule{
	Code: "orphan-corpus", Severity: finding.Error, Decided: finding.Statically,
	What:   "A folder under testdata/fuzz has no fuzz target of its name.",
	Why:    "Its inputs, often crashes that were once found, are no longer tried.",
	Remedy: "Rename the folder after its target, or delete it.",
}

// corpusFiles maps the folder of a package to the names under its testdata/fuzz, each with one of its files.
type corpusFiles map[string]map[string]string

func corpora(source tree.Source) corpusFiles {
	found := corpusFiles{}
	for _, name := range source.Paths() {
		dir, ok := strings.CutSuffix("/"+path.Dir(path.Dir(name)), "/testdata/fuzz")
		dir = path.Clean("./" + dir)
		if !ok || tree.IsFixture(dir+"/") || tree.IsVendored(dir+"/_") || tree.IsHiddenName(path.Base(name)) {
			continue
		}
		if found[dir] == nil {
			found[dir] = map[string]string{}
		}
		found[dir][path.Base(path.Dir(name))] = name
	}
	return found
}

// orphans finds each corpus in go's own format that has no fuzz target on any platform.
func orphans(s *inventory.Suite, source tree.Source, corpora corpusFiles) ([]pendingFinding, error) {
	var pending []pendingFinding
	for dir, targets := range corpora {
		p := s.Package(dir)
		for target, sample := range targets {
			declares := func(f *inventory.File) bool {
				return slices.ContainsFunc(f.Tests, func(t *inventory.Test) bool { return t.Name == target })
			}
			if p != nil && slices.ContainsFunc(slices.Concat(p.Files, p.Excluded), declares) {
				continue
			}
			data, err := source.Read(sample)
			if err != nil {
				return nil, err
			}
			found := OrphanCorpus.New(fmt.Sprintf("no fuzz target %s reads this corpus", target)).At(path.Dir(sample), 0)
			confirm := func() { s.Strays = append(s.Strays, found) }
			if p != nil {
				confirm = func() { p.LookAlikes = append(p.LookAlikes, found) }
			}
			if bytes.HasPrefix(data, []byte("go test fuzz v")) {
				pending = append(pending, pendingFinding{name: target, dir: dir, inStrings: true, confirm: confirm})
			}
		}
	}
	return pending, nil
}
