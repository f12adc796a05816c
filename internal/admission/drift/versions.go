package drift

import (
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// settle chooses among the versions of one value that a git merge left in the lock. The tree, whose value is now, is
// compared with the result. Versions for which the lock records a reason win over the others. If the value is empty
// both now and in one version, that version wins. ambiguous says that now is one of several equally good versions.
func settle(versions []string, now string, hasReason func(string) bool) (version string, ambiguous bool) {
	versions = slices.Compact(slices.Sorted(slices.Values(versions)))
	if now == "" && versions[0] == "" {
		return "", false
	}
	if withReason := only(versions, hasReason); len(withReason) > 0 {
		versions = withReason
	}
	if !slices.Contains(versions, now) {
		return versions[len(versions)-1], false
	}
	return now, slices.ContainsFunc(versions, func(v string) bool { return v != now && v != "" })
}

func twoVersions(rule finding.Rule, what, of, file string) finding.Finding {
	return rule.New(fmt.Sprintf("a merge left more than one %s of %s in the lock", what, of)).At(file, 0).
		FixWith("Check that the merge kept the right one. "+relock, lockCommand)
}

// settleTests gives each of the locked tests its one fingerprint.
func settleTests(lock *manifest.Lock, locked, now map[string]manifest.Test) (unsettled []finding.Finding) {
	edited := map[manifest.Test]bool{}
	for _, d := range only(lock.Dispositions, func(d manifest.Disposition) bool { return d.Fate == manifest.Edited }) {
		edited[manifest.Test{ID: d.ID, File: d.File, Fingerprint: d.To}] = true
	}

	for key, lines := range groupBy(lock.Tests, testKey) {
		t, stays := locked[key]
		if !stays || len(lines) == 1 {
			continue
		}

		var versions []string
		for _, line := range lines {
			versions = append(versions, line.Fingerprint)
		}
		version, ambiguous := settle(versions, now[key].Fingerprint, func(v string) bool {
			return edited[manifest.Test{ID: t.ID, File: t.File, Fingerprint: v}]
		})
		locked[key] = manifest.Test{ID: t.ID, File: t.File, Fingerprint: version}
		if ambiguous {
			unsettled = append(unsettled, twoVersions(TestChanged, "fingerprint", t.ID, t.File).About(t.ID))
		}
	}
	return finding.Sorted(unsettled)
}

// settleFiles gives each of the locked files with tests its one role and constraint.
func settleFiles(lock *manifest.Lock, locked, now map[string]manifest.File) (unsettled []finding.Finding) {
	recorded := map[manifest.Disposition]bool{}
	byID := groupBy(lock.Tests, func(t manifest.Test) string { return t.ID })
	for _, d := range lock.Dispositions {
		for _, t := range byID[d.ID] {
			recorded[manifest.Disposition{Fate: d.Fate, File: t.File, To: d.To}] = true
		}
	}

	for name, lines := range groupBy(only(lock.Files, func(f manifest.File) bool { return !f.Support }), filePath) {
		if len(lines) == 1 {
			continue
		}

		var roles, constraints []string
		for _, line := range lines {
			roles = append(roles, line.Role)
			constraints = append(constraints, line.Constraint)
		}
		role, roleAmbiguous := settle(roles, now[name].Role, func(v string) bool {
			return recorded[manifest.Disposition{Fate: manifest.Reassigned, File: name, To: v}]
		})
		constraint, constraintAmbiguous := settle(constraints, now[name].Constraint, func(v string) bool {
			builtWhen := (&inventory.Test{File: name, Constraint: v}).BuiltWhen()
			return v == "" || recorded[manifest.Disposition{Fate: manifest.Constrained, File: name, To: builtWhen}]
		})

		locked[name] = manifest.File{Path: name, Role: role, Constraint: constraint}
		if roleAmbiguous {
			unsettled = append(unsettled, twoVersions(RoleDrift, "role", name, name))
		}
		if constraintAmbiguous {
			unsettled = append(unsettled, twoVersions(PackageDrift, "build constraint", name, name))
		}
	}
	return finding.Sorted(unsettled)
}
