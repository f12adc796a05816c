package basetests

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gate/build"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/secrets"
)

// run starts the binaries of these folders once, among files that no earlier run has written to.
func (s *side) run(ctx context.Context, dirs []string) (map[string]outcomes, error) {
	var targets []runner.Target
	for _, dir := range dirs {
		if t, built := s.targets[dir]; built {
			targets = append(targets, t)
		}
	}
	if len(targets) == 0 {
		return nil, nil
	}
	if err := s.files.lay(ctx, s); err != nil {
		return nil, err
	}
	s.files.holds = nil

	run := build.NewRunner(s.project, "")
	defer run.EndStrays()
	seen := &collector{masker: s.Masker, byDir: map[string]outcomes{}}
	_, err := run.Run(ctx, targets, runner.Session{Journal: &runner.Journal{To: io.Discard}, Watcher: seen, Spool: s.work})
	return seen.byDir, err
}

// A collector is a runner.Watcher that shows nothing, and keeps the outcomes.
type collector struct {
	masker *secrets.Masker
	mu     sync.Mutex
	byDir  map[string]outcomes
}

func (*collector) ShowsEvents() bool                        { return false }
func (*collector) Event([]byte, events.Event)               {}
func (*collector) Late([]byte, events.Event)                {}
func (*collector) Carried(observation.Execution, io.Reader) {}

func (c *collector) Finished(x observation.Execution, log *events.Log, replay io.Reader) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o, known := c.byDir[x.Dir]
	if !known {
		o = outcomes{ends: map[string]events.Action{binary: events.Pass}, output: map[string]string{}}
	}
	o.timedOut = o.timedOut || log.TimedOut || x.Exit.TimedOut

	// A test that never ended has failed, unless another's panic cut it off.
	crashed := slices.ContainsFunc(log.Tests, log.Crashed)
	anyFailed := false
	for _, root := range log.Tests {
		root.Walk(func(t *events.Test) {
			end := t.End
			if end == "" && !t.Waiting() && !crashed {
				end = events.Fail
			}
			anyFailed = anyFailed || end == events.Fail
			if o.ends[t.Name] != events.Fail {
				o.ends[t.Name] = end
			}
		})
	}
	if !x.Exit.OK() && !anyFailed {
		o.ends[binary] = events.Fail
	}
	if anyFailed || !x.Exit.OK() {
		c.keepOutput(replay, o.output)
	}
	c.byDir[x.Dir] = o
}

// keepOutput masks the events before it cuts them, since a part of a secret would no longer be found.
func (c *collector) keepOutput(replay io.Reader, output map[string]string) {
	log := events.NewLog(nil, true)
	add := func(line []byte) error {
		e, err := events.Decode(line)
		log.Add(e)
		return err
	}
	_ = c.masker.CopyEvents(&events.Lines{Each: add}, replay) // The runner has decoded each line.
	log.Close()

	var outside events.Excerpt
	outside.Add(log.Output.String())
	output[binary] = outside.String()
	for _, root := range log.Tests {
		var text events.Excerpt
		root.Walk(func(t *events.Test) {
			if t.End == events.Skip || t.Output == "" {
				return
			}
			if t != root {
				text.Add("--- FAIL: " + t.Name + "\n")
			}
			text.Add(t.Output)
		})
		output[root.Name] = text.String()
	}
}
