// Package basetests is the stage of --base-tests. It runs the merge base's tests against the branch's code, in a copy of the
// checkout. A failure counts only if it repeats, and the same test passes each time on the base's own code.
package basetests

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/build"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/secrets"
	"github.com/canonrun/canonrun/internal/tree"
)

// Input is what the earlier stages have for this one.
type Input struct {
	Tree load.Tree
	// Branch is nil without --base-tests.
	Branch *drift.Branch
	// Wanted says whether this run judges a folder.
	Wanted  func(dir string) bool
	Scratch build.Scratch
	// Exports holds the services' variables.
	Exports []string
	Masker  *secrets.Masker
}

// A Result gives no test an outcome.
type Result struct {
	// Ran says that some of the project's code may have been started.
	Ran      bool
	Findings []finding.Finding
	// excused holds the failures for which the branch gives a reason.
	excused, notJudged []inventory.Remark
}

// AddTo completes a review, which is nil without --base.
func (r Result) AddTo(review *inventory.Review) {
	if review != nil {
		review.Weakened = append(review.Weakened, r.excused...)
		review.NotJudged = r.notJudged
	}
}

// A stage holds what is the same for every package.
type stage struct {
	Input
	project *load.Project
	// changes holds the base's version of each file that differs, or nil for one that the branch added.
	changes map[string]*tree.Version
	result  Result
}

// Run judges the packages in which the branch changed a test, a helper or a fixture.
func Run(ctx context.Context, p *load.Project, in Input) (Result, error) {
	if in.Branch == nil {
		return Result{}, nil
	}
	past, err := in.Tree.Snapshot.Past(ctx, in.Branch.Commit)
	if err != nil {
		return Result{}, err
	}
	s := &stage{Input: in, project: p}
	if s.changes, err = past.Changes(ctx); err != nil || len(s.changes) == 0 {
		return Result{}, err
	}

	changed := slices.Sorted(maps.Keys(s.changes))
	code, err := readCode(past, in.Branch.Modules, in.Tree.Snapshot, changed)
	if err != nil {
		return Result{}, err
	}
	tests := s.wantedTests()
	for _, group := range code.divide(changed, slices.Sorted(maps.Keys(tests))) {
		if err := s.judge(ctx, group, tests); err != nil {
			return s.result, fmt.Errorf("running the tests of %s: %w", in.Branch.Name, err)
		}
	}
	return s.result, nil
}

// wantedTests returns, by folder, the base's tests that the command line selects.
func (s *stage) wantedTests() map[string][]*inventory.Test {
	selection := s.project.Selection
	tests := map[string][]*inventory.Test{}
	for i := range s.Branch.Tests {
		t := &s.Branch.Tests[i]
		inRole := len(selection.Roles) == 0 || t.Role == "" || slices.Contains(selection.Roles, t.Role)
		named := selection.Filter.Selects(t.Name) && (selection.Rerun == nil || selection.Rerun[t.ID])
		selected := t.Kind.Inner() || inRole && named // A method or a spec goes with the test that starts it.
		if selected && t.Runs() && !t.Inert {
			tests[t.Dir()] = append(tests[t.Dir()], t)
		}
	}
	maps.DeleteFunc(tests, func(dir string, _ []*inventory.Test) bool { return !s.Wanted(dir) })
	return tests
}

// rounds is how often a test must fail on the branch's code, and pass on the base's. A test that
// fails at random gets through that at most once in 64 times.
const rounds = 3

// judge runs a group's tests. Each round runs a whole package, since a test can fail or pass because of an earlier one.
func (s *stage) judge(ctx context.Context, g group, tests map[string][]*inventory.Test) error {
	s.result.Ran = true
	s.project.Observer.Stage("running the tests of "+s.Branch.Name, 0)
	tests = maps.Clone(tests)
	maps.DeleteFunc(tests, func(dir string, _ []*inventory.Test) bool { return g.causes[dir] == nil })

	files, err := newCheckout(ctx, s.project, s.Tree.Snapshot, s.Scratch.Folder)
	if err != nil {
		return err
	}
	defer files.remove()

	branch := s.newSide(files, "branch", g.restored(s.changes))
	branch.helpers = g.helpers
	if err := branch.buildWhatCompiles(ctx, tests); err != nil {
		return err
	}
	first, err := branch.run(ctx, slices.Sorted(maps.Keys(branch.targets)))
	if err != nil {
		return err
	}
	verdicts := map[string]*verdict{}
	for dir, outcomes := range first {
		verdicts[dir] = newVerdict(outcomes)
	}
	if err := s.confirm(ctx, branch, verdicts); err != nil {
		return err
	}

	for _, dir := range slices.Sorted(maps.Keys(tests)) {
		s.report(branch, dir, tests[dir], verdicts[dir], g.causes[dir])
	}
	return nil
}

// confirm tries the failures on the base's code, and again on the branch's, for as long as any of them stands.
func (s *stage) confirm(ctx context.Context, branch *side, verdicts map[string]*verdict) error {
	standing := func(keep func(*verdict) bool) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(verdicts)), func(dir string) bool { return !keep(verdicts[dir]) })
	}
	suspects := standing((*verdict).stands)
	if len(suspects) == 0 {
		return nil
	}

	// The base's side lacks the same declarations, so that a failure which comes from their absence shows there too.
	base := s.newSide(branch.files, "base", s.changes)
	if err := base.buildLike(ctx, branch, suspects); err != nil {
		return err
	}
	for round := 1; ; round++ {
		onBase, err := base.run(ctx, suspects)
		if err != nil {
			return err
		}
		for _, dir := range suspects {
			verdicts[dir].sawOnBase(onBase[dir])
		}
		if suspects = standing((*verdict).repeatable); round == rounds || len(suspects) == 0 {
			return nil
		}

		onBranch, err := branch.run(ctx, suspects)
		if err != nil {
			return err
		}
		for _, dir := range suspects {
			verdicts[dir].sawOnBranch(onBranch[dir])
		}
		suspects = standing((*verdict).repeatable)
	}
}
