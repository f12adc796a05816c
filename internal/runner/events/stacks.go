package events

import (
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
)

var (
	stackFrame  = regexp.MustCompile(`(?m)^(?:\t| {6}).*/([^\s/:]+\.go):(\d+)( \+0x[0-9a-f]+)?( fp=.*)?$`)
	goroutineID = regexp.MustCompile(`^goroutine (\d+) `)
	createdIn   = regexp.MustCompile(`(?m)^created by .* in goroutine (\d+)$`)
	// waitsForTests matches a goroutine whose innermost call only waits for other tests.
	waitsForTests = regexp.MustCompile(`^.*\n(?:runtime\..*\n\t.*\n)*testing\.(?:\(\*T\)\.(?:Run|Parallel)|tRunner\.func1|\(\*testState\))`)
	runsTest      = regexp.MustCompile(`(?m)^testing\.(?:tRunner|runExample|fRunner)\(`)
	// runtimeDetail matches what a dump has after a SIGQUIT, but not after a timeout: the runtime's own calls, and addresses.
	runtimeDetail = regexp.MustCompile(`(?m)^runtime\.[a-z].*\n\t.* fp=.*\n| fp=0x.*$| gp=0x\w+ m=\w+( mp=0x\w+)?`)
)

func testFrames(stack string) [][]string {
	frames := stackFrame.FindAllStringSubmatch(stack, -1)
	return slices.DeleteFunc(frames, func(m []string) bool { return !strings.HasSuffix(m[1], "_test.go") })
}

// firstStack returns the stack of the goroutine that crashed, or of the first access in a data race. Others only stood by.
func firstStack(incident string) string {
	for block := range strings.SplitSeq(incident, "\n\n") {
		if goroutineID.MatchString(block) || strings.HasPrefix(block, "WARNING: DATA RACE") {
			return block
		}
	}
	return ""
}

// StackLine is the innermost line of the package's test files that the stacks name.
func (x Explainer) StackLine(stacks string) (string, int) { return x.firstSource(testFrames(stacks)) }

// Hung makes the stacks of a test that hung its failure's message.
func (x Explainer) Hung(failure *finding.Failure, stacks string) {
	failure.Message = Calls(nil).Shorten(stacks, keptMessage)
	failure.Stacks = failure.Message
	failure.Output += failure.Message
	failure.File, failure.Line = x.StackLine(failure.Message)
}

// Stacks picks from a dump the goroutines in which a top-level test or its subtests were at work.
// Those name its function, or were started by one that does.
func Stacks(dump, test string) string {
	byID := map[string]string{}
	var working, stacks []string
	for stack := range strings.SplitSeq(runtimeDetail.ReplaceAllString(dump, ""), "\n\n") {
		if m := goroutineID.FindStringSubmatch(stack); m != nil {
			byID[m[1]] = stack
			if runsTest.MatchString(stack) && !waitsForTests.MatchString(stack) {
				working = append(working, stack)
			}
		}
	}

	for _, stack := range working {
		if len(working) == 1 || belongsTo(test, stack, byID) {
			stacks = append(stacks, strings.TrimSuffix(stack, "\n")+"\n")
		}
	}
	return strings.Join(stacks, "\n")
}

// MainStack picks from a dump the goroutine that runs init and TestMain.
func MainStack(dump string) string {
	for stack := range strings.SplitSeq(runtimeDetail.ReplaceAllString(dump, ""), "\n\n") {
		if strings.HasPrefix(stack, "goroutine 1 ") {
			return stack + "\n"
		}
	}
	return ""
}

// belongsTo reports whether a goroutine, or one of those that started it, is in the test's function.
func belongsTo(test, stack string, byID map[string]string) bool {
	for range len(byID) { // A test can print a dump whose goroutines form a circle.
		if strings.Contains(stack, "."+test+"(") || strings.Contains(stack, "."+test+".func") {
			return true
		}
		m := createdIn.FindStringSubmatch(stack)
		if m == nil {
			break
		}
		stack = byID[m[1]]
	}
	return false
}
