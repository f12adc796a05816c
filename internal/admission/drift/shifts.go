package drift

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/manifest"
)

// A Shift is a change to the suite's structure, which needs no reason.
type Shift struct {
	// Path is the file or folder, and Dir the package that it concerns, or empty for all.
	Path, Dir string
	Text      string
	// Role says that a support file changed its role.
	Role bool
}

// shifts compares everything but tests.
func (s State) shifts(lock *manifest.Lock) []Shift {
	return slices.Concat(s.moduleShifts(lock), s.packageShifts(lock), s.linkShifts(lock), s.supportFileShifts(lock))
}

func (s State) moduleShifts(lock *manifest.Lock) (shifts []Shift) {
	eachDifference(lock.Modules, s.Lock.Modules, moduleDir, func(dir, verb string, old, now manifest.Module) {
		text := fmt.Sprintf("module %s %s", cmp.Or(now.Path, old.Path), verb)
		if verb == isChanged {
			text = fmt.Sprintf("module %s is now %s", old.Path, now.Path)
		}
		shifts = append(shifts, Shift{Path: path.Join(dir, "go.mod"), Dir: dir, Text: text})
	})
	return shifts
}

func (s State) packageShifts(lock *manifest.Lock) (shifts []Shift) {
	eachDifference(lock.Packages, s.Lock.Packages, packageDir, func(dir, verb string, _, now manifest.Package) {
		// If the lock records that the package's tests left, the package's own line can be one that a git merge brought back.
		leftHere := func(d manifest.Disposition) bool { return d.Fate.Leaves() && path.Dir(d.File) == dir }
		if verb == isGone && slices.ContainsFunc(lock.Dispositions, leftHere) {
			return
		}

		var text string
		switch {
		case verb != isChanged:
			text = fmt.Sprintf("the package of tests in %s %s", dir, verb)
		case now.HasMain:
			text = fmt.Sprintf("the TestMain in %s %s", dir, isNew)
		default:
			text = fmt.Sprintf("the TestMain in %s %s", dir, isGone)
		}
		shifts = append(shifts, Shift{Path: dir, Dir: dir, Text: text})
	})
	return shifts
}

func (s State) linkShifts(lock *manifest.Lock) (shifts []Shift) {
	eachDifference(lock.Links, s.Lock.Links, linkPath, func(name, verb string, old, now manifest.Link) {
		if verb == isChanged {
			verb = fmt.Sprintf("leads to %s, no longer to %s", now.Target, old.Target)
		}
		shifts = append(shifts, Shift{Path: name, Text: fmt.Sprintf("link %s %s", name, verb)})
	})
	return shifts
}

func (s State) supportFileShifts(lock *manifest.Lock) (shifts []Shift) {
	eachDifference(lock.Files, s.Lock.Files, filePath, func(name, verb string, old, now manifest.File) {
		shift := Shift{Path: name, Dir: path.Dir(name)}
		switch {
		case verb != isChanged && (old.Support || now.Support):
			// A support file came or went, as verb already says.
		case !old.Support || !now.Support:
			return // A file with tests is reported through them.
		case old.Role != now.Role:
			verb = fmt.Sprintf("went from role %s to %s", old.Role, now.Role)
			shift.Role = true
		default:
			verb = fmt.Sprintf("changed its build constraint from %q to %q", old.Constraint, now.Constraint)
		}
		shift.Text = fmt.Sprintf("support file %s %s", name, verb)
		shifts = append(shifts, shift)
	})
	return shifts
}

// The verbs that eachDifference passes on.
const (
	isChanged = "is changed"
	isNew     = "is new"
	isGone    = "is gone"
)

// eachDifference visits the keys whose entries differ between the lock and the tree, in order.
func eachDifference[T comparable](locked, current []T, keyOf func(T) string, visit func(key, verb string, old, now T)) {
	before, after := indexBoth(locked, current, keyOf)
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		old, was := before[key]
		now, is := after[key]
		switch {
		case !was:
			visit(key, isNew, old, now)
		case !is:
			visit(key, isGone, old, now)
		case old != now:
			visit(key, isChanged, old, now)
		}
	}
}
