package runner

import (
	"slices"
	"strings"
	"testing"
)

func collected(output string, chunkSize int) *printed {
	p := &printed{room: spareLines}
	for chunk := range slices.Chunk([]byte(output), chunkSize) {
		_, _ = p.Write(chunk) // It never fails.
	}
	p.endLine()
	return p
}

func TestNames(t *testing.T) {
	declared := []string{"TestA", "TestB"}
	for _, c := range []struct{ name, listing, noise, want string }{
		{"plain", "TestB\r\nTestA\n", "", "TestA TestB"},
		{"missing", "TestA\n", "", "TestA"},
		{"extra", "TestA\nTestB\nTestC\n", "", "TestA TestB TestC"},
		{"repeated", "TestA\nTestB\nTestA\n", "", "TestA TestA TestB"},
		{"noise like a name", "TestSetup\nTestA\nTestB\n", "TestSetup\n", "TestA TestB"},
		{"noise that is a declared name", "TestA\nTestA\nTestB\n", "TestA\n", "TestA TestB"},
		{"names that are only noise", "TestA\nTestB\n", "TestA\nTestB\n", ""},
		{"changing noise without a newline", "at 10:01 TestA\nTestB\n", "at 10:02 ", "TestA TestB"},
		{"long noise without a newline", strings.Repeat("x", 3*longestLine) + "TestA\nTestB\n", "x", "TestA TestB"},
		{"noise split by the names", "start TestA\nTestB\nTestsDone\n", "start TestsDone\n", "TestA TestB"},
		{"nothing is glued without noise", "not TestA\nTestB\n", "", "TestB"},
		{"a flood of noise", strings.Repeat("in TestMain\n", 2*spareLines) + "TestA\nTestB\n", "in TestMain\n", "TestA TestB"},
	} {
		for _, size := range []int{3, 1 << 20} {
			got := names(collected(c.listing, size).lines, collected(c.noise, size), declared)
			if strings.Join(got, " ") != c.want {
				t.Errorf("%s, in chunks of %d: got %q, want %q", c.name, size, got, c.want)
			}
		}
	}
}
