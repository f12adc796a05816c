package events

import "strings"

const (
	// KeptOutput is about how many bytes an Excerpt, and so a finding, keeps.
	KeptOutput = 16 << 10
	// wholeOutput is how many it keeps for a terminal.
	wholeOutput = 8 << 20
	// wholeLine is the longest line that an Excerpt with no Calls never cuts in two. Such output may not be
	// masked yet, and half a secret would no longer be found.
	wholeLine = 4 << 10
)

// An Excerpt keeps a bounded part of output of any length. The zero value keeps the start, where a panic
// says the most, and the end, where a failed assertion does.
type Excerpt struct {
	// calls, if set, makes it keep the failed checks first.
	calls Calls
	// whole makes it keep wholeOutput.
	whole bool
	text  []byte
}

func (x *Excerpt) Write(data []byte) (int, error) {
	x.Add(string(data))
	return len(data), nil
}

// Add appends text.
func (x *Excerpt) Add(text string) {
	if len(x.text) > 8*x.limit() {
		x.text = append(x.text[:0], x.cut()...)
	}
	x.text = append(x.text, text...)
}

// String is valid UTF-8, and says how much it leaves out.
func (x *Excerpt) String() string { return strings.ToValidUTF8(x.cut(), "\uFFFD") }

func (x *Excerpt) cut() string {
	if x.calls != nil {
		return x.calls.Shorten(string(x.text), x.limit())
	}
	return shorten(string(x.text), x.limit(), wholeLine, func(string) weight { return ordinary })
}

func (x *Excerpt) limit() int {
	if x.whole {
		return wholeOutput
	}
	return KeptOutput
}
