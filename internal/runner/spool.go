package runner

import (
	"bufio"
	"io"
	"os"

	"github.com/canonrun/canonrun/internal/runner/events"
)

// A spool keeps the events of one execution in a file, until they can go into the journal together.
// It shows them to the watcher as they come, and adds them up in a log.
type spool struct {
	session  Session
	file     *os.File
	buffered *bufio.Writer
	log      *events.Log
	// each, if it is set, gets every event. unseen keeps them all from the watcher.
	each   func(events.Event)
	unseen bool
	// count is the number of events. The last held of them were not shown, since they may hold a secret.
	count, held int
	// size is the number of bytes, and shown that of the first ones, which the watcher has had.
	size, shown int64
}

func newSpool(session Session, benchmarks bool) (*spool, error) {
	file, err := os.CreateTemp(session.Spool, "events")
	if err != nil {
		return nil, err
	}
	return &spool{session: session, file: file, buffered: bufio.NewWriterSize(file, 64<<10), log: &events.Log{Benchmarks: benchmarks}}, nil
}

// add takes one event, with its newline.
func (s *spool) add(line []byte) error {
	e, err := events.Decode(line)
	if err != nil {
		return err
	}
	s.count++
	s.log.Add(e)
	if s.each != nil {
		s.each(e)
	}

	switch watcher := s.session.Watcher; {
	case s.unseen:
	case s.held > 0: // The rest wait too, so that the order stays.
		s.held++
	case e.Case != nil: // go test has no such event.
	case watcher.ShowsEvents() && s.session.Hold():
		s.held++
	default:
		s.shown += int64(len(line))
		watcher.Event(line, e)
	}

	s.size += int64(len(line))
	_, err = s.buffered.Write(line)
	return err
}

func (s *spool) flush() error { return s.buffered.Flush() }

// upTo reads the first bytes, once they are flushed.
func (s *spool) upTo(size int64) io.Reader { return io.NewSectionReader(s.file, 0, size) }

// sibling names another file of this execution.
func (s *spool) sibling(extension string) string { return s.file.Name() + "." + extension }

func (s *spool) remove() {
	s.file.Close()
	os.Remove(s.file.Name())
}
