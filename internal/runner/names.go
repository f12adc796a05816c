package runner

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/canonrun/canonrun/internal/runner/events"
)

const (
	// spareLines and longestLine bound the memory that a noisy listing takes.
	spareLines  = 5000
	longestLine = 4 << 10
)

var (
	testName   = regexp.MustCompile(`^(Test|Benchmark|Fuzz|Example)[\pL\pN_]*$`)
	endsInName = regexp.MustCompile(`(Test|Benchmark|Fuzz|Example)[\pL\pN_]*$`)
)

// printed collects a listing's output.
type printed struct {
	// lines holds the lines that could be or end in a name.
	lines   []string
	excerpt events.Excerpt
	written bool

	room    int
	partial []byte
}

func (p *printed) Write(data []byte) (int, error) {
	p.written = true
	p.excerpt.Add(string(data))
	for line := range bytes.Lines(data) {
		p.partial = append(p.partial, line...)
		if extra := len(p.partial) - longestLine; extra > 0 {
			p.partial = append(p.partial[:0], p.partial[extra:]...)
		}
		if line[len(line)-1] == '\n' {
			p.endLine()
		}
	}
	return len(data), nil
}

func (p *printed) endLine() {
	line := bytes.TrimRight(p.partial, "\r\n")
	// Noise may use up only half of the room, so that real names still find some.
	isName := len(p.lines) < 2*p.room && testName.Match(line)
	if isName || len(p.lines) < p.room && endsInName.Match(line) {
		p.lines = append(p.lines, string(line))
	}
	p.partial = p.partial[:0]
}

// names picks the tests' names out of a listing, given what the binary prints
// when it lists nothing. That noise may differ from run to run, as a time does,
// and where it lacks a newline the first name is glued to it.
func names(lines []string, noise *printed, declared []string) []string {
	wanted := count(declared)
	printedAnyway := count(noise.lines)
	var found, unknown []string
	for _, line := range lines {
		switch {
		case printedAnyway[line] > 0:
			printedAnyway[line]--
		case wanted[line] > 0:
			wanted[line]--
			found = append(found, line)
		default:
			unknown = append(unknown, line)
		}
	}
	for _, line := range unknown {
		if name := gluedName(line, wanted); name != "" && noise.written {
			wanted[name]--
			found = append(found, name)
		} else if _, isDeclared := wanted[line]; isDeclared || testName.MatchString(line) && !takeNoise(printedAnyway) {
			found = append(found, line)
		}
	}
	slices.Sort(found)
	return found
}

// gluedName returns the longest name that is still wanted and ends the line.
func gluedName(line string, wanted map[string]int) string {
	for i := 1; i < len(line); i++ {
		if wanted[line[i:]] > 0 {
			return line[i:]
		}
	}
	return ""
}

// takeNoise uses up a line of noise that the listing did not repeat to the letter.
func takeNoise(noise map[string]int) bool {
	for line, left := range noise {
		if left > 0 {
			noise[line]--
			return true
		}
	}
	return false
}

func count(values []string) map[string]int {
	counts := map[string]int{}
	for _, value := range values {
		counts[value]++
	}
	return counts
}
