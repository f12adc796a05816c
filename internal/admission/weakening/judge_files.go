package weakening

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
)

// judgeFiles reports the files of cases that a test lost, and the files that it reads and that changed.
// gained holds the tests that gained a case file, by its base name, and shown the files that are reported already.
func (m *matching) judgeFiles(base, branch Source, gained map[string][]*matching, shown map[string]bool) (changes []Change) {
	before := m.before.caseFiles()
	after := m.after.caseFiles()
	had := stems(before)
	has := stems(after)

	inLoop := func(c *check) bool { return c.repeated && (c.kind != succeeds || c.row != nil) }
	perFile := slices.ContainsFunc(m.before.checks, inLoop) ||
		!slices.ContainsFunc(m.before.checks, func(c *check) bool { return c.kind == compares })
	fewer := len(had) > len(has) || len(had) == len(before) && len(before) > len(after)

	for _, name := range slices.Sorted(maps.Keys(before)) {
		_, kept := after[name]
		moved := slices.ContainsFunc(gained[path.Base(name)], func(to *matching) bool { return to == m || to.standsIn(m) })
		livesOn := kept || has[stem(name)] != nil || moved
		if livesOn || path.Ext(name) == ".go" {
			continue
		}
		has[stem(name)] = had[stem(name)]
		change := Change{Pair: m.pair, What: "lost a file of cases", File: m.after.at.path(), Line: m.after.at.line(), Before: name}
		change.From = had[stem(name)]
		change.Lost = fewer && (before[name] || perFile)
		if !change.Lost {
			change.What = "may have " + change.What
		}
		changes = append(changes, change)
	}

	maps.Copy(after, m.after.readFiles())
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if !shown[name] && path.Ext(name) != ".go" && differs(base, branch, name) {
			changes = append(changes, Change{Pair: m.pair, What: "reads a file that changed", File: name, After: name})
		}
		shown[name] = true
	}
	return changes
}

// stems groups the files by their paths without extensions, so that an input and its golden file count as one case.
func stems(files map[string]bool) map[string][]string {
	found := map[string][]string{}
	for name := range files {
		found[stem(name)] = append(found[stem(name)], name)
	}
	return found
}

func stem(name string) string {
	base, _, _ := strings.Cut(path.Base(name), ".")
	return path.Join(path.Dir(name), base)
}

func differs(base, branch Source, name string) bool {
	before, errBefore := base.Read(name)
	after, errAfter := branch.Read(name)
	return errBefore == nil && errAfter == nil && !bytes.Equal(before, after)
}
