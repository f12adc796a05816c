package runner

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// tick is how often the running tests are charged. Counting ticks leaves out the time for which canonrun was suspended.
const tick = 20 * time.Millisecond

// A limit holds each top-level test of one execution to --test-timeout.
type limit struct {
	most time.Duration
	// exempt names benchmarks and fuzzing, which -test.timeout does not cover either.
	exempt func(name string) bool
	// passed is closed when a test has run past the limit.
	passed chan struct{}

	mu      sync.Mutex
	timer   *time.Timer
	clocks  map[string]*clock
	hung    []string
	stopped bool
}

// A clock is that of a top-level test that has not ended.
type clock struct {
	spent time.Duration
	// paused says of the test, and of each subtest that has not ended, whether it waits in t.Parallel.
	paused map[string]bool
}

func (r *Runner) startLimit() *limit {
	l := &limit{most: r.TestTimeout, exempt: r.Filter.Measures, passed: make(chan struct{}), clocks: map[string]*clock{}}
	if l.most > 0 {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.timer = time.AfterFunc(tick, l.onTick)
	}
	return l
}

// stop returns the tests that ran past the limit, sorted.
func (l *limit) stop() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stopped = true
	return l.hung
}

func (l *limit) see(e events.Event) {
	top, _, _ := strings.Cut(e.Test, "/")
	if l.most == 0 || top == "" || e.Action == events.Output {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.Action == events.Run && e.Test == top && !l.exempt(top) {
		l.clocks[top] = &clock{paused: map[string]bool{}}
	}
	c := l.clocks[top]
	if c == nil {
		return
	}

	switch e.Action {
	case events.Run, events.Cont, events.Pause:
		c.paused[e.Test] = e.Action == events.Pause
	case events.Pass, events.Fail, events.Skip:
		delete(c.paused, e.Test)
		if e.Test == top {
			delete(l.clocks, top)
		}
	}
}

func (l *limit) onTick() {
	defer fault.Exit()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped {
		return
	}
	if l.hung = l.charge(tick); len(l.hung) > 0 {
		close(l.passed)
		return
	}
	l.timer.Reset(tick)
}

// charge adds time to the tests that are at work, and returns those that are then past the limit.
//
// A test whose subtests all wait may be at work itself, or only wait for their turn. It is charged if no other is surely at work:
// then there is nothing to wait for.
func (l *limit) charge(elapsed time.Duration) (hung []string) {
	var surely, perhaps []string
	for name, c := range l.clocks {
		switch {
		case c.paused[name]:
		case c.hasWorkingLeaf():
			surely = append(surely, name)
		default:
			perhaps = append(perhaps, name)
		}
	}
	if len(surely) == 0 {
		surely = perhaps
	}

	for _, name := range surely {
		if l.clocks[name].spent += elapsed; l.clocks[name].spent > l.most {
			hung = append(hung, name)
		}
	}
	slices.Sort(hung)
	return hung
}

// hasWorkingLeaf reports whether the test, or a subtest, neither waits nor has subtests of its own left.
func (c *clock) hasWorkingLeaf() bool {
	isParent := map[string]bool{}
	for name := range c.paused {
		for i := strings.LastIndexByte(name, '/'); i >= 0 && !isParent[name[:i]]; i = strings.LastIndexByte(name[:i], '/') {
			isParent[name[:i]] = true
		}
	}
	for name, paused := range c.paused {
		if !paused && !isParent[name] {
			return true
		}
	}
	return false
}
