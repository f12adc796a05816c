package toolchain

import (
	"strings"

	"github.com/canonrun/canonrun/internal/events"
)

// A buildLog reads go test's events. It passes on only those about failures:
// a pass here means that a binary was handed over, not that it ran.
type buildLog struct {
	builder *Builder
	lines   map[string][]byte
	outputs map[string]*events.Excerpt
	ends    map[string]events.Event
}

func (l *buildLog) add(line []byte) error {
	e, err := events.Decode(line)
	if err != nil {
		return nil // go prints a few messages as plain text; a package without an end counts as failed.
	}
	subject := e.ImportPath + e.Package
	if l.outputs[subject] == nil {
		l.outputs[subject] = new(events.Excerpt)
	}
	if e.Package == "" || !strings.HasPrefix(e.Output, "FAIL\t") {
		l.outputs[subject].Add(e.Output)
	}
	if e.Package == "" {
		_, err = l.builder.Events.Write(line)
		return err
	}
	l.lines[subject] = append(l.lines[subject], line...)
	if e.Action == events.Pass || e.Action == events.Skip || e.Action == events.Fail {
		l.ends[subject] = e
		l.builder.step()
	}
	if e.Action == events.Fail {
		_, err = l.builder.Events.Write(l.lines[subject])
	}
	return err
}

func (l *buildLog) output(subject string) string {
	if excerpt := l.outputs[subject]; excerpt != nil {
		return excerpt.String()
	}
	return ""
}
