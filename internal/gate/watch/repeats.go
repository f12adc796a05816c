package watch

import (
	"path"
	"time"

	"github.com/canonrun/canonrun/internal/tree"
)

// The system does not say who wrote a file. A change between two runs is a save. A change during a run may be a test's,
// or that of a pipe to tee, and those must not start runs for ever. So the runs in a row during which a file changed are counted.
const (
	// At these counts the file is taken for the runs' output. People edit Go code far more often than tests do.
	outputAt   = 4
	goOutputAt = 12
	// anyOutputAt ends a chain of runs that each change another file, none of them Go code.
	anyOutputAt = 12
	// The run that can reach a limit first waits for a rest, in which a person who is still editing saves again or stops.
	rest = 2 * time.Second
)

// A change is one to a file, with the name under which it is counted.
type change struct {
	tree.Change
	key string
}

// withKeys counts a file that came or went under the nearest folder that stayed, since a test may draw new names each time.
func withKeys(changes []tree.Change, before, after map[string]fileState) (keyed []change) {
	foldersBefore := foldersOf(before)
	foldersAfter := foldersOf(after)
	for _, c := range changes {
		key := c.Path
		if c.Verb != tree.Changed {
			dir := path.Dir(c.Path)
			for !foldersBefore[dir] || !foldersAfter[dir] {
				dir = path.Dir(dir)
			}
			key = path.Join(dir, "*")
			if isGo(c.Path) {
				key += ".go"
			}
		}
		keyed = append(keyed, change{c, key})
	}
	return keyed
}

func foldersOf(files map[string]fileState) map[string]bool {
	folders := map[string]bool{".": true}
	for name := range files {
		for dir := path.Dir(name); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return folders
}

// repeats counts the latest runs in a row with no save between them.
type repeats struct {
	// byKey counts those during which a file changed, and chain those during which no Go code did.
	byKey map[string]int
	chain int
}

// addRun takes the changes that were made during a run.
func (r *repeats) addRun(changes []change) {
	r.chain++
	byKey := map[string]int{}
	for _, c := range changes {
		byKey[c.key] = r.byKey[c.key] + 1
		if c.Class == tree.GoSource && byKey[c.key] < goOutputAt {
			r.chain = 0
		}
	}
	if len(changes) == 0 {
		r.chain = 0
	}
	r.byKey = byKey
}

func (r *repeats) addSave(c change) {
	delete(r.byKey, c.key)
	r.chain = 0
}

// runsLeft says after how many more runs such a change is taken for their output. At zero or less it is.
func (r *repeats) runsLeft(c change) int {
	if c.Class == tree.GoSource {
		return goOutputAt - r.byKey[c.key]
	}
	return min(outputAt-r.byKey[c.key], anyOutputAt-r.chain)
}
