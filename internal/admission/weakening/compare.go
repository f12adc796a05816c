// Package weakening compares what tests check at the base and on a branch, and says what they lost.
//
// It works in three steps. A walker reads each test as if it ran, and records its checks (readtest.go). The checks of the two
// sides are then paired (match.go). Last, each check of the base that has no partner, or a changed one, is judged (judge.go).
package weakening

import (
	"fmt"
	"path"
)

// A Pair is one test at the base and on the branch. A test that the branch adds has no Before.
type Pair struct{ Before, After Ref }

// A Change is something that a test lost, or expects otherwise.
type Change struct {
	Pair Pair
	// Lost is false for what is only shown: a changed expectation, or a doubt.
	Lost bool
	// What continues a sentence that starts with the test's name, as in "lost a check".
	What string
	// File and Line are on the branch. Line is 0 for a whole file. AtLine says that What wants the line after it.
	File   string
	Line   int
	AtLine bool
	// Before and After hold the code, each on one line that may be long. One of them may be empty.
	Before, After string
	// Subtest names the subtest or row that holds the whole change, with a slash after each level. It may be empty.
	Subtest string
	// From holds the base's files that had what was lost.
	From []string
}

// Compare returns the changes of the pairs, in their order. It follows helpers, TestMain and files of cases by itself.
// Give it all tests that a change can touch in one call, the added ones too: what moved from one test to another is no loss.
// A file that does not parse gives a scanner.ErrorList, wrapped with its side.
func Compare(base, branch Source, pairs []Pair) ([]Change, error) {
	before := newReader(base)
	after := newReader(branch)
	var all []*matching
	gainedFiles := map[string][]*matching{}
	for _, p := range pairs {
		was, err := before.readTest(p.Before)
		if err != nil {
			return nil, fmt.Errorf("at the base, %w", err)
		}
		is, err := after.readTest(p.After)
		if err != nil {
			return nil, fmt.Errorf("on the branch, %w", err)
		}
		if !is.at.exists() {
			continue
		}
		m := &matching{
			pair: p, before: was, after: is,
			partner: map[*check]*check{}, rowPartner: map[*row]*row{}, moved: map[*check]bool{}, movedRows: map[*row]bool{},
		}
		m.matchSame()
		all = append(all, m)
		had := was.caseFiles()
		for name := range is.caseFiles() {
			if _, old := had[name]; !old {
				gainedFiles[path.Base(name)] = append(gainedFiles[path.Base(name)], m)
			}
		}
	}

	findMoved(all)

	var changes []Change
	shown := map[string]bool{}
	for _, m := range all {
		if m.before.at.exists() {
			m.matchChanged()
			changes = append(changes, m.judge()...)
			changes = append(changes, m.judgeMain()...)
			changes = append(changes, m.judgeFiles(base, branch, gainedFiles, shown)...)
		}
	}
	return changes, nil
}
