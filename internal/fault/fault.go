// Package fault carries a panic from the goroutine where it happened to the command, which cleans up and exits with Status.
// Left alone, go would exit 2, which says that the suite was refused.
//
// A goroutine that someone waits for starts in a Group, or runs under Catch. Any other defers Exit.
package fault

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Status is the exit status after a fault.
const Status = 3

// An Error is a panic that was caught.
type Error struct {
	what string
	// where holds the innermost calls, as file and line.
	where []string
}

func (e *Error) Error() string {
	return fmt.Sprintf("internal error: %.300s (at %s)\nThis is a bug in canonrun, not in your tests. Please report it.",
		e.what, strings.Join(e.where, ", "))
}

// Recover, when deferred, stores a panic in err.
func Recover(err *error) {
	if value := recover(); value != nil {
		*err = describe(value)
	}
}

// Catch returns the error of work, or its panic as an *Error.
func Catch(work func() error) (err error) {
	defer Recover(&err)
	return work()
}

// PassOn panics again if err holds a panic that was caught.
func PassOn(err error) {
	if caught, ok := errors.AsType[*Error](err); ok {
		panic(caught)
	}
}

// Exit, when deferred, reports a panic and ends the process at once.
func Exit() {
	if value := recover(); value != nil {
		fmt.Fprintln(os.Stderr, "canonrun:", describe(value))
		os.Exit(Status)
	}
}

// describe must be called by the deferred function that recovered, while the stack is still that of the panic.
func describe(value any) *Error {
	if passedOn, ok := value.(*Error); ok {
		return passedOn
	}

	const ownFrames, shownFrames = 3, 4
	e := &Error{what: fmt.Sprint(value)}
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers)])
	for more := true; more && len(e.where) < shownFrames; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") {
			e.where = append(e.where, fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(frame.File)), path.Base(frame.File), frame.Line))
		}
	}
	return e
}

// A Group is an errgroup.Group whose Wait panics if one of its goroutines did. So no caller can take a fault for an error
// that it may pass over.
type Group struct {
	*errgroup.Group
	first atomic.Pointer[Error]
}

// WithContext returns a Group, and a context that ends with its first error or panic, or when Wait returns.
func WithContext(ctx context.Context) (*Group, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	return &Group{Group: group}, ctx
}

// NewGroup returns a Group whose goroutines go on when one of them fails.
func NewGroup() *Group { return &Group{Group: new(errgroup.Group)} }

// Go runs work in a new goroutine.
func (g *Group) Go(work func() error) {
	g.Group.Go(func() error {
		err := Catch(work)
		if caught, ok := errors.AsType[*Error](err); ok {
			g.first.CompareAndSwap(nil, caught)
		}
		return err
	})
}

// Wait waits for all goroutines, and returns the first error.
func (g *Group) Wait() error {
	err := g.Group.Wait()
	if caught := g.first.Load(); caught != nil {
		panic(caught)
	}
	return err
}
