package inputs

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gotool"
)

// A Source is one package of a test binary.
type Source = gotool.Source

// A Log is the test log of one execution.
type Log = observation.TestLog

// A Run is one package's part in a run.
type Run struct {
	// Folder is the absolute path at which its binary started.
	Folder  string
	Environ []string
	// Logs holds one for every execution.
	Logs []Log
	// Closure holds the binary's packages, without the standard library's and the generated main.
	Closure []Source
	// Watched says that only saves under the root matter, so a file elsewhere may change during the run.
	Watched bool
}

// clockTick is how far the clock that stamps files may lag.
const clockTick = 20 * time.Millisecond

// A Recorder makes the Sets of one run. It is safe for concurrent use.
type Recorder struct {
	disk  *disk
	began time.Time
	salt  string
	// roots and temps hold each spelling of the root and of the temporary folders.
	roots, temps []string
	// before holds their entries as the run began.
	before map[string][]string
	// foreseen holds the state that some files had then.
	foreseen map[access]string

	cache     string
	summaries memo[string, summarised]
}

// NewRecorder must be called before the first test starts, and Record only after the last has ended.
// environ is the tests' environment, and cache a folder for what is learnt of Fixed sources, or "".
func NewRecorder(root string, environ []string, cache string) *Recorder {
	r := &Recorder{
		disk: newDisk(root), began: time.Now().Add(-clockTick), salt: rand.Text(), roots: spellings(root), before: map[string][]string{},
		foreseen: map[access]string{}, cache: cache,
	}
	env := newEnvironment(environ, root, "").values
	for _, temp := range []string{os.TempDir(), env["TMPDIR"], env["GOTMPDIR"], env["TMP"]} {
		if filepath.IsAbs(temp) {
			r.temps = append(r.temps, spellings(temp)...)
		}
	}
	for _, folder := range slices.Concat(r.roots, r.temps) {
		if _, listed := r.before[folder]; !listed {
			r.before[folder] = entryNames(folder)
		}
	}
	return r
}

func spellings(folder string) []string {
	folder = filepath.Clean(folder)
	physical, _ := filepath.EvalSymlinks(folder) // A missing folder has one spelling.
	return slices.Compact([]string{folder, cmp.Or(physical, folder)})
}

func entryNames(folder string) []string {
	entries, _ := os.ReadDir(folder) // What cannot be listed holds nothing that a test could find.
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// Foresee notes the present state of the files outside the root that an earlier run's package opened. One that tests
// only write again, with the same content, then counts as unchanged. It must be called before the first test starts.
func (r *Recorder) Foresee(s Set, environ []string) {
	env := newEnvironment(environ, r.disk.root, "")
	for name := range s.Opened {
		if a := (access{env.reveal(name), true}); filepath.IsAbs(a.name) && r.foreseen[a] == "" {
			r.foreseen[a] = see(r.disk.path(a.name), true).state
		}
	}
}

// Record returns what a package read. Whatever goes wrong makes the Set Unseen.
func (r *Recorder) Record(run Run) Set {
	n := &notes{Recorder: r, variables: map[string]bool{}, paths: map[access]bool{}}
	set, err := n.gather(run)
	if err != nil {
		return Set{Unseen: err.Error(), Opened: set.Opened}
	}
	return set
}

// notes holds the names of what one package read.
type notes struct {
	*Recorder
	variables map[string]bool
	paths     map[access]bool
	// scratch says that it opened temporary files of its own.
	scratch bool
	// moved says that it changed its working folder.
	moved bool
	// doubt names the first read outside the tests whose file the sources do not tell.
	doubt error
	// These name the code that may read any variable.
	anyByProject, anyByModule []string
}

var errNoLog = errors.New("it left no whole log of what it read")

func (n *notes) gather(run Run) (Set, error) {
	if len(run.Logs) == 0 {
		return Set{}, errNoLog
	}
	for _, log := range run.Logs {
		if err := n.readLog(log, run.Folder); err != nil {
			return Set{}, err
		}
	}
	if err := n.addUnlogged(run); err != nil {
		return Set{}, err
	}
	set := Set{Salt: n.salt, Opened: map[string]string{}, Statted: map[string]string{}, Variables: map[string]string{}}
	if len(n.anyByProject) > 0 {
		set.AnyVariable = slices.Min(n.anyByProject)
	} else if len(n.anyByModule) > 0 {
		set.AnyVariable = slices.Min(n.anyByModule)
		set.ButJobs = true
	}
	env := newEnvironment(run.Environ, n.disk.root, n.salt)
	names := slices.DeleteFunc(slices.Clone(ambient), func(name string) bool { return env.digest(name) == "" })
	names = slices.AppendSeq(names, maps.Keys(n.variables))
	if set.AnyVariable != "" {
		names = append(names, env.names(set.ButJobs)...)
	}
	for _, name := range slices.DeleteFunc(names, incidental) {
		set.Variables[name] = env.digest(name)
	}
	return set, n.addStates(&set, env, run.Watched)
}

func (n *notes) readLog(log Log, folder string) error {
	if log.Gap != "" {
		return errors.New(log.Gap)
	}
	file, err := os.Open(log.File)
	if err != nil {
		return errNoLog
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	if !lines.Scan() || lines.Text() != "# test log" {
		return errNoLog
	}
	for lines.Scan() {
		switch op, name, _ := strings.Cut(lines.Text(), " "); op {
		case "getenv":
			n.variables[name] = true
		case "open", "stat":
			if !slices.Contains(log.Own, name) {
				n.addPath(folder, name, op == "open")
			}
		case "chdir":
			n.addPath(folder, name, false)
			folder = absolute(folder, name)
			n.moved = true
		default:
			return errNoLog
		}
	}
	if lines.Err() != nil {
		return errNoLog
	}
	return nil
}

func absolute(folder, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(folder, name)
}

func (n *notes) addPath(folder, name string, opened bool) {
	path := absolute(folder, name)
	for _, root := range n.roots {
		_, startsInside := within(root, folder)
		// A relative name that leaves the root leads elsewhere from another checkout.
		if rel, inside := within(root, path); inside || startsInside && !filepath.IsAbs(name) {
			n.paths[access{rel, opened}] = true
			return
		}
	}
	switch {
	case slices.Contains(n.temps, path): // os.RemoveAll opens the parent of what it removes.
	case n.isScratch(path):
		n.scratch = n.scratch || opened
	case strings.HasPrefix(path, "/proc/"), strings.HasPrefix(path, "/sys/"): // These tell of the machine, as the clock does.
	default:
		n.paths[access{filepath.ToSlash(path), opened}] = true
	}
}

// madeUp matches the names that os.MkdirTemp, os.CreateTemp and t.TempDir give.
var madeUp = regexp.MustCompile(`\d{6}`)

// isScratch reports whether a path lies in something that was made in a temporary folder during the run.
func (r *Recorder) isScratch(path string) bool {
	return slices.ContainsFunc(r.temps, func(temp string) bool {
		rel, inside := within(temp, path)
		top, _, _ := strings.Cut(rel, "/")
		_, existed := slices.BinarySearch(r.before[temp], top)
		return inside && !existed && madeUp.MatchString(top)
	})
}

func (n *notes) addStates(set *Set, env environment, watched bool) (unsettled error) {
	conceal := env.concealer(slices.Sorted(maps.Keys(set.Variables)))
	for _, a := range slices.SortedFunc(maps.Keys(n.paths), func(a, b access) int { return cmp.Compare(a.name, b.name) }) {
		name := strings.ToValidUTF8(conceal.Replace(a.name), "?")
		switch now := n.disk.look(a); {
		case env.reveal(name) != a.name:
			return fmt.Errorf("it reads %s, a name that cannot be recorded", name)
		case now.problem != "":
			return fmt.Errorf("it reads %s, which %s", name, now.problem)
		case now.program && a.opened: // The log tells a start from a read in no other way.
			return fmt.Errorf("it opens or starts the program %s", name)
		case watched && filepath.IsAbs(a.name) && n.changedSince(a, now):
		case n.changedSince(a, now):
			unsettled = cmp.Or(unsettled, fmt.Errorf("it reads %s, which changed during the run", name))
			set.Opened[name] = now.state // The next run foresees it.
		case a.opened:
			set.Opened[name] = now.state
		case !n.paths[access{a.name, true}]:
			set.Statted[name] = now.state
		}
	}
	return unsettled
}

// changedSince reports whether a test may have seen another state than this.
func (r *Recorder) changedSince(a access, now sight) bool {
	path := filepath.Clean(r.disk.path(a.name))
	if r.foreseen[a] == now.state && !now.folder && now.state != absent {
		return false
	} else if now.state == absent {
		return r.cameOrWent(path, false)
	}
	// The time of a folder moves with its entries too, which matter only if they were listed.
	return now.changed.After(r.began) && (a.opened || !now.folder || r.cameOrWent(path, true))
}

// cameOrWent reports whether a path may have been made or removed during the run, which changes the nearest folder above it.
func (r *Recorder) cameOrWent(path string, exists bool) bool {
	for folder := range r.before {
		if _, above := within(path, folder); above {
			return false
		}
	}
	for ; filepath.Dir(path) != path; path = filepath.Dir(path) {
		parent := filepath.Dir(path)
		if names, listed := r.before[parent]; listed {
			return slices.Contains(names, filepath.Base(path)) != exists
		}
		if _, err := os.Stat(parent); err == nil {
			return lastChange(parent).After(r.began)
		}
	}
	return false
}
