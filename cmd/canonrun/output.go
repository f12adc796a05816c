package main

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// This file shows what the tests of a run print, and how each package ended.

func (g *progress) BuildEvents() io.Writer {
	return &events.Lines{Each: func(line []byte) error {
		g.Event(line, events.Event{})
		return nil
	}}
}

// streams reports whether output is shown as it comes. That of several packages would interleave,
// so each is shown when it is done, as go does.
func (g *progress) streams() bool {
	return g.measures || g.detail == allOutput && g.steps == 1 || g.detail == goLines && g.bare
}

func (g *progress) ShowsEvents() bool {
	return g.measures || g.detail == goLines || g.detail == allOutput || g.detail == jsonEvents
}

// showsFailures reports whether a reader has had the output of failed tests by the end of the run.
// The gate's events go to a program, and its findings to a log.
func (g *progress) showsFailures() bool {
	return g.detail == goLines || g.detail == allOutput || g.detail == jsonEvents && g.atDesk
}

func (g *progress) Event(line []byte, e events.Event) {
	if e.Action != events.Output {
		g.mu.Lock()
		g.running.see(e, time.Now())
		g.tally.see(e)
		if g.detail == packageLines || g.detail == goLines && !g.bare {
			g.failing.seeFailure(e, time.Now())
		}
		g.mu.Unlock()
	}
	if g.detail == jsonEvents || g.streams() {
		g.Late(line, e)
	}
}

func (g *progress) Late(line []byte, e events.Event) {
	defer g.lock()()
	g.show(line, e)
}

// show prints what the detail asks for of one event.
func (g *progress) show(line []byte, e events.Event) {
	switch {
	case g.detail == jsonEvents:
		_, _ = g.stdout.Write(g.disarmedJSON(line))
	case g.detail == goLines:
		g.print(g.plainText(e))
	case e.Action == events.Output && (g.detail == allOutput || e.Measurement()):
		g.print(e.Output)
	}
}

func (g *progress) plainText(e events.Event) string {
	if g.plain[e.Package] == nil {
		g.plain[e.Package] = new(events.Plain)
	}
	text := g.plain[e.Package].Add(e)
	if e.Test == "" && (e.Action == events.Pass || e.Action == events.Fail) {
		delete(g.plain, e.Package)
	}
	return text
}

func (g *progress) print(text string) {
	if text != "" {
		fmt.Fprint(g.stdout, g.disarmed(report.Safe(text)))
		g.midLine = !strings.HasSuffix(text, "\n")
	}
}

// eachEvent goes through a stored stream of events.
func eachEvent(stream io.Reader, each func(line []byte, e events.Event)) {
	reader := events.NewReader(stream)
	for e, err := reader.Next(); err == nil; e, err = reader.Next() {
		if e.Case == nil {
			each(append(slices.Clone(reader.Line()), '\n'), e)
		}
	}
}

func (g *progress) Finished(x observation.Execution, log *events.Log, replay io.Reader) {
	defer g.lock()()
	g.running.forget(x.Package)
	g.failing.forget(x.Package)
	g.pulse = newPulse(time.Now())
	g.done = min(g.done+1, g.steps)

	showsOutput := g.detail == allOutput || g.detail == goLines && x.Troubled
	if showsOutput && !g.streams() {
		eachEvent(replay, g.show)
	}
	switch g.detail {
	case packageLines:
		g.printPackageLine(x, log)
	case goLines:
		g.printGoLine(x, log)
	}
}

var coverageLine = regexp.MustCompile(`(?m)^coverage: [\d.]+% of statements`)

// printPackageLine says how a binary ended. It says "done" and not "ok", as the verdict is reached only later.
func (g *progress) printPackageLine(x observation.Execution, log *events.Log) {
	word := g.style.Paint(report.Green, "done")
	if x.Troubled {
		word = g.style.Paint(report.Red, "FAIL")
	}
	note := strings.TrimRight("  "+coverageLine.FindString(log.Output.String()), " ")
	if x.Attempt > 0 {
		note = fmt.Sprintf("  (retry %d)", x.Attempt)
	}
	fmt.Fprintf(g.stderr, "%s  %s  %s in %.2fs%s\n", word, report.SafeLine(x.Package), finding.Count(len(log.Tests), "test"), x.Elapsed, note)
}

// printGoLine is printPackageLine in go's words. The tests that a crash had left do not make their package "ok".
func (g *progress) printGoLine(x observation.Execution, log *events.Log) {
	if g.failed[x.Package] && x.Attempt == 0 && !x.Troubled {
		return
	}
	g.failed[x.Package] = x.Troubled
	if g.midLine {
		g.print("\n")
	}

	word := "ok  "
	if x.Troubled {
		word = "FAIL"
	}
	note := fmt.Sprintf("%.3fs", x.Elapsed)
	if x.Attempt > 0 {
		note += fmt.Sprintf(" (retry %d)", x.Attempt)
	}
	g.print(goLine(word, x.Package, note, log.Output.String()))
}

// goLine takes what the binary printed outside its tests.
func goLine(word, importPath, note, output string) string {
	if coverage := coverageLine.FindString(output); coverage != "" {
		note += "\t" + coverage
	}
	if strings.Contains(output, "testing: warning: no tests to run\n") {
		note += " [" + string(load.NoTestsToRun) + "]"
	}
	return word + "\t" + importPath + "\t" + note + "\n"
}

// seconds matches the time in the line with which go sums up a package, as text or within JSON.
var seconds = regexp.MustCompile(`(\t|\\t)\d+\.\d+s`)

func (g *progress) Carried(x observation.Execution, replay io.Reader) {
	if !g.ShowsEvents() {
		return
	}
	defer g.lock()()
	var ownOutput strings.Builder
	eachEvent(replay, func(line []byte, e events.Event) {
		if e.Closes() {
			e.Output = seconds.ReplaceAllString(e.Output, "${1}(cached)")
			line = seconds.ReplaceAll(line, []byte("${1}(cached)"))
		}
		if e.Test == "" {
			ownOutput.WriteString(e.Output)
		}
		if g.detail != goLines || g.bare {
			g.show(line, e)
		}
	})
	if g.detail == goLines {
		g.print(goLine("ok  ", x.Package, "(cached)", ownOutput.String()))
	}
}

func (g *progress) Idle(importPath string, why load.Idleness) {
	if !g.atDesk || g.detail == silent {
		return
	}
	text := fmt.Sprintf("FAIL\t%s [%s]\n", importPath, why)
	end := events.Fail
	switch why {
	case load.NoTestFiles:
		text = fmt.Sprintf("?   \t%s\t[%s]\n", importPath, why)
		end = events.Skip
	case load.NoTestsToRun:
		text = fmt.Sprintf("ok  \t%s\t[%s]\n", importPath, why)
		end = events.Pass
	}

	defer g.lock()()
	if g.detail != jsonEvents {
		g.print(text)
	} else if why != load.BuildFailed { // go's own events have told of that.
		g.show(events.OfPackage(importPath, text, end), events.Event{})
	}
}
