package events

import "testing"

func TestWhereAFailureIsPlaced(t *testing.T) {
	const race = "WARNING: DATA RACE\nWrite at 0x1 by goroutine 8:\n  p.TestA.func1()\n      /src/a_test.go:7 +0x44\n\n" +
		"Previous read:\n      /src/a_test.go:9 +0x1\n"
	const bystander = "fatal error: concurrent map writes\n\ngoroutine 9 [running]:\nlib.F()\n\t/lib/f.go:1 +0x1\n\n" +
		"goroutine 7 [sleep]:\np.TestA()\n\t/src/a_test.go:9 +0x1\n"
	const twoCalls = "    a_test.go:4: first\n    a_test.go:5: second\n"
	for name, c := range map[string]struct {
		test Test
		line int
	}{
		"a data race":           {Test{Output: "    a_test.go:1: log\n" + race}, 7},
		"a crash in other code": {Test{Output: bystander}, 0},
		"one unknown call":      {Test{Output: "    a_test.go:1: log\n    a_test.go:4: first\n"}, 4},
		"two unknown calls":     {Test{Output: twoCalls}, 0},
		"one that go marks":     {Test{Output: twoCalls, Errors: "    a_test.go:4: first\n"}, 4},
	} {
		x := Explainer{Dir: ".", Sources: map[string]string{"a_test.go": "sum"}, Calls: Calls{"a_test.go": {Logs: []int{1}}}}
		c.test.End = Fail
		if got := x.Failure(&c.test); got.Line != c.line {
			t.Errorf("%s: got %+v, want line %d", name, got, c.line)
		}
	}
}
