package gate

import (
	"slices"
	"strings"
	"sync"

	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// These limit what is shown during the run. The findings at its end say the rest.
const (
	mostFailuresShown = 20
	mostLinesShown    = 5
	longestLineShown  = 300
	// searchedOutput is how much of the end of a test's output is searched for its failed check.
	searchedOutput = 256 << 10
)

// failures tells of each failure as it happens, where the tests' own output is not shown.
type failures struct {
	load.Observer
	// secret reports whether there are canaries, which a message or a subtest's name could hold.
	secret  func() bool
	targets []runner.Target

	mu sync.Mutex
	// outputs holds that of each running test, by package and name.
	outputs map[[2]string][]byte
	// calls holds those of each package that has had a failure.
	calls map[string]events.Calls
	// told holds the running top-level tests whose failure has been shown.
	told  map[[2]string]bool
	shown int
}

func showFailures(to load.Observer, targets []runner.Target, secret func() bool) load.Observer {
	if to.ShowsEvents() {
		return to
	}
	return &failures{
		Observer: to, secret: secret, targets: targets,
		outputs: map[[2]string][]byte{}, calls: map[string]events.Calls{}, told: map[[2]string]bool{},
	}
}

func (f *failures) Event(line []byte, e events.Event) {
	f.Observer.Event(line, e)
	if e.Test == "" {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	key := [2]string{e.Package, e.Test}
	switch e.Action {
	case events.Output:
		if text := strings.TrimSpace(e.Output); !strings.HasPrefix(text, "=== ") && !strings.HasPrefix(text, "--- ") {
			kept := f.outputs[key]
			if len(kept) > 2*searchedOutput {
				kept = append(kept[:0], kept[len(kept)-searchedOutput:]...)
			}
			f.outputs[key] = append(kept, e.Output...)
		}
	case events.Fail, events.Pass, events.Skip:
		if e.Action == events.Fail {
			f.tell(e, string(f.outputs[key]))
		}
		delete(f.outputs, key)
		delete(f.told, key)
	}
}

func (f *failures) tell(e events.Event, output string) {
	name := e.Test
	top, _, _ := strings.Cut(name, "/")
	if f.secret() {
		name = top
		output = ""
	}
	key := [2]string{e.Package, top}
	if f.told[key] && output == "" || f.shown == mostFailuresShown {
		return
	}
	f.told[key] = true
	f.shown++
	f.Notef("fail  %s.%s", e.Package, name)
	if i := slices.IndexFunc(f.targets, func(t runner.Target) bool { return t.Package == e.Package }); i >= 0 && f.calls[e.Package] == nil {
		f.calls[e.Package] = runner.ReadCalls(f.targets[i].Folder)
	}
	lines := strings.FieldsFunc(events.Message(output, f.calls[e.Package]), func(r rune) bool { return r == '\n' })
	for _, line := range lines[:min(len(lines), mostLinesShown)] {
		f.Notef("    | %.*s", longestLineShown, strings.TrimSpace(line))
	}
}
