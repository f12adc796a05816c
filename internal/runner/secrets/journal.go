package secrets

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"sort"

	"github.com/canonrun/canonrun/internal/runner/events"
)

// A redaction copies a journal with every canary masked. The number of lines stays the same.
type redaction struct {
	scanner *scanner
	// Found is told of each hit, with the event in which it starts.
	Found func(hit, events.Event)
	// Scanned counts the bytes of output, and Artifacts maps each artifact folder to its test's id.
	Scanned   int64
	Artifacts map[string]string

	window window
	// waiting holds the events whose output is still in the window.
	waiting []waiting
	held    int
	to      *bufio.Writer
}

type waiting struct {
	events.Event
	line []byte
	// end is where its output ends in the window.
	end int
}

// Copy searches the reassembled output, since the converter cuts it anywhere.
func (r *redaction) Copy(to io.Writer, from io.Reader) error {
	r.window = window{scanner: r.scanner}
	r.to = bufio.NewWriter(to)
	r.Artifacts = map[string]string{}
	for reader := events.NewReader(from); ; {
		e, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return errors.Join(r.flush(r.held), r.to.Flush())
		} else if err != nil {
			return err
		}
		if e.Action == events.Artifacts {
			r.Artifacts[e.Path] = e.Package + "." + e.Test
		}
		r.held = r.window.Add([]byte(e.Output))
		r.Scanned += int64(len(e.Output))
		r.waiting = append(r.waiting, waiting{e, bytes.Clone(reader.Line()), r.held})
		if r.held > pieceSize+r.scanner.Overlap() {
			if err := r.flush(r.held - r.scanner.Overlap()); err != nil {
				return err
			}
		}
	}
}

// flush writes the events whose output ends by the offset.
func (r *redaction) flush(offset int) error {
	count := sort.Search(len(r.waiting), func(i int) bool { return r.waiting[i].end > offset })
	if count == 0 {
		return nil
	}
	ready := r.waiting[:count]
	size := r.waiting[count-1].end
	var masked bytes.Buffer
	matches, _ := r.window.Take(size, &masked) // A buffer takes every write.
	for _, m := range matches {
		r.Found(m.hit, ready[sort.Search(count, func(i int) bool { return ready[i].end > m.Start })].Event)
	}
	for _, w := range ready {
		if err := r.write(w, string(masked.Next(len(w.Output)))); err != nil {
			return err
		}
	}
	r.waiting = append(r.waiting[:0], r.waiting[count:]...)
	r.held -= size
	for i := range r.waiting {
		r.waiting[i].end -= size
	}
	return nil
}

// write keeps the fields that it does not know. Names and attributes also pass
// through the output, where their hits are counted.
func (r *redaction) write(w waiting, output string) error {
	changed := map[string]string{}
	if output != w.Output {
		changed["Output"] = output
	}
	for _, field := range [][2]string{{"Test", w.Test}, {"Key", w.Key}, {"Value", w.Value}, {"Path", w.Path}} {
		if masked := r.scanner.Redact(field[1], func(hit) {}); masked != field[1] {
			changed[field[0]] = masked
		}
	}
	if len(changed) > 0 {
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(w.line, &fields); err != nil {
			return err
		}
		for name, text := range changed {
			fields[name], _ = json.Marshal(text) // A string always encodes.
		}
		w.line, _ = json.Marshal(fields) // It was just decoded.
	}
	_, err := r.to.Write(append(w.line, '\n'))
	return err
}
