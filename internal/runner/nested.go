package runner

import (
	"bytes"
	"os"
)

// canNestRuns reports whether any package of the binary can start a test run of its own. The linker drops a function
// that nothing reaches, and even a stripped binary names the rest, for stack traces. Each name there ends in a NUL.
func canNestRuns(binary string) bool {
	data, _ := os.ReadFile(binary) // If it cannot be read, nothing is excused.
	for _, name := range []string{"RunTests", "RunExamples", "RunBenchmarks"} {
		if bytes.Contains(data, []byte("\x00testing."+name+"\x00")) {
			return true
		}
	}
	return hasOwnTestDeps(data)
}

// hasOwnTestDeps reports whether a binary can make a second testing.M. Every binary links testing.MainStart, but only go's
// generated main can pass it go's own dependencies. Another caller brings a type with the same methods, one of which is sought.
func hasOwnTestDeps(binary []byte) bool {
	for {
		before, after, found := bytes.Cut(binary, []byte(".SetPanicOnExit0\x00"))
		if !found {
			return false
		}
		owner := before[bytes.LastIndexByte(before, 0)+1:]
		isGos := bytes.Contains(owner, []byte("testing/internal/testdeps.")) || bytes.HasSuffix(owner, []byte("internal/testlog"))
		if !isGos && bytes.ContainsRune(owner, '.') {
			return true
		}
		binary = after
	}
}
