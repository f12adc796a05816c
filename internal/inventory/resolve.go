package inventory

// A Build is how one module is built in this run.
type Build struct {
	World World
	// Files holds the test files that go builds. It is nil if go was not asked,
	// because nothing of the module is selected or go could not load it.
	Files map[string]bool
}

// Resolve settles which tests the run owes an outcome, and gives every other
// one its reason. It follows Reach.
func (s *Suite) Resolve(buildOf func(*Package) Build, filter Filter) {
	for p, f := range s.Files() {
		build := buildOf(p)
		var whyNot string
		if f.Built = build.Files[f.Path]; !f.Built {
			whyNot = f.whyNotIn(build.World)
			f.Unexplained = whyNot == "" && build.Files != nil
		}
		if f.Unexplained {
			whyNot = "go does not build its file here"
		}
		for _, t := range f.Tests {
			switch {
			case whyNot != "":
				t.LeftOut = &LeftOut{Outcome: Excluded, Reason: whyNot}
			case !p.Selected:
				t.LeftOut = &LeftOut{Outcome: NotSelected, Reason: "the command line does not name its package"}
			case !filter.Selects(t.Name):
				t.LeftOut = &LeftOut{Outcome: NotSelected, Reason: "--run or --skip leaves it out"}
			case t.Kind == KindBenchmark:
				t.LeftOut = &LeftOut{Outcome: CompileOnly, Reason: "benchmarks are compiled, not run"}
			case !t.Listed:
				t.LeftOut = &LeftOut{Outcome: CompileOnly, Reason: "go only compiles an example that has no output comment"}
			}
		}
	}
}
