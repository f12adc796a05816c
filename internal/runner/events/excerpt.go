package events

import (
	"fmt"
	"strings"
)

// excerptHalf is how much an Excerpt keeps of each end: a panic says the most
// at its start, and a failed assertion at the end.
const excerptHalf = 8 << 10

// An Excerpt keeps the start and the end of output of any length.
type Excerpt struct {
	head, tail []byte
	total      int64
}

func (x *Excerpt) Write(data []byte) (int, error) {
	x.Add(string(data))
	return len(data), nil
}

// Add appends text.
func (x *Excerpt) Add(text string) {
	x.total += int64(len(text))
	n := min(len(text), excerptHalf-len(x.head))
	x.head = append(x.head, text[:n]...)
	x.tail = append(x.tail, text[n:]...)
	if len(x.tail) > 2*excerptHalf {
		x.tail = append(x.tail[:0], x.tail[len(x.tail)-excerptHalf:]...)
	}
}

// String is valid UTF-8, and says how much it leaves out.
func (x *Excerpt) String() string {
	text := string(x.head) + string(x.tail)
	if len(x.tail) > excerptHalf || x.total > int64(len(text)) {
		head := string(x.head)
		tail := string(x.tail[len(x.tail)-excerptHalf:])
		if i := strings.LastIndexByte(head, '\n'); i > excerptHalf/2 {
			head = head[:i]
		}
		if i := strings.IndexByte(tail, '\n'); i >= 0 && i < excerptHalf/2 {
			tail = tail[i+1:]
		}
		text = fmt.Sprintf("%s\n"+leftOut+"%s", head, x.total-int64(len(head)+len(tail)), tail)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// A keeper holds a bounded part of a test's output.
type keeper interface {
	Add(text string)
	String() string
}

// A transcript keeps a test's output, however long, cut around its failed checks.
type transcript struct {
	text  []byte
	calls Calls
}

func (t *transcript) Add(text string) {
	if len(t.text) > 16*excerptHalf {
		t.text = append(t.text[:0], t.String()...)
	}
	t.text = append(t.text, text...)
}

func (t *transcript) String() string { return Shorten(string(t.text), 2*excerptHalf, t.calls.Weigh) }
