package inventory

import "slices"

// MainName stands for TestMain among the runners of a case.
const MainName = "TestMain"

// A Main says what a package's TestMain may do. It is empty where there is none.
type Main string

// The sorts of TestMain.
const (
	// MainPrepares does nothing after m.Run but hand on its status.
	MainPrepares Main = "prepares"
	// MainJudges works after m.Run, so it may check what the tests did together.
	MainJudges Main = "judges"
	// MainReadsFilter looks at -run or -skip, so it may drop a check even under a filter that selects every test.
	MainReadsFilter Main = "reads-filter"
)

// MayJudge reports whether runs of the package's parts can end otherwise than a run of the whole.
func (m Main) MayJudge() bool { return m == MainJudges || m == MainReadsFilter }

// Main describes the TestMain that is built in this run. It follows Resolve.
func (p *Package) Main() Main {
	for _, f := range slices.Concat(p.Files, p.Excluded) {
		if f.Built && f.Main != "" {
			return f.Main
		}
	}
	return ""
}

// TearsDown reports whether the TestMain that is built in this run may work after m.Run. It follows Resolve.
func (p *Package) TearsDown() bool {
	return slices.ContainsFunc(slices.Concat(p.Files, p.Excluded), func(f *File) bool { return f.Built && f.TearsDown })
}
