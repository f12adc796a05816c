package runner

import (
	"cmp"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/framework"
)

// A Framework is one that a binary holds.
type Framework struct {
	framework.Framework
	// Runners names the tests that start it.
	Runners   []string
	Selection framework.Selection
}

// A caseEvent is an event that canonrun adds, as it is stored.
type caseEvent struct {
	Action  events.Action
	Package string
	Case    events.Case
	Output  string `json:",omitempty"`
}

// readCases adds to the spool of a binary that has ended what its frameworks reported.
func (t Target) readCases(x framework.Execution, spool *spool) error {
	size := spool.size // The binary's own events end here.
	x.Events = func(yield func(events.Event) bool) {
		reader := events.NewReader(spool.upTo(size))
		for {
			if e, err := reader.Next(); err != nil || !yield(e) {
				return
			}
		}
	}

	for _, f := range t.Frameworks {
		x.Report = spool.sibling(f.Name)
		x.Selection = f.Selection
		x.Runners = f.Runners
		for _, e := range t.caseEvents(f, x, spool.log) {
			line, err := json.Marshal(e)
			if err != nil {
				return err
			}
			if err := spool.add(append(line, '\n')); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t Target) caseEvents(f Framework, x framework.Execution, log *events.Log) (all []caseEvent) {
	found, problem := f.Read(x)
	runner := f.likeliestRunner(log)
	if problem != nil {
		why := strings.ReplaceAll(problem.Error(), x.Report, "the report")
		all = append(all, caseEvent{events.CasesLost, t.Package, events.Case{Runner: runner}, why})
	}

	for _, c := range found {
		if c.Kind == inventory.KindScenario && !filepath.IsAbs(c.File) {
			c.File = filepath.Join(t.Folder, c.File)
		}
		c.File = t.fromRoot(c.File)
		c.Runner = cmp.Or(c.Runner, runner)
		all = append(all, caseEvent{events.CaseEnded, t.Package, c, c.Output})
	}
	return all
}

// likeliestRunner returns the first of its runners that started and did not skip, else one that did skip, else "".
func (f Framework) likeliestRunner(log *events.Log) (name string) {
	for _, t := range log.Tests {
		if slices.Contains(f.Runners, t.Name) {
			if name = t.Name; t.End != events.Skip {
				break
			}
		}
	}
	return name
}

// fromRoot rewrites a path as the compiler recorded it, with or without -trimpath. It is empty for one outside the root.
func (t Target) fromRoot(file string) string {
	if rest, trimmed := strings.CutPrefix(file, t.Package+"/"); trimmed {
		return path.Join(t.Dir, rest)
	}
	relative, err := filepath.Rel(t.Folder, file)
	if file = path.Join(t.Dir, filepath.ToSlash(relative)); err != nil || !filepath.IsLocal(file) {
		return ""
	}
	return file
}
