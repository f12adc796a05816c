// Package framework reads the outcomes of the cases that a framework runs inside one test. Each framework has a file of its own.
package framework

import (
	"iter"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/runner/events"
)

// A Framework runs cases inside a test. It needs Read, and the fields after it, only if go test does not see them.
type Framework struct {
	// Name is what the inventory calls it, in its cases and in the tests that start them.
	Name string
	// Filters names its flags that leave cases out.
	Filters []string
	// Refused names those that leave cases out, or run none, in a way that the evidence could not show.
	Refused []string
	// MethodFilter names the one of those that selects methods by a pattern, as the second part of -run does.
	MethodFilter string
	// Read returns the cases that ran, and none that a filter left out. An error says that the report is missing or cut short.
	Read func(x Execution) ([]events.Case, error)

	// filter returns the values of its flags that make it run at least the selected cases. It may be nil.
	filter func(s Selection) map[string]string
	// hook returns its part of hookSource, for a binary that holds the packages for which links is true.
	hook func(links func(importPath string) bool) hook
}

// An Execution is a binary that has ended.
type Execution struct {
	// Report is the file that Ask was given.
	Report string
	Events iter.Seq[events.Event]
	// Runners names the tests that may start the framework.
	Runners []string
	// Selection is what Ask was given too, and Args holds the user's own arguments.
	Selection Selection
	Args      []string
}

var frameworks = map[string]Framework{}

// register is called by each framework's file.
func register(f Framework) Framework {
	frameworks[f.Name] = f
	return f
}

// Named returns a framework, if it has a reader.
func Named(name string) (Framework, bool) {
	f, known := frameworks[name]
	return f, known && f.Read != nil
}

// Refuses reports whether some framework has a flag of this name that a binary may not be given.
func Refuses(flag string) bool {
	for _, f := range frameworks {
		if slices.Contains(f.Refused, flag) {
			return true
		}
	}
	return false
}

// CutMethodFilter takes a framework's pattern for methods out of a binary's arguments. The pattern is empty if there is none.
func CutMethodFilter(args []string) (pattern string, rest []string) {
	for i, arg := range args {
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		for _, f := range frameworks {
			switch {
			case f.MethodFilter == "" || f.MethodFilter != name:
			case hasValue:
				return value, slices.Concat(args[:i], args[i+1:])
			case i+1 < len(args):
				return args[i+1], slices.Concat(args[:i], args[i+2:])
			}
		}
	}
	return "", args
}

// Filtered reports whether a binary's arguments hold a framework's own filter.
func Filtered(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		for _, f := range frameworks {
			if strings.HasPrefix(arg, "-") && slices.Contains(f.Filters, name) {
				return true
			}
		}
		return false
	})
}
