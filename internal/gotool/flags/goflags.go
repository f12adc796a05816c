package flags

import (
	"regexp"
	"strings"
)

// An Ambient is one word of GOFLAGS.
type Ambient struct {
	Setting
	Word string
	// Harmless says that it cannot select, replace or skip tests or checks.
	Harmless bool
}

// Builds reports whether the word is a flag that says how the binaries are built.
func (a Ambient) Builds() bool {
	f, _ := Find(a.Name)
	return strings.HasPrefix(a.Word, "-") && (f.To == Go || f.To == GoTest)
}

// The tools' flags that change how code is compiled or linked, but not what it does. The linker's -X and the compiler's -B do.
const (
	plainAsmflags = `(trimpath|spectre)[= ]\S+`
	plainGcflags  = plainAsmflags + `|([NlmecC]|dwarf\w*|smallframes|d=checkptr)(=\w+)?`
	plainLdflags  = `([swv]|checklinkname|compressdwarf|bindnow)(=\w+)?|buildid=\S*|` +
		`(linkmode|extld|extldflags|B)[= ]('[^']*'|"[^"]*"|\S+)`
)

// only accepts a list of a tool's flags, after any package pattern, if each of them matches.
func only(flag string) func(string) bool {
	return matches(`^([^-][^=]*=)?(\s*--?(` + flag + `))*\s*$`)
}

var goflagsWord = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)

// Split cuts a text into words as go does: quotes may surround a word, and nothing is escaped.
func Split(text string) (words []string) {
	for _, word := range goflagsWord.FindAllString(text, -1) {
		words = append(words, unquote(word))
	}
	return words
}

func unquote(word string) string {
	if len(word) > 1 && (word[0] == '\'' || word[0] == '"') && word[len(word)-1] == word[0] {
		return word[1 : len(word)-1]
	}
	return word
}

// ReadGOFLAGS returns the words of the variable that would change a run which has these flags of its own.
func ReadGOFLAGS(variable string, own Values) (all []Ambient) {
	for _, word := range Split(variable) {
		a := Ambient{Setting: ParseWord(word, "GOFLAGS"), Word: word}
		f, known := Find(a.Name)
		noEffect := a.Value == "" || a.Value == "false" && f.Arg == ""
		switch {
		case !strings.HasPrefix(word, "-"):
		case f.ignoredInGOFLAGS:
			continue
		case f.harmless != nil && f.harmless(a.Value):
			a.Harmless = true
		case noEffect:
			continue
		case known && f.weakens != nil:
			// GOFLAGS may repeat what the run has anyway.
			if alone, err := Read(a.Setting); err == nil && alone.Get(a.Name) == own.Get(a.Name) {
				continue
			}
		}
		all = append(all, a)
	}
	return all
}
