package weakening

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
)

// judgeFiles compares the files of cases, and shows the files that are read and differ. shown holds those told of already.
func (m *matching) judgeFiles(base, branch Source, gained, shown map[string]bool) (changes []Change) {
	before := m.before.CaseFiles()
	after := m.after.CaseFiles()
	had := stems(before)
	has := stems(after)
	inLoop := func(c *check) bool { return c.Repeated && (c.Kind != Succeeds || c.Row != nil) }
	perFile := slices.ContainsFunc(m.before.Checks, inLoop) ||
		!slices.ContainsFunc(m.before.Checks, func(c *check) bool { return c.Kind == Compares })
	fewer := len(had) > len(has) || len(had) == len(before) && len(before) > len(after)
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[name]; kept || has[stem(name)] || gained[path.Base(name)] || path.Ext(name) == ".go" {
			continue
		}
		has[stem(name)] = true
		change := Change{Pair: m.pair, What: "lost a file of cases", File: m.after.At.Path(), Line: m.after.At.Line(), Before: name}
		if change.Lost = fewer && (before[name] || perFile); !change.Lost {
			change.What = "may have " + change.What
		}
		changes = append(changes, change)
	}
	maps.Copy(after, m.after.ReadFiles())
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if !shown[name] && path.Ext(name) != ".go" && differs(base, branch, name) {
			changes = append(changes, Change{Pair: m.pair, What: "reads a file that changed", File: name, After: name})
		}
		shown[name] = true
	}
	return changes
}

// stems counts cases: an input and its golden file are one.
func stems(files map[string]bool) map[string]bool {
	found := map[string]bool{}
	for name := range files {
		found[stem(name)] = true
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
