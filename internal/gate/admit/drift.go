package admit

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// Drifted is how a suite differs from its lock and its merge base.
type Drifted struct {
	Findings    []finding.Finding
	LockChecked bool
	// Requirements is a copy of the declared ones, with the suspect ones marked. It is nil unless the lock was checked.
	Requirements []inventory.Requirement
	// Review is nil without --base.
	Review *inventory.Review
	// Branch, and Selected, which says whether a folder is judged, are kept only for --base-tests.
	Branch   *drift.Branch
	Selected func(dir string) bool
	// BasePolicy is nil without --strict.
	BasePolicy *manifest.Policy
}

// Drift compares the suite with the lock, and with the merge base if --base names one.
// refused says that an earlier stage has refused the suite.
func Drift(ctx context.Context, p *load.Project, scanned load.Tree, declared load.Declared, refused bool) (d Drifted, err error) {
	nothingToCompare := !p.Config.HasManifest() && p.Flags.Base == ""
	if nothingToCompare || p.InventoryOnly || len(declared.Requirements.Problems) > 0 {
		return d, nil
	}
	suite := declared.Suite
	state := State(p, scanned, declared, p.Manifest)

	var fromLock []finding.Finding
	switch config := declared.Config; {
	case len(config.LockProblems()) > 0:
		for _, problem := range config.LockProblems() {
			d.Findings = append(d.Findings, problem.Finding)
		}
	case config.Lock() != nil:
		state.Requirements = slices.Clone(state.Requirements)
		lock, filledIn := state.ConvertOldLock(config.Lock())
		d.Findings = filledIn
		state.MarkSuspects(lock)
		selected := selectedDirs(p.Selection, scanned.Modules, suite, refused, lock)
		fromLock = state.Check(lock, func(dir string) bool {
			unread := p.Selection.Rerun != nil && scanned.Focus != nil && !scanned.Focus[dir] // It would only seem to be gone.
			return selected(dir) && !unread
		})
		d.LockChecked = true
		d.Requirements = state.Requirements
	case config.HasManifest():
		d.Findings = append(d.Findings, manifest.BadLock.New("there is a manifest but no lock").At(manifest.LockName, 0).
			Fix("Restore canonrun.lock from git, or write a new one with `canonrun lock`."))
	}
	eased := narrowed(p, suite)
	for i := range fromLock {
		fromLock[i].Eased = eased
	}
	d.Findings = append(d.Findings, fromLock...)
	if p.Flags.Base == "" {
		return d, nil
	}

	base, err := load.MergeBase(ctx, p, scanned, suite)
	if err != nil {
		return d, err
	}
	branch, err := Branch(ctx, p, state, base)
	if err != nil {
		return d, err
	}
	refused = refused || p.Refuses(d.Findings)
	selected := selectedDirs(p.Selection, scanned.Modules, suite, refused, p.Config.Lock(), branch.Lock)
	d.Review = branch.Review(selected)
	if p.Flags.BaseTests {
		d.Branch = branch
		d.Selected = selected
	}
	if p.Flags.Cover {
		if d.Review.Statements, err = changedStatements(ctx, scanned, suite, base.Commit); err != nil {
			return d, err
		}
	}
	fromBase := branch.Check(selected)
	if p.Flags.Strict {
		d.BasePolicy = manifest.NewPolicy(branch.Policy(), p.Profile.Name, p.StartedAt)
	}
	if len(fromBase) > 0 {
		note(p.Observer, branch.Idle())
	}
	if refused {
		fromBase = withoutRepeats(fromBase, fromLock)
	}
	for _, f := range fromBase {
		d.Findings = append(d.Findings, f.Firmly()) // The change that is being judged could have brought its own waiver.
	}
	return d, nil
}

// State is the suite as a lock would hold it under the manifest m.
func State(p *load.Project, scanned load.Tree, declared load.Declared, m *manifest.Manifest) drift.State {
	state := drift.NewState(m, scanned.Modules, declared.Suite, scanned.Snapshot.Irregular(), declared.Requirements.All)
	state.NoManifest = p.Lenient()
	return state
}

// Branch compares a state with a base in git, given the reasons in the commits that HEAD has and the base's ref has not.
// renamed holds pairs of the form OLD=NEW.
func Branch(ctx context.Context, p *load.Project, state drift.State, base drift.Base, renamed ...string) (*drift.Branch, error) {
	if p.Flags.Strict {
		return strictBranch(p, state, base)
	}
	messages, shallow, err := p.Git().Messages(ctx, base.Name)
	if err != nil {
		return nil, err
	}
	if shallow {
		p.Observer.Notef("this shallow clone may lack commits of the branch, and so their trailers: run `git fetch --unshallow`")
	}
	trailers, malformed := drift.ReadTrailers(messages)
	base.Trailers = trailers

	branch, err := state.Since(base, p.Config.Lock(), rulebook.All, renamed...)
	if err != nil {
		return nil, err
	}
	note(p.Observer, slices.Concat(branch.Notes, malformed))
	return branch, nil
}

func note(observer load.Observer, notes []string) {
	for _, text := range notes {
		observer.Notef("%s", text)
	}
}

// withoutRepeats drops the findings that have the code and the test of one already reported.
func withoutRepeats(found, reported []finding.Finding) []finding.Finding {
	type key struct {
		code finding.Code
		test string
	}
	seen := map[key]bool{}
	for _, f := range reported {
		seen[key{f.Code, f.Test}] = true
	}
	return slices.DeleteFunc(found, func(f finding.Finding) bool { return seen[key{f.Code, f.Test}] })
}

// selectedDirs returns a function that says whether a folder's drift is judged.
// The locks answer for a package that is gone, or that has lost its tests of the selected roles.
func selectedDirs(
	selection load.Selection, modules tree.Modules, suite *inventory.Suite, refused bool, locks ...*manifest.Lock,
) func(dir string) bool {
	hadRole := map[string]bool{}
	for _, lock := range locks {
		for _, f := range cmp.Or(lock, new(manifest.Lock)).Files {
			if slices.Contains(selection.Roles, f.Role) {
				hadRole[path.Dir(f.Path)] = true
			}
		}
	}
	return func(dir string) bool {
		p := suite.Package(dir)
		if p == nil {
			p = &inventory.Package{Dir: dir}
			if module := modules.Of(dir); module != nil {
				p.Module = module
				p.ImportPath = module.ImportPath(dir)
			}
		}
		if refused && slices.ContainsFunc(p.Files, func(f *inventory.File) bool { return f.Syntax != nil }) {
			return false // Its tests would only seem to be gone.
		}
		inRole := len(selection.Roles) == 0 || hadRole[dir]
		return p.Selected || selection.Names(p) && inRole
	}
}
