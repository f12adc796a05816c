package syntax

import (
	"go/ast"
	"strings"
)

// An Effect is what a call does to the running test.
type Effect int

// The effects of a call.
const (
	NoEffect Effect = iota // None that its name shows.
	Logs
	Skips
	Fails
)

// A Receiver says how much is known of the x in x.Name(...).
type Receiver int

// The kinds of receiver.
const (
	// AnyValue may have nothing to do with a test, so only the exact names of testing.TB count: Login does not log.
	AnyValue Receiver = iota
	// Tester is a *testing.T, or a library's stand-in for one, which may add methods such as Fatalln.
	Tester
	// Asserter is a suite or an assertion library. Its Error wants an error, and does not report one.
	Asserter
)

// Effect returns what a call of the receiver's method does whenever it is reached.
func (r Receiver) Effect(method string) Effect {
	switch method {
	case "Log", "Logf":
		return Logs
	case "Skip", "Skipf", "SkipNow":
		return Skips
	case "Fail", "FailNow", "Fatal", "Fatalf":
		return Fails
	case "Error", "Errorf":
		if r == Asserter {
			return NoEffect
		}
		return Fails
	case "Failed", "Skipped":
		return NoEffect
	}

	switch {
	case r == AnyValue:
		return NoEffect
	case strings.HasPrefix(method, "Log"):
		return Logs
	case strings.HasPrefix(method, "Skip"):
		return Skips
	case HasAnyPrefix(method, "Fail", "Fatal"):
		return Fails
	}
	return NoEffect
}

// EffectOf returns the effect of x.Name(...) where nothing is known of x. Any other node has none.
func EffectOf(n ast.Node) Effect {
	_, method, call := MethodCall(n)
	if method == "Error" && len(call.Args) == 0 {
		return NoEffect // That is an error's text.
	}
	return AnyValue.Effect(method)
}
