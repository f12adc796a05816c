package buildtags

import (
	"regexp"
	"strings"
)

// A span is some text, with the line on which it starts.
type span struct {
	text string
	line int
}

// A file is a list of statements, in which every reference to a variable is spelled ${name}.
type file struct {
	kind       kind
	statements []span
	// variables holds every value that the file gives to a name, be it a variable's or a key's.
	variables map[string][]span
}

var (
	blockComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	lineComment  = regexp.MustCompile(`(?i)^\s*(@?#|//|::|@?rem\s).*|\s#.*`)
	continued    = regexp.MustCompile("(\\\\|\\s[`^])$")
	flagFirst    = regexp.MustCompile(`^\s+--?[a-z]`)

	// The spellings of actions, task and just, make, the shell, and cmd.
	anyReference = regexp.MustCompile(`\$?\{\{-?\s*(?:[\w-]*\.)*([\w-]+)[^{}]*\}\}|\$\(([\w-]+)\)|\$+\{(\w+)[^{}]*\}|\$+(\w+)|%(\w+)%`)
	fallback     = regexp.MustCompile(`\$\{(\w+):?[-=]([^{}]*)\}`)
	reference    = regexp.MustCompile(`\$\{([\w-]+)\}`)

	assignment = regexp.MustCompile(`(?s)^\s*(?:[\w-]+:\s+)?(?:(?:export|override|local|readonly|set|ENV|ARG|declare(?: -\w+)?)\s+)?` +
		`(?:\$\{)?([\w-]+)\}?\s*[:?+]*=[ \t]*(.*)`)
	keyed  = regexp.MustCompile(`(?s)^\s*(?:- +)?(?:ENV +(\w+) |([\w-]+):(?:\s|$))\s*(.*)`)
	inline = regexp.MustCompile(`[{,]\s*([\w-]+): +("[^"]*"|'[^']*'|\[[^\]]*\]|\$\{[\w-]+\}|[^,{}]+)`)
	loop   = regexp.MustCompile(`\bfor (\w+) in ([^;\n]+)|\$\(foreach (\w+),([^,]+)`)
	item   = regexp.MustCompile(`^\s*(- |["'\[])`)
)

func parse(text string, k kind) *file {
	f := &file{kind: k, variables: map[string][]span{}}
	if k == document {
		text = blockComment.ReplaceAllStringFunc(text, func(c string) string { return strings.Repeat("\n", strings.Count(c, "\n")) })
	}
	list := "" // The key whose items follow.
	for _, s := range statements(text) {
		for _, m := range fallback.FindAllStringSubmatch(s.text, -1) {
			f.define(m[1], m[2], s)
		}
		s.text = anyReference.ReplaceAllString(s.text, "$${$1$2$3$4$5}")
		f.statements = append(f.statements, s)
		list = f.readVariables(s, list)
	}
	return f
}

// statements drops the comments, and joins a line to the one that it continues.
func statements(text string) (all []span) {
	var lines []string
	start := 1
	open := false
	for i, line := range strings.Split(text+"\n", "\n") {
		line = strings.TrimRight(lineComment.ReplaceAllString(line, ""), " \t\r")
		if !open && (!flagFirst.MatchString(line) || strings.HasPrefix(line, "\t-go")) { // To make, that dash means "may fail".
			if joined := strings.Join(lines, "\n"); joined != "" {
				all = append(all, span{joined, start})
			}
			lines = nil
			start = i + 1
		}
		if open = continued.MatchString(line); open {
			line = line[:len(line)-1]
		}
		lines = append(lines, line)
	}
	return all
}

func (f *file) define(name, value string, in span) {
	f.variables[name] = append(f.variables[name], span{value, in.line})
}

// readVariables notes what a statement defines. It returns the key whose items may follow.
func (f *file) readVariables(s span, list string) string {
	for _, m := range loop.FindAllStringSubmatch(s.text, -1) {
		f.define(m[1]+m[3], m[2]+m[4], s)
	}
	for _, m := range inline.FindAllStringSubmatch(s.text, -1) {
		f.define(m[1], m[2], s)
	}
	if m := assignment.FindStringSubmatch(s.text); m != nil {
		f.define(m[1], m[2], s)
	} else if m := keyed.FindStringSubmatch(s.text); m != nil {
		if f.define(m[1]+m[2], m[3], s); m[3] == "" || m[3] == "[" {
			return m[2]
		}
	} else if list != "" && item.MatchString(s.text) {
		f.define(list, strings.TrimPrefix(strings.TrimSpace(s.text), "- "), s)
		return list
	}
	return ""
}

// follow visits a span, and the values of the variables that it leads to, but for those already seen.
func (f *file) follow(s span, seen map[string]bool, visit func(span)) {
	visit(s)
	for _, m := range reference.FindAllStringSubmatch(s.text, -1) {
		if !seen[m[1]] {
			seen[m[1]] = true
			for _, value := range f.variables[m[1]] {
				f.follow(value, seen, visit)
			}
		}
	}
}
