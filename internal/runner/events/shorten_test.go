package events

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestCutsKeepTheCheckAndCountTruly(t *testing.T) {
	kept := transcript{calls: Calls{"a_test.go": {Checks: []int{9}, Logs: []int{7}}}}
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
		text = Shorten(text, limit, kept.calls.Weigh)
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
