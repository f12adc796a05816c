package runner

import (
	"encoding/json"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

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

func (f Framework) report(spool *os.File) string { return spool.Name() + "." + f.Name }

// readCases hands on, as lines of events, what the frameworks reported of an execution whose own events fill the spool.
func (t Target) readCases(x framework.Execution, spool *os.File, size int64, log *events.Log, keep func(line []byte) error) error {
	type line struct {
		Action  events.Action
		Package string
		Case    events.Case
		Output  string `json:",omitempty"`
	}
	for _, f := range t.Frameworks {
		x.Report = f.report(spool)
		x.Selection = f.Selection
		x.Events = func(yield func(events.Event) bool) {
			reader := events.NewReader(io.NewSectionReader(spool, 0, size))
			for e, err := reader.Next(); err == nil && yield(e); {
				e, err = reader.Next()
			}
		}
		found, problem := f.Read(x)
		runner := f.likeliestRunner(log)
		var added []line
		if problem != nil {
			why := strings.ReplaceAll(problem.Error(), f.report(spool), "the report")
			added = append(added, line{events.CasesLost, t.Package, events.Case{Runner: runner}, why})
		}
		for _, c := range found {
			if c.File = t.fromRoot(c.File); c.Runner == "" {
				c.Runner = runner
			}
			added = append(added, line{events.CaseEnded, t.Package, c, c.Output})
		}
		for _, l := range added {
			data, err := json.Marshal(l)
			if err == nil {
				err = keep(append(data, '\n'))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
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
