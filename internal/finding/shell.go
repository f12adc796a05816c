package finding

import (
	"fmt"
	"regexp"
	"runtime"
	"strings"
)

// A Shell is what a printed command will be pasted into.
type Shell int

const (
	// POSIX is sh and its kin.
	POSIX Shell = iota
	// Windows is both cmd.exe and PowerShell. Where no spelling suits the two, it is cmd.exe.
	Windows
)

// ShellOf takes a value of GOOS.
func ShellOf(system string) Shell {
	if system == "windows" {
		return Windows
	}
	return POSIX
}

// ShellWord quotes a word for this machine's shell, where it needs that.
func ShellWord(word string) string { return ShellOf(runtime.GOOS).Word(word) }

// Word quotes a word, where it needs that.
func (s Shell) Word(word string) string {
	switch {
	case s.isPlain(word):
		return word
	case s == Windows:
		return quoteForWindows(word)
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func (s Shell) isPlain(word string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./=,:@+"
	if word == "" || strings.Trim(word, plain) != "" {
		return false
	}
	// PowerShell cuts -flag=a.b in two, makes a list of a,b and expands @a.
	isCut := strings.HasPrefix(word, "-") && strings.ContainsAny(word, ".:")
	return s == POSIX || !isCut && !strings.ContainsAny(word, ",@")
}

// quoteForWindows puts " and % outside the quotes, where a caret can hide them from cmd.exe.
func quoteForWindows(word string) string {
	if word == "" {
		return `""`
	}

	var quoted strings.Builder
	for word != "" {
		switch word[0] {
		case '"':
			quoted.WriteString(`\^"`)
			word = word[1:]
		case '%':
			quoted.WriteString(`^%`)
			word = word[1:]
		default:
			end := strings.IndexAny(word, `"%`)
			if end < 0 {
				end = len(word)
			}
			// A program halves the backslashes that stand before a quote.
			lastBackslashes := word[len(strings.TrimRight(word[:end], `\`)):end]
			quoted.WriteString(`"` + word[:end] + lastBackslashes + `"`)
			word = word[end:]
		}
	}
	return quoted.String()
}

// Literal returns a regular expression that matches the text, and that Word can quote for every shell of its kind.
func (s Shell) Literal(text string) string {
	if s == POSIX {
		return regexp.QuoteMeta(text)
	}

	// One of the shells acts on each of these even between double quotes.
	const active = "\"%!$`\\“”„"
	var pattern strings.Builder
	for _, r := range text {
		if strings.ContainsRune(active, r) {
			fmt.Fprintf(&pattern, `\x{%x}`, r)
		} else {
			pattern.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return pattern.String()
}
