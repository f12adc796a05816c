package events

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Plain turns one binary's events back into what it prints without -v: all that its code printed, and the logs of the tests
// that failed. It leaves out the binary's closing lines, and the goroutines of a hang, from which a finding picks.
type Plain struct {
	// logs holds those of each running test, with its failed subtests'.
	logs map[string]*strings.Builder
	// told holds the failures that were printed, without their times. Under -count, each different one is printed once.
	told map[string]bool
	// midLine says that the last output ended within a line, and inLog that this line is of a test's log.
	midLine, inLog bool
	dumping        bool
}

// Add returns the text that the event makes ready to print.
func (p *Plain) Add(e Event) string {
	switch e.Action {
	case Run:
		if p.logs == nil {
			p.logs = map[string]*strings.Builder{}
			p.told = map[string]bool{}
		}
		p.logs[e.Test] = new(strings.Builder)
	case Pass, Fail, Skip:
		delete(p.logs, e.Test)
		if e.Test == "" {
			return p.unfinished()
		}
	case Output:
		return p.output(e)
	}
	return ""
}

func (p *Plain) output(e Event) string {
	line := e.Output
	continued := p.midLine
	p.midLine = !strings.HasSuffix(line, "\n")
	log := p.logs[e.Test]
	if !continued {
		p.inLog = log != nil && (loggedAt.MatchString(line) || p.inLog && continues(line))
	}

	switch {
	case p.dumping, e.Closes(), strings.HasPrefix(line, "Benchmark") && line == e.Test+"\n":
		return ""
	case p.inLog && log != nil:
		log.WriteString(line)
		return ""
	case e.Test != "" && repeatsEvent(line, e.Test):
		return p.result(e.Test, strings.TrimLeft(line, " "))
	}
	p.dumping = len(p.logs) > 0 && (strings.HasPrefix(line, "panic: test timed out after ") || strings.HasSuffix(line, "SIGQUIT: quit\n"))
	return line
}

// result takes a line such as "--- FAIL: TestA (0.00s)". A failed subtest's log joins its parent's.
func (p *Plain) result(name, line string) string {
	log := p.logs[name]
	if log == nil || !strings.HasPrefix(line, "--- FAIL: ") {
		return ""
	}
	text := line + log.String()
	log.Reset()

	for i := strings.LastIndexByte(name, '/'); i >= 0; i = strings.LastIndexByte(name[:i], '/') {
		if parent := p.logs[name[:i]]; parent != nil {
			for line := range strings.Lines(text) {
				parent.WriteString("    " + line)
			}
			return ""
		}
	}

	timeless := resultTime.ReplaceAllString(text, "")
	if p.told[timeless] {
		return ""
	}
	p.told[timeless] = true
	return text
}

var resultTime = regexp.MustCompile(`(?m) \([\d.]+s\)$`)

// unfinished returns the logs of the tests that never ended, which go would lose.
func (p *Plain) unfinished() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(p.logs)) {
		if log := p.logs[name]; log.Len() > 0 {
			text.WriteString("--- FAIL: " + name + " (unfinished)\n" + log.String())
		}
	}
	clear(p.logs)
	return text.String()
}

// Closes reports whether the event is one of the lines with which a binary, or go test after it, sums up a package.
func (e *Event) Closes() bool {
	isSummary := strings.HasPrefix(e.Output, "ok  \t") || strings.HasPrefix(e.Output, "FAIL\t")
	return e.closing() || e.Test == "" && (isSummary || strings.HasPrefix(e.Output, "coverage: "))
}
