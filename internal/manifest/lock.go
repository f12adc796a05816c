package manifest

// MaxLockSize bounds a lock: about two million tests.
const MaxLockSize = 256 << 20

const (
	lockComment = "# Written by `canonrun lock`. One fact a line; do not edit.\n"
	lockSchema  = "canonrun-lock/v1"
	// rulesHeader replaces the line lockSchema from rules 2 on. A line of its own would not do: a lock of
	// rules 1 has none, so a union merge would keep only the higher number.
	rulesHeader = lockSchema + " rules "
)

// A Lock is a set of facts. Each is a line that stands by itself, so that git
// can join two locks by taking the lines of both. After such a merge it may hold
// two versions of one fact.
type Lock struct {
	// Rules is the number of the rules that made the lock; after a merge, the lowest.
	Rules        int
	Digests      []string
	Modules      []Module
	Packages     []Package
	Files        []File
	Tests        []Test
	Inert        []Inert
	Links        []Link
	Covers       []Cover
	Texts        []Text
	Dispositions []Disposition
}

// A Module is one go.mod.
type Module struct{ Dir, Path string }

// A Package is a folder with test files.
type Package struct {
	Dir     string
	HasMain bool
}

// A File is a test file. A support file holds no test.
type File struct {
	Path, Role, Constraint string
	Support                bool
}

// A Test is one declaration. Only that of a pinned role has a fingerprint.
type Test struct{ ID, File, Fingerprint string }

// An Inert is a declared test that go never runs, under any setting.
type Inert struct{ ID, File string }

// A Link is a waived symbolic link.
type Link struct{ Path, Target string }

// A Cover links a requirement to a test. Digest is that of the requirement's text when the link was made or last
// reviewed. It is empty in a lock of rules 1.
type Cover struct{ Requirement, ID, File, Digest string }

// A Text holds the digest of a requirement's text. For a requirement that tests cover, that is the text as it was last reviewed.
type Text struct{ Requirement, Digest string }

// A Fate is what a change did to a test.
type Fate string

// The fates.
const (
	Removed     Fate = "removed"
	Renamed     Fate = "renamed"
	Moved       Fate = "moved"
	Reassigned  Fate = "reassigned"
	Constrained Fate = "constrained"
	Edited      Fate = "edited"
	Unlinked    Fate = "unlinked"
	Silenced    Fate = "silenced"
	Weakened    Fate = "weakened"
	// Dropped is the fate of a requirement that was deleted or retired. Its id stands in the place of a test's.
	Dropped Fate = "dropped"
	// Loosened is the fate of the manifest, whose name stands in the place of a test's id.
	Loosened Fate = "loosened"
)

// Loses reports whether the fate is a loss of checks or of strictness, which only a comparison with a base commit shows.
func (f Fate) Loses() bool { return f == Weakened || f == Loosened }

// Leaves reports whether the test is no longer found under its old id and file.
func (f Fate) Leaves() bool { return f == Removed || f == Renamed || f == Moved }

// hasTo reports whether a disposition of this fate says what the test became.
func (f Fate) hasTo() bool { return f != Removed && f != Silenced && f != Dropped }

func (f Fate) isKnown() bool {
	switch f {
	case Removed, Renamed, Moved, Reassigned, Constrained, Edited, Unlinked, Silenced, Weakened, Dropped, Loosened:
		return true
	}
	return false
}

// A Disposition records why the suite was weakened.
type Disposition struct {
	Fate     Fate
	ID, File string
	// To is the test's new id, role, constraint or fingerprint, the requirement that it no longer covers, or a digest of a loss.
	To     string
	Reason string
}
