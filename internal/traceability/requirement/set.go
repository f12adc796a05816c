package requirement

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

var UnreadDocument = finding.Rule{
	Code: "unread-document", Severity: finding.Warn,
	What:   "A file that the manifest names for its requirements yields none, or is of a kind that is not read.",
	Why:    "What it requires would be missing from every report.",
	Remedy: "Give its requirements ids, save it in a format that is read, or narrow the pattern.",
}

var UnknownParent = finding.Rule{
	Code: "unknown-parent", Severity: finding.Warn,
	What:   "A requirement's parent is no requirement.",
	Why:    "With a mistyped parent, the real one can be verified without this part of it.",
	Remedy: "Correct the id, or add the file that defines it.",
}

// A Set is the requirements of a project.
type Set struct {
	// All is sorted by id.
	All []inventory.Requirement
	// Files holds what they were read from.
	Files map[string][]byte
	// With Problems, All is not to be relied on. Warnings leave it whole.
	Problems, Warnings []finding.Finding
	// Captions holds the rows such as "Total", which have the form of a requirement and are none.
	Captions []inventory.Requirement

	lookAlikes []lookAlike
}

// Read reads the files that the manifest names. adjust may change the set before ids and parents are checked.
func Read(source tree.Source, m *manifest.Manifest, adjust func(*Set)) (Set, error) {
	set := Set{Files: map[string][]byte{}}
	yields := map[string]bool{} // For each file that was read, whether it gave a requirement or a problem.
	for _, pattern := range m.RequirementPaths() {
		names := slices.DeleteFunc(source.Paths(), func(name string) bool { return !manifest.Globs{pattern}.Match(name) })
		for _, name := range names {
			if _, done := yields[name]; done {
				continue
			}
			yielded, err := set.add(source, name, m.SpecificationOf(name))
			if err != nil {
				return set, err
			}
			yields[name] = yielded
		}
		set.checkPattern(pattern, names, yields)
	}

	set.checkLookAlikes()
	adjust(&set)
	set.checkIDs()
	if len(set.Problems) > 0 {
		set.Warnings = nil // They may only repeat a problem.
		return set, nil
	}
	set.checkParents()
	return set, nil
}

// checkPattern reports a pattern of the manifest whose files, names, hold no requirement at all.
func (s *Set) checkPattern(pattern string, names []string, yields map[string]bool) {
	readable := slices.DeleteFunc(names, func(name string) bool { return !IsFile(name) })
	if len(readable) == 0 {
		message := fmt.Sprintf("requirements names %s, which is no Markdown, CSV, xlsx or ReqIF file in scope", pattern)
		s.Problems = append(s.Problems, manifest.BadManifest.New(message).At(manifest.FileName, 0).
			Fix("Correct the path. The file may be neither excluded nor ignored by git; save a spreadsheet as xlsx."))
		return
	}

	if !slices.ContainsFunc(readable, func(name string) bool { return yields[name] }) {
		s.Problems = append(s.Problems, manifest.BadManifest.New("no requirement was found in "+pattern).At(readable[0], 0).
			Fix("Start a heading with an id, as in `## PAY-12 Refunds`, or give a table a column named id."))
	}
}

// add reads one file, and reports whether it yields a requirement or a problem.
func (s *Set) add(source tree.Source, name string, spec manifest.Specification) (bool, error) {
	if !IsFile(name) {
		if !noDocument.MatchString(name) {
			s.Warnings = append(s.Warnings, UnreadDocument.New(name+" is of a kind that is not read").At(name, 0))
		}
		return false, nil
	}

	data, err := source.Read(name)
	if err != nil {
		return false, err
	}
	r := readFile(name, data, spec)
	s.Files[name] = data
	s.All = append(s.All, r.found...)
	s.Problems = append(s.Problems, r.problems...)
	s.Captions = append(s.Captions, r.captions...)

	if len(r.found)+len(r.problems) == 0 {
		s.Warnings = append(s.Warnings, UnreadDocument.New("no requirement was found in "+name).At(name, 0))
		return false, nil
	}
	s.lookAlikes = append(s.lookAlikes, r.lookAlikes...)
	return true, nil
}

// checkIDs sorts the requirements, and keeps the most formal definition of each id: a heading or a row wins over a bullet,
// which then only mentions it. It reports an id that has two equally formal definitions.
func (s *Set) checkIDs() {
	slices.SortStableFunc(s.All, func(a, b inventory.Requirement) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Informality, b.Informality))
	})

	kept := s.All[:0]
	for _, r := range s.All {
		if len(kept) == 0 || kept[len(kept)-1].ID != r.ID {
			kept = append(kept, r)
		} else if first := kept[len(kept)-1]; first.Informality == r.Informality && len(s.Problems) < mostProblems {
			s.Problems = append(s.Problems, definedTwice(first, r))
		}
	}
	s.All = kept
}

func definedTwice(first, second inventory.Requirement) finding.Finding {
	remedy := "Give each requirement an id of its own, and define it once."
	if first.File != second.File {
		remedy += ` If each file numbers afresh, name them in a [[specification]] with prefix = "{dir}/".`
	} else if first.Sheet != second.Sheet {
		remedy += " To read only one sheet, name it as `sheet` of a [[specification]]."
	}
	message := fmt.Sprintf("%s%s is also defined at %s:%d%s", second.ID, onSheet(second.Sheet), first.File, first.Line, onSheet(first.Sheet))
	return second.Finding(manifest.BadManifest, message).Fix(remedy)
}

// checkParents reports each parent that is no requirement, and each cycle of parents.
func (s *Set) checkParents() {
	byID := map[string]*inventory.Requirement{}
	for i := range s.All {
		byID[s.All[i].ID] = &s.All[i]
	}

	// onPath is true for a requirement while its ancestors are being visited, and false afterwards.
	onPath := map[string]bool{}
	var climb func(r *inventory.Requirement)
	climb = func(r *inventory.Requirement) {
		if _, seen := onPath[r.ID]; seen {
			return
		}
		onPath[r.ID] = true
		for _, id := range r.Parents {
			switch {
			case byID[id] == nil:
				s.Warnings = append(s.Warnings, r.Finding(UnknownParent, fmt.Sprintf("%s has the parent %s, which is no requirement", r.ID, id)))
			case !onPath[id]:
				climb(byID[id])
			case len(s.Problems) < mostProblems:
				f := r.Finding(manifest.BadManifest, fmt.Sprintf("%s has the parent %s, and so lies under itself", r.ID, id))
				s.Problems = append(s.Problems, f.Fix("Take one parent out of the cycle."))
			}
		}
		onPath[r.ID] = false
	}
	for i := range s.All {
		climb(&s.All[i])
	}
}
