package events

import (
	"strings"
	"testing"
)

func TestLateIncidents(t *testing.T) {
	crash := func(frames ...string) string {
		return "panic: boom\n\ngoroutine 9 [running]:\n" + strings.Join(frames, "\n\t/m/a_test.go:9 +0x1d\n") + "\n\t/m/a_test.go:7 +0x1d\n"
	}
	race := func(access, creator string) string {
		return "WARNING: DATA RACE\nWrite at 0x01 by goroutine 9:\n  " + access + "\n\nGoroutine 9 (running) created at:\n  " + creator +
			"\n  testing.tRunner()\n==================\n"
	}

	// TestA, its subtest x and TestB have passed when the output comes, and TestC is running. ? marks a pass that is in doubt.
	const untouched, blamesA, unknown = "A=pass A/x=pass B=pass", "A=fail A/x=pass? B=pass", "A=pass? A/x=pass? B=pass?"
	for _, c := range []struct {
		name, output, want string
		passes             bool
	}{
		{name: "Fail", output: "panic: Fail in goroutine after TestA has completed\n", want: blamesA},
		{name: "Log in a subtest", output: "panic: Log in goroutine after TestA/x has completed: hi\n", want: "A=fail A/x=fail B=pass"},
		{name: "Output", output: "panic: Output called after TestA has completed\n", want: blamesA},
		{name: "Write", output: "panic: Write called after TestA has completed\n", want: blamesA},
		{name: "recovered", output: "http: panic serving [::1]:1: Fail in goroutine after TestA has completed\n", want: blamesA},
		{name: "only the words", output: "panic: Fail in goroutine after TestA has completed\n", passes: true, want: untouched},
		{name: "another binary's test", output: "panic: Fail in goroutine after TestZ has completed\n", want: untouched},
		{name: "panic", output: crash("a.test/m%2ev2.TestA.func1()", "created by a.test/m%2ev2.TestA in goroutine 7"), want: blamesA},
		{name: "timer", output: crash("m.TestA.func1.2()", "created by time.goFunc"), want: blamesA},
		{name: "one test calls another", output: crash("m.TestA(0x1)", "created by m.TestC in goroutine 7"), want: untouched},
		{name: "a running test", output: crash("m.TestC(0x1)", "created by testing.(*T).Run in goroutine 1"), want: untouched},
		{name: "the main goroutine", output: crash("m.TestMain(0x1)", "main.main()"), want: untouched},
		{name: "no test is named", output: crash("m.work()", "created by m.Start in goroutine 7"), want: unknown},
		{name: "a method is no test", output: crash("m.work()", "created by m.(*S).TestA in goroutine 7"), want: unknown},
		{name: "timeout", output: strings.Replace(crash("testing.f()", "created by time.goFunc"), "boom", "test timed out after 1s", 1),
			want: untouched},
		{name: "race", output: race("m.work()", "m.TestA()"), want: blamesA},
		{name: "race of a running test", output: race("m.TestC.func1()", "m.TestC()"), want: untouched},
		{name: "race of no test", output: race("m.work()", "m.serve()"), want: unknown},
	} {
		lines := []string{"run|TestA", "run|TestA/x", "pass|TestA/x", "pass|TestA", "run|TestB", "pass|TestB", "run|TestC"}
		for line := range strings.Lines(c.output) {
			lines = append(lines, "output|TestC|"+line)
		}
		end := Fail
		if c.passes {
			end = Pass
		}

		var got []string
		for _, root := range fold(append(lines, string(end))...).Tests[:2] {
			root.Walk(func(test *Test) {
				word := strings.TrimPrefix(test.Name, "Test") + "=" + string(test.End)
				if test.Doubted && test.End == Pass {
					word += "?"
				}
				got = append(got, word)
			})
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
