package runner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

func TestCommandPutsTheUsersArgumentsLast(t *testing.T) {
	r := Runner{Exec: []string{"sudo", "-E"}, Timeout: time.Minute, Args: []string{"-update"}, Mark: "MARK"}
	command := r.command(Target{Binary: "a.test", Dir: "a", Folder: "/root/a", Env: []string{"K=v"}}, "-test.short")

	got := fmt.Sprint(command.Args, command.Env, command.Dir)
	if want := "[sudo -E a.test -test.paniconexit0 -test.timeout=1m0s -test.short -update] [K=v MARK=a]/root/a"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSelecting(t *testing.T) {
	for _, c := range []struct{ run, bench, fuzz, names, want string }{
		{names: "TestA TestB", want: "-test.run=^(TestA|TestB)$"},
		{run: "A/sub", names: "TestA TestB", want: "-test.run=^(TestA)$/sub"},
		{run: "^$", bench: "A", names: "BenchmarkA", want: "-test.run=^()$ -test.bench=^(BenchmarkA)$"},
		{fuzz: "FuzzA", names: "FuzzA", want: "-test.run=^(FuzzA)$"},
		{fuzz: "FuzzA", names: "TestA", want: "-test.run=^(TestA)$ -test.fuzz="},
	} {
		filter, err := inventory.NewFilter(c.run, "")
		if err == nil {
			filter, err = filter.Measuring(c.bench, c.fuzz, 1)
		}
		r := Runner{Filter: filter, Bench: c.bench != "", Fuzz: c.fuzz != ""}
		if got := strings.Join(r.selecting(strings.Fields(c.names)), " "); err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestBatchesFitACommandLineAndLoseNoTest(t *testing.T) {
	var names []string
	for i := range 3000 {
		names = append(names, fmt.Sprintf("Test%0100d", i))
	}

	var r Runner
	var selected []string
	for _, batch := range r.Filter.Batches(names) {
		flag := r.selecting(batch)[0]
		if len(flag) >= 128<<10 {
			t.Errorf("an argument has %d bytes", len(flag))
		}
		selected = append(selected, regexp.MustCompile(`Test\d+`).FindAllString(flag, -1)...)
	}
	if !slices.Equal(selected, names) {
		t.Errorf("%d tests are selected, of %d", len(selected), len(names))
	}
}

func TestUnreached(t *testing.T) {
	crash := proc.Exit{Code: 2}
	for _, c := range []struct {
		name string
		exit proc.Exit
		// events holds action:test, or else a line of output.
		events, want string
	}{
		{"crash", crash, "run:A,pass:A,run:B", "C"},
		{"exit 0 inside a test", proc.Exit{}, "run:A", "B C"},
		{"a parallel test never had its turn", crash, "run:A,pause:A,run:B", "A C"},
		{"nothing started", crash, "", ""},
		{"ended in order", proc.Exit{Code: 1}, "run:A,fail:A,FAIL\n", ""},
		{"timeout", crash, "run:A,panic: test timed out after 1s\n", ""},
		{"killed", proc.Exit{TimedOut: true}, "run:A", ""},
		{"interrupted", proc.Exit{Stopped: true}, "run:A", ""},
	} {
		var log events.Log
		for text := range strings.SplitSeq(c.events, ",") {
			if action, test, found := strings.Cut(text, ":"); found && !strings.HasSuffix(text, "\n") {
				log.Add(events.Event{Action: events.Action(action), Test: test})
			} else {
				log.Add(events.Event{Action: events.Output, Output: text})
			}
		}
		if got := strings.Join(unreached([]string{"A", "B", "C"}, observation.Execution{Exit: c.exit}, &log), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestJournalSaysWhereEachExecutionStarts(t *testing.T) {
	var text strings.Builder
	journal := Journal{To: &text}
	if _, err := fmt.Fprint(&journal, "build\n"); err != nil {
		t.Fatal(err)
	}

	for _, c := range []struct {
		lines string
		first int
	}{{"a\nb\n", 1}, {"", 3}, {"c\n", 3}} {
		if first, err := journal.add(strings.NewReader(c.lines), strings.Count(c.lines, "\n")); err != nil || first != c.first {
			t.Errorf("%q starts at %d, %v, want %d", c.lines, first, err, c.first)
		}
	}
	if text.String() != "build\na\nb\nc\n" || journal.Lines() != 4 {
		t.Errorf("%d lines: %q", journal.Lines(), &text)
	}
}
