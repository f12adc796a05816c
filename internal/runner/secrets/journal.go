package secrets

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sort"

	"github.com/canonrun/canonrun/internal/runner/events"
)

// A redaction copies a journal with every canary and secret masked. The number of lines stays the same.
type redaction struct {
	scanner *scanner
	masker  *Masker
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
	maskedEvent
	// end is where its output ends in the window.
	end int
}

// Copy searches the reassembled output, since the converter cuts it anywhere.
func (r *redaction) Copy(to io.Writer, from io.Reader) error {
	r.window = window{scanner: r.scanner}
	r.to = bufio.NewWriter(to)
	r.Artifacts = map[string]string{}
	secrets := Stream{masker: r.masker, emit: r.add}
	if err := secrets.readAll(from); err != nil {
		return err
	}
	return errors.Join(r.flush(r.held), r.to.Flush())
}

// add searches the output as it came, so that masking a secret hides no canary.
func (r *redaction) add(e maskedEvent) error {
	if e.Action == events.Artifacts {
		r.Artifacts[e.Path] = e.Package + "." + e.Test
	}
	r.held = r.window.Add([]byte(e.Output), []byte(e.output))
	r.Scanned += int64(len(e.Output))
	e.line = bytes.Clone(e.line)
	r.waiting = append(r.waiting, waiting{e, r.held})
	if r.held > pieceSize+r.scanner.Overlap() {
		return r.flush(r.held - r.scanner.Overlap())
	}
	return nil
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

// write also masks names and attributes. Those pass through the output too, where their hits are counted.
func (r *redaction) write(w waiting, output string) error {
	masked := w.Event
	masked.Output = output
	masked.Value = w.value
	for _, field := range []*string{&masked.Test, &masked.Key, &masked.Value, &masked.Path} {
		*field = r.scanner.Redact(*field, func(hit) {})
	}
	line, err := rewrite(w.line, w.Event, masked)
	if err == nil {
		_, err = r.to.Write(line)
	}
	return err
}
