package gotool

import (
	"strings"

	"github.com/canonrun/canonrun/internal/runner/events"
)

// A buildLog reads go test's events. It passes on only those about failures:
// a pass here means that a binary was handed over, not that it ran.
type buildLog struct {
	builder *Builder
	reports map[string]*buildReport
	// echo shows what -x and -work have go print.
	echo bool
	// handedOver is told of each package that built, as soon as go says so.
	handedOver func(importPath string)
}

// A buildReport is what go said of one package, or of one build.
type buildReport struct {
	lines  []byte
	output events.Excerpt
	end    events.Event
}

func (l *buildLog) add(line []byte) error {
	e, err := events.Decode(line)
	if err != nil {
		return nil // go prints a few messages as plain text; a package without an end counts as failed.
	}
	if l.echo && e.Package == "" {
		for text := range strings.Lines(e.Output) {
			l.builder.Notef("%s", strings.TrimSuffix(text, "\n"))
		}
	}
	s := l.of(e.ImportPath + e.Package)
	if e.Package == "" || !strings.HasPrefix(e.Output, "FAIL\t") {
		s.output.Add(e.Output)
	}
	if e.Package == "" {
		_, err = l.builder.Events.Write(line)
		return err
	}
	s.lines = append(s.lines, line...)
	if e.Action == events.Pass || e.Action == events.Skip || e.Action == events.Fail {
		s.end = e
		l.builder.step()
	}
	if e.Action == events.Pass || e.Action == events.Skip {
		l.handedOver(e.Package)
	}
	if e.Action == events.Fail {
		_, err = l.builder.Events.Write(s.lines)
	}
	return err
}

func (l *buildLog) of(name string) *buildReport {
	if l.reports[name] == nil {
		l.reports[name] = new(buildReport)
	}
	return l.reports[name]
}
