package secrets

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/canonrun/canonrun/internal/runner/events"
)

// A Stream masks the secrets in one binary's events as they come. The converter cuts a long line
// anywhere, so its parts wait for the end of that line, and nothing else waits.
type Stream struct {
	masker *Masker
	emit   func(maskedEvent) error
	parts  []maskedEvent
	// plain and masked hold the output of the parts.
	plain, masked []byte
}

// A maskedEvent is an event as it came, with its line, beside its masked Output and Value.
type maskedEvent struct {
	events.Event
	line          []byte
	output, value string
}

// Stream hands each event on with its line, which ends in a newline and is valid only during the call.
func (m *Masker) Stream(to func(line []byte, e events.Event)) *Stream {
	return m.stream(func(line []byte, e events.Event) error { to(line, e); return nil })
}

// CopyEvents copies a stored stream of events with its secrets masked.
func (m *Masker) CopyEvents(to io.Writer, from io.Reader) error {
	return m.stream(func(line []byte, _ events.Event) error {
		_, err := to.Write(line)
		return err
	}).readAll(from)
}

// EventWriter masks the secrets in events that each hold whole lines of output, as those of a build do.
func (m *Masker) EventWriter(to io.Writer) io.Writer {
	return &events.Lines{Each: func(line []byte) error { return m.CopyEvents(to, bytes.NewReader(line)) }}
}

func (m *Masker) stream(to func([]byte, events.Event) error) *Stream {
	return &Stream{masker: m, emit: func(e maskedEvent) error {
		masked := e.Event
		masked.Output = e.output
		masked.Value = e.value
		line, err := rewrite(e.line, e.Event, masked)
		if err != nil {
			return err
		}
		return to(line, masked)
	}}
}

// Add takes the next event, and the line that it was decoded from.
func (s *Stream) Add(line []byte, e events.Event) error {
	if len(s.parts) > 0 && (e.Output == "" || e.Case != nil || e.Package != s.parts[0].Package) {
		if err := s.Flush(); err != nil {
			return err
		}
	}

	part := maskedEvent{Event: e, line: line, value: e.Value}
	if e.Key != "covers" { // That is a link to a requirement.
		part.value = s.masker.Text(e.Value)
	}
	// A benchmark's name ends in a tab, and is shown before it is measured.
	ended := e.Output == "" || e.Case != nil || strings.HasSuffix(e.Output, "\n") || isBenchmarkName(e.Output)
	if !ended {
		part.line = bytes.Clone(line)
	}
	s.parts = append(s.parts, part)
	s.plain = append(s.plain, e.Output...)
	s.masked = append(s.masked, e.Output...)

	switch overlap := s.masker.scanner.Overlap(); {
	case ended:
		return s.Flush()
	case len(s.plain) > pieceSize+overlap:
		return s.release(overlap)
	}
	return nil
}

func isBenchmarkName(output string) bool {
	return strings.HasPrefix(output, "Benchmark") && strings.HasSuffix(output, "\t")
}

// Flush hands on the parts of a line that never ended.
func (s *Stream) Flush() error { return s.release(0) }

// release hands on the parts, but for those that hold the last keep bytes.
func (s *Stream) release(keep int) error {
	if len(s.parts) == 0 {
		return nil
	}
	first := s.parts[0]
	built, _, _ := strings.Cut(first.ImportPath, " ")
	s.masker.mask(s.masked, s.plain, []string{first.Package, first.Test, built})

	count, size := 0, 0
	for _, part := range s.parts {
		end := size + len(part.Output)
		if end > len(s.plain)-keep {
			break
		}
		part.output = part.Output
		if masked := s.masked[size:end]; string(masked) != part.Output {
			part.output = string(masked)
		}
		if err := s.emit(part); err != nil {
			return err
		}
		count++
		size = end
	}
	s.parts = append(s.parts[:0], s.parts[count:]...)
	s.plain = append(s.plain[:0], s.plain[size:]...)
	s.masked = append(s.masked[:0], s.masked[size:]...)
	return nil
}

// readAll adds all the events of a stored stream.
func (s *Stream) readAll(from io.Reader) error {
	var line []byte
	for reader := events.NewReader(from); ; {
		e, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return s.Flush()
		} else if err != nil {
			return err
		}
		line = append(append(line[:0], reader.Line()...), '\n')
		if err := s.Add(line, e); err != nil {
			return err
		}
	}
}

// rewrite returns the line of an event whose texts were masked. It keeps the fields that it does not know.
func rewrite(line []byte, plain, masked events.Event) ([]byte, error) {
	if plain == masked {
		return line, nil
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(line, &fields); err != nil {
		return nil, err
	}
	for name, texts := range map[string][2]string{
		"Output": {plain.Output, masked.Output}, "Test": {plain.Test, masked.Test}, "Path": {plain.Path, masked.Path},
		"Key": {plain.Key, masked.Key}, "Value": {plain.Value, masked.Value},
	} {
		if texts[0] != texts[1] {
			fields[name], _ = json.Marshal(texts[1]) // A string always encodes.
		}
	}
	line, err := json.Marshal(fields)
	return append(line, '\n'), err
}
