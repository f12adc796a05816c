package events

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestCutsKeepTheCheckAndCountTruly(t *testing.T) {
	kept := Excerpt{calls: Calls{"a_test.go": {Checks: []int{9}, Logs: []int{7}}}}
	total := 0
	for i := range 9000 {
		line := fmt.Sprintf("    a_test.go:7: step %d %s\n", i, strings.Repeat("é", i%300))
		if i == 4000 {
			line = "    a_test.go:9: wrong\n        total\n"
		}
		kept.Add(line)
		total += len(line)
	}
	text := kept.String()
	notes := regexp.MustCompile(`\[\.\.\. (\d+) bytes left out \.\.\.\]\n`)
	for _, limit := range []int{16 << 10, 3000, 400} {
		text = kept.calls.Shorten(text, limit)
		counted := len(notes.ReplaceAllString(text, ""))
		for _, m := range notes.FindAllStringSubmatch(text, -1) {
			n, _ := strconv.Atoi(m[1])
			counted += n
		}
		if counted != total || len(text) > limit+2*gapRoom || !strings.Contains(text, "a_test.go:9: wrong\n        total\n") {
			t.Errorf("limit %d: %d bytes account for %d of %d:\n%s", limit, len(text), counted, total, text)
		}
	}
}

func TestPlainExcerptKeepsBothEndsInWholeLines(t *testing.T) {
	line := func(i int) string { return fmt.Sprintf("%04d %s\n", i, strings.Repeat("é", 500)) }
	var x Excerpt
	for i := range 1000 {
		text := line(i)
		x.Add(text[:100]) // That is in the middle of a character.
		x.Add(text[100:])
	}

	var want strings.Builder
	for i := range 8 {
		want.WriteString(line(i))
	}
	fmt.Fprintf(&want, leftOut, 984*len(line(0)))
	for i := range 8 {
		want.WriteString(line(992 + i))
	}
	if got := x.String(); got != want.String() {
		t.Errorf("got:\n%s", got)
	}
}
