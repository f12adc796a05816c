// Package inputs records, by content, what a test package read as it ran, and tells whether that still holds.
//
// The test log tells most of it. What the log misses is found in the sources, by rules that err towards running the package.
package inputs

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
)

// A Set is what one package read.
type Set = observation.Reads

// A Checker compares Sets with the present. It reads each file once, so it serves one run. It is safe for concurrent use.
type Checker struct{ disk *disk }

// NewChecker takes the root as an absolute path.
func NewChecker(root string) *Checker { return &Checker{newDisk(root)} }

// Concealed reports whether a name in a Set can be resolved only with the environment.
func Concealed(name string) bool { return concealed.MatchString(name) }

// Changed says why the Set does not hold for a binary that would get this environment, or returns "" if it holds.
// The reason is a clause such as "testdata/in.txt changed", in which "it" is the package.
func (c *Checker) Changed(s Set, environ []string) string {
	if s.Unseen != "" {
		return s.Unseen
	}
	if s.Salt == "" {
		return "what it read was not recorded"
	}
	env := newEnvironment(environ, c.disk.root, s.Salt)
	if reason := changedVariable(s, env); reason != "" {
		return reason
	}
	if reason := c.changedPath(s.Statted, false, env); reason != "" {
		return reason
	}
	return c.changedPath(s.Opened, true, env)
}

func changedVariable(s Set, env environment) string {
	for _, name := range append(slices.Sorted(maps.Keys(s.Variables)), ambient...) {
		if env.digest(name) != s.Variables[name] {
			return fmt.Sprintf("the variable %s changed", name)
		}
	}
	if s.AnyVariable != "" {
		for _, name := range env.names(s.ButJobs) {
			if _, known := s.Variables[name]; !known {
				return fmt.Sprintf("the variable %s is new, and %s may read any", name, s.AnyVariable)
			}
		}
	}
	return ""
}

func (c *Checker) changedPath(states map[string]string, opened bool, env environment) string {
	for _, name := range slices.Sorted(maps.Keys(states)) {
		switch now := c.disk.look(access{env.reveal(name), opened}); {
		case now.problem != "":
			return name + " " + now.problem
		case now.state == states[name]:
		case now.state == absent:
			return name + " is gone"
		case states[name] == absent:
			return name + " is new"
		case now.folder:
			return fmt.Sprintf("the folder %s changed", name)
		default:
			return name + " changed"
		}
	}
	return ""
}

// within returns the path from a folder to something in it.
func within(folder, path string) (string, bool) {
	rel, err := filepath.Rel(folder, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}
