// Package events reads the stream that `go test -json` writes, and collects from
// one binary's part of it what each test reported. From a failed test's output it picks
// the message, the line and an excerpt.
package events

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	fastjson "github.com/segmentio/encoding/json"
)

// An Action is the kind of an event. Unknown ones are kept and passed over.
type Action string

// The actions that canonrun reads.
const (
	Run       Action = "run"
	Pause     Action = "pause"
	Cont      Action = "cont"
	Pass      Action = "pass"
	Fail      Action = "fail"
	Skip      Action = "skip"
	Output    Action = "output"
	Attr      Action = "attr"
	Artifacts Action = "artifacts"
)

// An Event holds the fields of one line that canonrun reads.
type Event struct {
	Action  Action
	Package string
	Test    string
	Elapsed float64
	Output  string
	// OutputType starts with "error" for the message of a failed check, from Go 1.27 on.
	OutputType string
	// Key and Value are those of t.Attr.
	Key, Value string
	// Path is the folder of t.ArtifactDir.
	Path string
	// ImportPath and FailedBuild name the package of a build event.
	ImportPath  string
	FailedBuild string
	// Case is set in the events that canonrun adds.
	Case *Case
}

// closing reports whether the event is the line with which package testing ends a call of m.Run.
func (e *Event) closing() bool { return e.Test == "" && (e.Output == "PASS\n" || e.Output == "FAIL\n") }

// maxLine bounds one event. test2json cuts output at 1 KiB and names at
// 4 KiB, but a compiler's message comes whole.
const maxLine = 16 << 20

// Decode reads one line. With encoding/json, which takes about four times as long, it would be most of the cost of a replay.
func Decode(line []byte) (Event, error) {
	var e Event
	if err := fastjson.Unmarshal(line, &e); err != nil {
		return e, describe(line, err)
	}
	return e, nil
}

// describe prefers the wording of encoding/json, which does not quote the line: that may hold a secret.
func describe(line []byte, err error) error {
	if errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF) {
		return errors.New("truncated JSON: the event is cut short")
	}
	return fmt.Errorf("invalid JSON: %w", cmp.Or(json.Unmarshal(line, new(Event)), err))
}

// A Reader yields the events of a stream.
type Reader struct {
	scanner *bufio.Scanner
	// Count is the number of events read so far.
	Count int
}

// NewReader reads events from r.
func NewReader(r io.Reader) *Reader {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), maxLine)
	return &Reader{scanner: scanner}
}

// Next returns the next event, or io.EOF.
func (r *Reader) Next() (Event, error) {
	if !r.scanner.Scan() {
		if errors.Is(r.scanner.Err(), bufio.ErrTooLong) {
			return Event{}, fmt.Errorf("line %d is longer than the limit of %d MiB", r.Count+1, maxLine>>20)
		}
		return Event{}, cmp.Or(r.scanner.Err(), io.EOF)
	}
	r.Count++
	e, err := Decode(r.scanner.Bytes())
	if err != nil {
		return e, fmt.Errorf("line %d: %w", r.Count, err)
	}
	return e, nil
}

// Line returns the last event's line, without its newline. It is valid until the next one.
func (r *Reader) Line() []byte { return r.scanner.Bytes() }

// Lines is a writer that hands on whole lines, each with its newline. A line
// is valid only during the call.
type Lines struct {
	Each    func(line []byte) error
	partial []byte
}

func (l *Lines) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		whole := line[len(line)-1] == '\n'
		if !whole || len(l.partial) > 0 {
			l.partial = append(l.partial, line...)
			line = l.partial
		}
		if whole {
			l.partial = l.partial[:0]
			if err := l.Each(line); err != nil {
				return 0, err
			}
		}
	}
	return len(data), nil
}

// OfPackage returns the lines of go test -json for a package that runs no test, prints the text, and ends so.
func OfPackage(importPath, text string, end Action) []byte {
	var lines bytes.Buffer
	add := func(action Action, output string) {
		_ = json.NewEncoder(&lines).Encode(struct { // These fields can always be encoded.
			Time    time.Time
			Action  Action
			Package string
			Output  string `json:",omitempty"`
		}{time.Now(), action, importPath, output})
	}

	add("start", "")
	for line := range strings.Lines(text) {
		add(Output, line)
	}
	add(end, "")
	return lines.Bytes()
}
