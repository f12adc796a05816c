package inputs

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/reuse/witness"
	"github.com/canonrun/canonrun/internal/tree"
)

// clockTick is how far the clock that stamps files may lag.
const clockTick = 20 * time.Millisecond

// unwitnessed returns the variables that count as read by every binary: the loader and package time read them past the witness.
// The runtime's own are among a run's settings.
func unwitnessed() []string {
	return []string{"ZONEINFO", "LD_PRELOAD", "LD_LIBRARY_PATH", "DYLD_INSERT_LIBRARIES", "DYLD_LIBRARY_PATH"}
}

// A Start is the disk as it was before the first test, so far as that cannot be told afterwards.
type Start struct {
	at time.Time
	// roots and temps hold each spelling of the root and of the temporary folders.
	roots, temps []string
	// entries holds the sorted names in each of them.
	entries map[string][]string
}

// NewStart takes the tests' environment. It must be called before any of the project's code runs.
func NewStart(root string, environ []string) *Start {
	s := &Start{at: time.Now().Add(-clockTick), roots: spellings(root), entries: map[string][]string{}}
	env := NewEnvironment(environ, "").values
	for _, temp := range []string{os.TempDir(), env["TMPDIR"], env["GOTMPDIR"], env["TMP"]} {
		if filepath.IsAbs(temp) {
			s.temps = append(s.temps, spellings(temp)...)
		}
	}

	for _, folder := range slices.Concat(s.roots, s.temps) {
		if _, listed := s.entries[folder]; !listed {
			s.entries[folder] = entryNames(folder)
		}
	}
	return s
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

// A Recorder notes the state of what tests read, once they have all ended. It is safe for concurrent use.
type Recorder struct {
	*Start
	disk *disk
	// work holds each spelling of the folder that canonrun made for this run.
	work []string
	// before holds the state that some files had before the run.
	before map[access]string
	// listingsDescribe says that a folder's listing gives the size and mode of each entry, so that the witness sees no look at them.
	listingsDescribe bool
}

// NewRecorder takes the SHA-256 of the files under the root that the run did not change, and canonrun's own folder for the run.
func NewRecorder(start *Start, checker *Checker, sums map[string]string, work string) *Recorder {
	return &Recorder{
		Start: start, disk: newDisk(start.roots[0], sums), work: spellings(work), before: checker.previewed,
		listingsDescribe: runtime.GOOS == "windows",
	}
}

// Record returns the state of all that the log names. Variables count by the value with which the binary started.
// private names more variables whose values must not show in a path.
func (r *Recorder) Record(log witness.Log, env Environment, private []string) *observation.Inputs {
	read := &observation.Inputs{Salt: env.salt, Opened: map[string]string{}, Statted: map[string]string{}, Variables: map[string]string{}}
	variables := slices.Concat(log.Variables, unwitnessed())
	accesses, leftRoot := r.accesses(log)
	if leftRoot { // From a checkout in another place, the same path would lead elsewhere.
		variables = append(variables, "PWD")
	}

	conceal := env.concealer(slices.Concat(variables, private))
	for _, a := range accesses {
		name := strings.ToValidUTF8(conceal.Replace(a.name), "?")
		now := r.disk.look(a)
		if a.opened && filepath.IsAbs(filepath.FromSlash(a.name)) && r.changedDuringRun(a, now) {
			read.Rewritten = append(read.Rewritten, name)
		}
		if problem := r.problem(a, now, env.reveal(name)); problem != "" && read.Unknown == "" {
			read.Unknown = fmt.Sprintf("it reads %s, which %s", name, problem)
			read.UnknownFile = name
		}

		variables = append(variables, concealedIn(name)...)
		if a.opened {
			read.Opened[name] = now.state
		} else {
			read.Statted[name] = now.state
		}
	}

	if read.Unknown != "" {
		return &observation.Inputs{Unknown: read.Unknown, UnknownFile: read.UnknownFile, Rewritten: read.Rewritten}
	}
	for _, name := range variables {
		read.Variables[name] = env.digest(name)
	}
	return read
}

// problem says why the present state of a path cannot stand for what a test saw, or returns "".
func (r *Recorder) problem(a access, now sight, recordedName string) string {
	switch {
	case recordedName != a.name:
		return "has a name that cannot be recorded"
	case now.problem != "":
		return now.problem
	case r.changedDuringRun(a, now) && r.before[a] != now.state:
		return "changed during the run"
	}
	return ""
}

// accesses returns the log's paths as they are recorded, sorted. leftRoot says that one of them leads out of the root by "..".
func (r *Recorder) accesses(log witness.Log) (accesses []access, leftRoot bool) {
	opened := map[string]bool{}
	for i, logged := range slices.Concat(log.Opened, log.Looked, r.describedBy(log.Opened)) {
		path := tidy(logged)
		if _, own := below(r.work, path); own || describesMachine(path) {
			continue
		}

		if entry := r.newInTemp(path); entry != "" {
			if !isLeftover(entry) {
				opened[r.name(entry)] = true // That it is absent stands for all that the test made in it.
			}
			continue
		}

		_, inside := below(r.roots, path)
		leftRoot = leftRoot || !inside && r.startsInRoot(logged)
		name := r.name(path)
		opened[name] = opened[name] || i < len(log.Opened)
	}

	for _, name := range slices.Sorted(maps.Keys(opened)) {
		accesses = append(accesses, access{name, opened[name]})
	}
	return accesses, leftRoot
}

// describedBy returns the paths that a test may have looked at through the listings of the folders that it opened.
func (r *Recorder) describedBy(opened []string) (paths []string) {
	if !r.listingsDescribe {
		return nil
	}
	for _, folder := range opened {
		for _, name := range entryNames(folder) {
			if !isOwnEntry(name) {
				paths = append(paths, filepath.Join(tidy(folder), name))
			}
		}
	}
	return paths
}

// name is a path from the root, so that it holds in another checkout, or else an absolute one.
func (s *Start) name(path string) string {
	if rel, inside := below(s.roots, path); inside {
		return rel
	}
	return filepath.ToSlash(path)
}

func (s *Start) startsInRoot(path string) bool {
	return slices.ContainsFunc(s.roots, func(root string) bool { return strings.HasPrefix(path, root+string(filepath.Separator)) })
}

// below returns the path from one of the folders to something in it.
func below(folders []string, path string) (string, bool) {
	for _, folder := range folders {
		if rel, inside := tree.Relative(folder, path); inside {
			return rel, true
		}
	}
	return "", false
}

// tidy cleans a path as the system reads it: after a link, ".." leads to the folder above the link's target.
func tidy(path string) string {
	const up = string(filepath.Separator) + ".." + string(filepath.Separator)
	path = filepath.FromSlash(path) + string(filepath.Separator)
	for {
		before, after, found := strings.Cut(path, up)
		if !found || before == "" {
			return filepath.Clean(path)
		}
		before = filepath.Clean(before)
		if _, err := os.Readlink(before); err == nil {
			before = tree.ResolveExisting(before)
		}
		path = filepath.Dir(before) + string(filepath.Separator) + after
	}
}

// describesMachine reports whether a path is one of the kernel's, which differ from moment to moment as the clock does.
func describesMachine(path string) bool {
	return strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/sys/")
}

// newInTemp returns the entry of a temporary folder that a path lies in, if that entry was not there at the start.
func (s *Start) newInTemp(path string) string {
	for _, temp := range s.temps {
		rel, inside := tree.Relative(temp, path)
		top, _, _ := strings.Cut(rel, "/")
		if entry := filepath.Join(temp, top); inside && top != "." && !s.existed(entry) {
			return entry
		}
	}
	return ""
}

// existed reports whether an entry of the root or of a temporary folder was there at the start, in whatever letter case it is named.
func (s *Start) existed(entry string) bool {
	names := s.entries[filepath.Dir(entry)]
	_, found := slices.BinarySearch(names, filepath.Base(entry))
	if !found {
		_, found = slices.BinarySearch(names, filepath.Base(tree.Spell(entry)))
	}
	return found
}

// randomPart matches the number that os.MkdirTemp and os.CreateTemp put into a name.
var randomPart = regexp.MustCompile(`\d{6}`)

// isLeftover reports whether a new entry of a temporary folder is still there, under a name that no later run will choose again.
func isLeftover(entry string) bool {
	_, err := os.Lstat(entry)
	return err == nil && randomPart.MatchString(filepath.Base(entry))
}

// changedDuringRun reports whether a test may have seen another state than the present one.
func (r *Recorder) changedDuringRun(a access, now sight) bool {
	path := r.disk.path(a.name)
	if now.state == absent {
		return r.cameOrWent(path)
	}
	// The time of a folder moves with its entries too, which matter only if they were listed.
	onlyLookedAtFolder := now.folder && !a.opened
	return now.changed.After(r.at) && (!onlyLookedAtFolder || r.cameOrWent(path))
}

// cameOrWent reports whether a path may have been made or removed during the run, which changes the nearest folder above it.
func (s *Start) cameOrWent(path string) bool {
	for folder := range s.entries {
		if _, above := tree.Relative(path, folder); above {
			return false
		}
	}
	for ; filepath.Dir(path) != path; path = filepath.Dir(path) {
		parent := filepath.Dir(path)
		_, err := os.Lstat(path)
		if _, listed := s.entries[parent]; listed {
			return s.existed(path) != (err == nil)
		}
		if _, err := os.Stat(parent); err == nil {
			return tree.LastChange(parent).After(s.at)
		}
	}
	return false
}
