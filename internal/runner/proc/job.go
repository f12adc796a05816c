package proc

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/canonrun/canonrun/internal/fault"
)

// ErrQuit, in the cause of a context's end, has the Foreground children ended with SIGQUIT, at which a Go program prints its stacks.
var ErrQuit = errors.New("stacks were asked for")

// A Job is what a shell suspends and continues as one. The terminal signals only this
// process's group, so the job passes that on to the children that Run has started.
type Job struct {
	// mu is held for writing while the job is suspended.
	mu sync.RWMutex
	// suspended is the time that the job has spent so.
	suspended time.Duration

	membersMu sync.Mutex
	members   []*member
}

type member struct{ suspend, resume func() }

type jobKey struct{}

// WithJob returns a context whose children belong to the job.
func WithJob(ctx context.Context, job *Job) context.Context {
	return context.WithValue(ctx, jobKey{}, job)
}

// JobOf returns the context's job, or else one that nothing suspends.
func JobOf(ctx context.Context) *Job {
	if job, ok := ctx.Value(jobKey{}).(*Job); ok {
		return job
	}
	return new(Job)
}

// Join has suspend called before each suspension and resume after it, until leave is called.
func (j *Job) Join(suspend, resume func()) (leave func()) {
	m := &member{suspend, resume}
	j.membersMu.Lock()
	defer j.membersMu.Unlock()
	j.members = append(j.members, m)
	return func() {
		j.membersMu.Lock()
		defer j.membersMu.Unlock()
		j.members = slices.DeleteFunc(j.members, func(other *member) bool { return other == m })
	}
}

// Suspend keeps the members suspended, and lets no child start, until wait returns.
func (j *Job) Suspend(wait func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.membersMu.Lock()
	defer j.membersMu.Unlock()

	began := time.Now()
	for _, m := range j.members {
		m.suspend()
	}
	wait()
	for _, m := range j.members {
		m.resume()
	}
	j.suspended += time.Since(began)
}

// now reads a clock that stands still while the job is suspended.
func (j *Job) now() time.Time {
	j.mu.RLock()
	defer j.mu.RUnlock()
	return time.Now().Add(-j.suspended)
}

// WithTimeout is like context.WithTimeout, but does not count the time for which the context's job is suspended.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	job := JobOf(ctx)
	deadline := job.now().Add(limit)
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		defer fault.Exit()
		for left := limit; left > 0; left = deadline.Sub(job.now()) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(left):
			}
		}
		cancel(context.DeadlineExceeded)
	}()
	return ctx, func() { cancel(nil) }
}

// start starts a child as a member of the job, so that no suspension falls between the two.
func (j *Job) start(c Command, out *output) (child *Daemon, leave func(), err error) {
	j.mu.RLock()
	defer j.mu.RUnlock()
	child, err = start(c, out)
	if err != nil {
		return nil, nil, err
	}
	return child, j.Join(child.suspend, child.resume), nil
}
