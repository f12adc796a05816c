package inventory

import (
	"slices"
	"strings"
)

// A Build is how one module is built in this run.
type Build struct {
	World World
	// Files holds the test files that go builds. It is nil if go was not asked,
	// because nothing of the module is selected or go could not load it.
	Files map[string]bool
}

// A Selection is what the command line asks for within the selected packages.
type Selection struct {
	Filter Filter
	// Roles is empty for every role.
	Roles []string
	// Rerun, unless it is nil, holds the ids of the only tests to run.
	Rerun map[string]bool
}

// Resolve settles which tests the run owes an outcome, and gives every other
// one its reason. It follows Reach.
func (s *Suite) Resolve(buildOf func(*Package) Build, selection Selection) {
	for _, p := range s.Packages {
		build := buildOf(p)
		// A binary runs all its tests of one name or none, so --role and --rerun select names.
		inRole := map[string]bool{}
		toRerun := map[string]bool{}
		for _, f := range slices.Concat(p.Files, p.Excluded) {
			f.Built = build.Files[f.Path]
			for _, t := range f.Tests {
				if selection.Rerun[t.ID] {
					t.addNames(toRerun)
				}
				if f.Built && slices.Contains(selection.Roles, t.Role) {
					t.addNames(inRole)
				}
			}
		}

		var mains []*Test
		for _, f := range p.Files {
			excluded := f.exclusion(build)
			tests := f.Tests
			if f.MainFramework != "" { // TestMain is selected as a test would be, for its cases to follow.
				main := &Test{Name: MainName, Listed: true}
				mains = append(mains, main)
				tests = append(slices.Clip(tests), main)
			}
			for _, t := range tests {
				switch {
				case excluded != nil && t.Kind == KindScenario: // It follows its runners, which other files may hold.
				case excluded != nil:
					t.LeftOut = excluded
				case !p.Selected:
					t.LeftOut = notSelected("the command line does not select its package")
				case len(selection.Roles) > 0 && !inRole[t.Name]:
					t.LeftOut = notSelected("--role does not name its role")
				case t.Kind.Inner(): // It follows its runners.
				case selection.Rerun != nil && !toRerun[t.Name]:
					t.LeftOut = notSelected("--rerun leaves it out")
				case selection.Filter.Measures(t.Name): // It is owed, whatever --run says.
				case selection.Filter.startsNone():
					t.LeftOut = notSelected("--count is 0")
				case !selection.Filter.Selects(t.Name):
					t.LeftOut = notSelected("--run or --skip leaves it out")
				case t.Kind == KindBenchmark:
					t.LeftOut = &LeftOut{Outcome: CompileOnly, Reason: "benchmarks are compiled, not run"}
				case !t.Listed:
					t.LeftOut = &LeftOut{Outcome: CompileOnly, Reason: "go only compiles an example that has no output comment"}
				}
			}
		}
		p.followRunners(mains)
	}
}

func notSelected(reason string) *LeftOut { return &LeftOut{Outcome: NotSelected, Reason: reason} }

// addNames adds to a set the test's name, and those of the tests that can run it.
func (t *Test) addNames(names map[string]bool) {
	names[t.Name] = true
	for _, runner := range t.Runners {
		names[runner] = true
	}
}

// followRunners leaves a method out if every test that could run it is left out.
func (p *Package) followRunners(mains []*Test) {
	var methods []*Test
	for t := range testsOf(p.Files) {
		if t.Kind.Inner() && t.Owed() {
			methods = append(methods, t)
		}
	}
	if len(methods) == 0 {
		return
	}

	byName := map[string][]*Test{MainName: mains}
	for t := range testsOf(p.Files) {
		byName[t.Name] = append(byName[t.Name], t)
	}
	for _, t := range methods {
		t.LeftOut = &LeftOut{Outcome: Excluded, Reason: "nothing runs its suite", Nowhere: true}
		for _, name := range t.Runners {
			for _, runner := range byName[name] {
				if runner.Owed() {
					t.LeftOut = nil
				} else if !t.Owed() && t.LeftOut.Outcome != NotSelected {
					t.LeftOut = new(*runner.LeftOut)
					t.LeftOut.Reason = name + " runs its suite, and " + t.LeftOut.Reason
				}
			}
		}
	}
}

// SkipMethods returns a -skip pattern for the methods that are not selected
// although their runner is, or "". It reaches those that run directly under it.
func (p *Package) SkipMethods() string {
	owedTests := map[string]bool{}
	owedMethods := map[string]bool{}
	var unselected []*Test
	for t := range testsOf(p.Files) {
		switch {
		case t.IsCase():
		case !t.Kind.Inner():
			owedTests[t.Name] = owedTests[t.Name] || t.Owed()
		case t.Owed():
			for _, name := range t.RunsAs() {
				owedMethods[name] = true
			}
		case t.LeftOut.Outcome == NotSelected:
			unselected = append(unselected, t)
		}
	}

	// Past this room on a command line, a method runs after all and gets its outcome.
	const room = 6 << 10
	var patterns []string
	size := 0
	for _, t := range unselected {
		for _, runner := range t.Runners {
			for _, name := range t.RunsAs() {
				skippable := name != "" && !owedMethods[name]
				if skippable && owedTests[runner] && size < room {
					pattern := "^" + runner + "$/^" + name + "$"
					patterns = append(patterns, pattern)
					size += len(pattern) + len("|")
				}
			}
		}
	}
	return strings.Join(patterns, "|")
}

// exclusion says why the file is not built here, or is nil.
func (f *File) exclusion(build Build) *LeftOut {
	if f.Built {
		return nil
	}
	why := f.whyNotIn(build.World)
	f.Unexplained = why == "" && build.Files != nil
	if f.Unexplained {
		why = "go does not build its file here"
	} else if why == "" {
		return nil
	}
	return &LeftOut{Outcome: Excluded, Reason: why, Profiles: f.otherProfiles(build.World), Nowhere: len(f.Worlds) == 0, Need: f.Need}
}

// Owed returns the names that the package's binary is to run, sorted. all says
// that the filter alone makes it run just those.
func (p *Package) Owed(filter Filter) (names []string, all bool) {
	all = true
	for _, f := range slices.Concat(p.Files, p.Excluded) {
		for _, t := range f.Tests {
			switch {
			case !f.Built || !t.Listed || !filter.runs(t):
			case t.Owed() && !slices.Contains(p.Excluded, f):
				names = append(names, t.Name)
			default:
				all = false
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), all
}
