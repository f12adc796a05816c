// Package inputs records, by content, what a package's tests may depend on besides their binary, and tells whether it has changed:
// what they were seen to read, the files of the checkout, and the environment.
package inputs

import (
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
)

// A Change is a file or a variable that is not as it was. The zero value says that there is none.
type Change struct {
	File, Variable string
	// Text is a clause such as "testdata/in.txt changed".
	Text string
}

// A Checker compares what was read with the present. It reads each file once, so it serves one run.
type Checker struct {
	disk *disk
	// previewed holds the states that Preview saw.
	previewed map[access]string
}

// NewChecker takes the root as an absolute path, and the SHA-256 of the files under it that are already hashed.
func NewChecker(root string, sums map[string]string) *Checker {
	return &Checker{newDisk(root, sums), map[access]string{}}
}

// Preview looks at the files that an earlier run wrote, so that a Recorder can tell whether this run leaves them as they are.
func (c *Checker) Preview(read *observation.Inputs, environ []string) {
	if read == nil || len(read.Rewritten) == 0 {
		return
	}
	env := NewEnvironment(environ, "")
	for _, name := range read.Rewritten {
		a := access{env.reveal(name), true}
		c.previewed[a] = c.disk.look(a).state
	}
}

// Changed returns the first thing that a binary with this environment would now find different.
func (c *Checker) Changed(read *observation.Inputs, environ []string) Change {
	env := NewEnvironment(environ, read.Salt)
	for _, name := range slices.Sorted(maps.Keys(read.Variables)) {
		if env.digest(name) != read.Variables[name] {
			return Change{Variable: name, Text: "the variable " + name + " changed"}
		}
	}

	if change := c.changedPath(read.Statted, false, env); change != (Change{}) {
		return change
	}
	return c.changedPath(read.Opened, true, env)
}

func (c *Checker) changedPath(states map[string]string, opened bool, env Environment) Change {
	for _, name := range slices.Sorted(maps.Keys(states)) {
		now := c.disk.look(access{env.reveal(name), opened})
		if now.problem == "" && now.state == states[name] {
			continue
		}

		text := name + " changed"
		switch {
		case now.problem != "":
			text = name + " " + now.problem
		case now.state == absent:
			text = name + " is gone"
		case states[name] == absent:
			text = name + " is new"
		case now.folder:
			text = "the folder " + text
		}
		return Change{File: name, Text: text}
	}
	return Change{}
}
