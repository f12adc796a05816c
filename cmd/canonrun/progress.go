package main

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// A detail says how much of a run is shown while it happens. All but silent show that a long wait goes on.
type detail int

const (
	silent detail = iota
	stagesOnly
	packageLines
	// goLines is what go test prints without -v.
	goLines
	allOutput
	jsonEvents
)

// progress shows a run: plain lines, and on a terminal a status line below
// them. A failed write never changes the verdict, so none is checked.
type progress struct {
	process
	detail detail
	style  report.Style
	// live says that there is a terminal to draw the status line on.
	live bool
	// measures says that benchmarks or fuzzing run, one package at a time, and that their output is shown as it comes.
	measures bool
	// atDesk leaves out the names of the stages. bare says that no package was named, so that, as under go, its prints are shown.
	atDesk, bare bool

	mu    sync.Mutex
	began time.Time
	// stage names the work at hand, of which done of steps are finished.
	stage       string
	done, steps int
	// drawn says that the status line is on the screen.
	drawn bool
	// midLine says that test output has left the cursor in the middle of a line.
	midLine bool
	ticker  *time.Timer
	stopped bool
	running stopwatch
	tally   tally
	pulse   pulse
	// failing holds the tests that have failed in binaries that still run.
	failing stopwatch
	// plain holds the output of each package that is being shown as go would, and failed the packages with a FAIL line.
	plain  map[string]*events.Plain
	failed map[string]bool
}

const redrawEvery = 100 * time.Millisecond

func newProgress(p process, d detail) *progress {
	g := &progress{
		process: p,
		detail:  d,
		style:   p.style(),
		live:    p.interactive() && d != silent,
		began:   time.Now(),
		running: stopwatch{},
		failing: stopwatch{},
		plain:   map[string]*events.Plain{},
		failed:  map[string]bool{},
	}
	if d != silent {
		g.Stage("starting go", 0)
	}
	return g
}

// redraw runs on a timer. It names slow tests, and shows that the work goes on.
func (g *progress) redraw() {
	defer fault.Exit()
	defer g.lock()()
	if g.stopped {
		return
	}
	g.ticker.Reset(redrawEvery)
	if g.midLine {
		return
	}
	for _, test := range g.running.due(time.Now()) {
		fmt.Fprintf(g.stderr, "%s  %s is still running after %v\n",
			g.style.Paint(report.Yellow, "slow"), report.SafeLine(test.id), time.Since(test.since).Round(time.Second))
	}
	for _, test := range g.failing.takeDue(time.Now()) {
		fmt.Fprintf(g.stderr, "%s  %s\n", g.style.Paint(report.Red, "fail"), report.SafeLine(test.id))
	}
	if g.live {
		g.drawStatus()
	} else if len(g.running) == 0 && g.pulse.due(time.Now()) { // A slow test is named instead.
		fmt.Fprintf(g.stderr, "still %s after %v\n", g.doing(), time.Since(g.began).Round(time.Second))
	}
}

// doing describes the stage, as in "building 3/20".
func (g *progress) doing() string {
	if g.steps == 0 {
		return g.stage
	}
	return fmt.Sprintf("%s %d/%d", g.stage, g.done, g.steps)
}

func (g *progress) drawStatus() {
	line := fmt.Sprintf("%.1fs %s", time.Since(g.began).Seconds(), g.doing())
	if g.tally.done+len(g.running) > 0 {
		line += fmt.Sprintf("  %d done, %d running, %d failed", g.tally.done, len(g.running), g.tally.failed)
	}
	if oldest := g.running.oldest(); len(oldest) > 0 {
		line += fmt.Sprintf("  %s %.0fs", report.SafeLine(oldest[0].id), time.Since(oldest[0].since).Seconds())
	}
	if width, _, err := term.GetSize(int(g.stderr.Fd())); err == nil && width > 0 && len(line) >= width {
		line = strings.ToValidUTF8(line[:width-1], "")
	}
	fmt.Fprint(g.stderr, g.style.Paint(report.Faint, line))
	g.drawn = true
}

// lock must be held to print. It erases the status line, which the next redraw brings back.
func (g *progress) lock() (unlock func()) {
	g.mu.Lock()
	if g.drawn {
		fmt.Fprint(g.stderr, "\r\x1b[K")
		g.drawn = false
	}
	return g.mu.Unlock
}

func (g *progress) stop() {
	defer g.lock()()
	g.stopped = true
}

func (g *progress) Stage(name string, steps int) {
	defer g.lock()()
	g.stage = name
	g.done = 0
	g.steps = steps
	g.pulse = newPulse(time.Now())
	if g.ticker == nil && g.detail != silent {
		g.ticker = time.AfterFunc(redrawEvery, g.redraw)
	}
	if !g.live && g.detail != silent && !g.atDesk && steps > 0 {
		fmt.Fprintf(g.stderr, "%s %s\n", name, finding.Count(steps, "package"))
	}
}

func (g *progress) Step(done int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.done = max(g.done, done)
}

func (g *progress) Notef(format string, args ...any) {
	defer g.lock()()
	fmt.Fprintln(g.stderr, report.SafeLine(fmt.Sprintf(format, args...)))
}
