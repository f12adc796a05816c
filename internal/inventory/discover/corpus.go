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

func findCorpora(source tree.Source) corpusFiles {
	found := corpusFiles{}
	for _, name := range source.Paths() {
		corpus := path.Dir(name)
		dir, isCorpus := strings.CutSuffix("/"+path.Dir(corpus), "/testdata/fuzz")
		if !isCorpus || tree.IsHiddenName(path.Base(name)) {
			continue
		}
		dir = path.Clean("./" + dir)
		if tree.IsFixture(dir+"/") || tree.IsVendored(dir+"/_") {
			continue
		}

		if found[dir] == nil {
			found[dir] = map[string]string{}
		}
		found[dir][path.Base(corpus)] = name
	}
	return found
}

// orphanCorpora finds each corpus in go's own format that has no fuzz target on any platform.
func orphanCorpora(suite *inventory.Suite, source tree.Source, corpora corpusFiles) ([]pendingFinding, error) {
	var pending []pendingFinding
	for dir, targets := range corpora {
		p := suite.Package(dir)
		for target, sample := range targets {
			if p != nil && declaresTest(p, target) {
				continue
			}
			data, err := source.Read(sample)
			if err != nil {
				return nil, err
			}
			if !bytes.HasPrefix(data, []byte("go test fuzz v")) {
				continue
			}

			found := OrphanCorpus.New(fmt.Sprintf("no fuzz target %s reads this corpus", target)).At(path.Dir(sample), 0)
			confirm := func() {
				if p == nil {
					suite.Strays = append(suite.Strays, found)
				} else {
					p.LookAlikes = append(p.LookAlikes, found)
				}
			}
			pending = append(pending, pendingFinding{name: target, dir: dir, inStrings: true, confirm: confirm})
		}
	}
	return pending, nil
}

// declaresTest also looks in the files that the manifest excludes.
func declaresTest(p *inventory.Package, name string) bool {
	for _, f := range slices.Concat(p.Files, p.Excluded) {
		for _, t := range f.Tests {
			if t.Name == name {
				return true
			}
		}
	}
	return false
}
