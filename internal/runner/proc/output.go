package proc

import (
	"context"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/canonrun/canonrun/internal/fault"
)

// pipeCapacity is the most that an exited child can have left unread in a pipe.
const pipeCapacity = 1 << 20

// output copies a child's pipes to their writers.
type output struct {
	// readers holds this process's ends of the pipes, and writers the child's.
	readers, writers []*os.File
	copying          sync.WaitGroup
	// writing counts the copies that are inside a Write now, and copied the bytes so far.
	writing atomic.Int32
	copied  atomic.Int64
	// failure is the error of the first write that failed.
	failure error
	failed  sync.Once
}

// pipe returns the child's end of a new pipe.
func (o *output) pipe(to io.Writer) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o.readers = append(o.readers, r)
	o.writers = append(o.writers, w)
	o.copying.Go(func() { _, _ = io.Copy(forwarder{o, to}, r) }) // It ends with EOF or with close.
	return w, nil
}

// A forwarder notes a failed write and goes on, so that the child never blocks on a full pipe.
type forwarder struct {
	*output
	to io.Writer
}

func (f forwarder) Write(data []byte) (int, error) {
	f.writing.Add(1)
	defer f.writing.Add(-1)
	err := fault.Catch(func() error {
		_, err := f.to.Write(data)
		return err
	})
	if err != nil {
		f.failed.Do(func() { f.failure = err })
	}
	f.copied.Add(int64(len(data)))
	return len(data), nil
}

// closeChildEnds closes this process's copies of the child's ends, and returns a
// channel that is closed when all output has been copied.
func (o *output) closeChildEnds() <-chan struct{} {
	for _, w := range o.writers {
		w.Close()
	}
	drained := make(chan struct{})
	go func() {
		o.copying.Wait()
		close(drained)
	}()
	return drained
}

// staysOpen waits for the output to end, and reports whether it is still open after patience.
// A slow consumer, such as a pager, is not the child's fault. So the wait goes on while a write is
// blocked, until more has been copied than the child can have left in the pipe.
func (o *output) staysOpen(ctx context.Context, drained <-chan struct{}, patience time.Duration) bool {
	limit := o.copied.Load() + pipeCapacity
	for {
		select {
		case <-drained:
			return false
		case <-ctx.Done():
			return false
		case <-time.After(patience):
		}
		if o.writing.Load() == 0 || o.copied.Load() > limit {
			return true
		}
		patience = exitGrace
	}
}

// close ends the copying, and returns the error of the first write that failed. If that write panicked, so does close.
func (o *output) close() error {
	for _, r := range o.readers {
		r.Close()
	}
	o.copying.Wait()
	fault.PassOn(o.failure)
	return o.failure
}
