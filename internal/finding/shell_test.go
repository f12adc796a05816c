package finding

import (
	"regexp"
	"testing"
)

func TestAWordIsQuotedForItsShell(t *testing.T) {
	for _, c := range []struct{ word, posix, windows string }{
		{"example.com/m", "example.com/m", "example.com/m"},
		{"--run", "--run", "--run"},
		{"", "''", `""`},
		{"^TestA$/^b$", "'^TestA$/^b$'", `"^TestA$/^b$"`},
		{"a|b & c", "'a|b & c'", `"a|b & c"`},
		{"it's", `'it'\''s'`, `"it's"`},
		{"-tags=a,b", "-tags=a,b", `"-tags=a,b"`},
		{"-coverprofile=c.out", "-coverprofile=c.out", `"-coverprofile=c.out"`},
		{"@a", "@a", `"@a"`},
		{`C:\my files\`, `'C:\my files\'`, `"C:\my files\\"`},
		{`-X "a&b"`, `'-X "a&b"'`, `"-X "\^""a&b"\^"`},
		{"%PATH%", "'%PATH%'", `^%"PATH"^%`},
	} {
		if got := POSIX.Word(c.word); got != c.posix {
			t.Errorf("POSIX: %s is %s, want %s", c.word, got, c.posix)
		}
		if got := Windows.Word(c.word); got != c.windows {
			t.Errorf("Windows: %s is %s, want %s", c.word, got, c.windows)
		}
	}
}

func TestALiteralHoldsNothingThatAWindowsShellExpands(t *testing.T) {
	for text, want := range map[string]string{
		"TestA/b_(1)": `TestA/b_\(1\)`,
		"%PATH%":      `\x{25}PATH\x{25}`,
		"$(rm)":       `\x{24}\(rm\)`,
		"\"é\"&`!\\“": `\x{22}é\x{22}&\x{60}\x{21}\x{5c}\x{201c}`,
	} {
		got := Windows.Literal(text)
		if got != want || !regexp.MustCompile("^"+got+"$").MatchString(text) {
			t.Errorf("%s is %s, want %s, which must match it", text, got, want)
		}
	}
}
