package traceability

import (
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// ToRerun returns the ids of the tests that failed or got no outcome. Where a binary
// failed and none of its tests did, it returns all that ran in it.
func (r *Record) ToRerun() map[string]bool {
	blamed := map[string]bool{}
	blamedDirs := map[string]bool{}
	for _, f := range r.Run.Findings {
		if !f.Stops() {
			continue
		}
		if f.Test == "" {
			blamedDirs[f.File] = true
		}
		// A finding about a subtest blames the tests above it too.
		for id := f.Test; id != ""; id = parentName(id) {
			blamed[id] = true
		}
	}

	dirOf := r.packageDirs()
	unresolved := []inventory.Outcome{inventory.Failed, inventory.Unfinished, inventory.NotRun, inventory.Blocked}
	ids := map[string]bool{}
	for _, row := range r.Traceability.Tests {
		if slices.Contains(unresolved, row.Outcome) || blamed[row.ID] && len(row.Attempts) > 0 {
			ids[row.ID] = true
			delete(blamedDirs, dirOf(row))
		}
	}

	for _, row := range r.Traceability.Tests {
		if blamedDirs[dirOf(row)] && len(row.Attempts) > 0 {
			ids[row.ID] = true
		}
	}
	return ids
}

// packageDirs returns a function that gives the folder of a row's package. A scenario's file can lie elsewhere.
func (r *Record) packageDirs() func(Row) string {
	dirs := map[string]string{}
	for _, p := range r.Traceability.Packages {
		dirs[p.Package] = p.Dir
	}
	return func(row Row) string {
		if row.isScenario() {
			return dirs[row.Package]
		}
		return path.Dir(row.File)
	}
}

// rerun is a command that runs one test, or with no name one package, as this run did.
func (j *join) rerun(pkg, name string) string {
	var words []string
	pattern := "^" + strings.ReplaceAll(j.shell().Literal(name), "/", "$/^") + "$"
	if top, _, _ := strings.Cut(name, "/"); j.filter.Benchmarks(top) {
		words = []string{"--run", "^$", "--bench", pattern}
	} else if name != "" {
		words = []string{"--run", pattern}
	} else if bench := j.observed.Flags.Bench; bench != "" {
		words = []string{"--bench", bench}
	}

	command := ""
	if j.observed.Flags.Desk {
		command = "test"
	}
	return j.command(command, append(words, pkg))
}

// command spells one of canonrun's, or with no name the gate, with the flags by which it builds and starts tests as this run did.
func (j *join) command(name string, rest []string) string {
	f := j.observed.Flags
	words := strings.Fields("canonrun " + name)
	profile, _ := j.manifest.Profile(f.Profile)
	if f.Profile != manifest.DefaultProfile {
		words = append(words, "--profile="+f.Profile)
	}
	impliedFlags := append(flags.Split(j.observed.Environment["GOFLAGS"]), profile.BuildFlags...)
	words = slices.Concat(words, f.ToRerun(profile.Settings(), impliedFlags), rest)
	if len(f.Args) > 0 {
		words = slices.Concat(words, []string{"--"}, f.Args)
	}

	for i, word := range words {
		words[i] = j.shell().Word(word)
	}
	return strings.Join(words, " ")
}

// shell is that of the run's system, so that a run replays alike on every other.
func (j *join) shell() finding.Shell {
	system, _, _ := strings.Cut(j.observed.Toolchain.Platform, "/")
	return finding.ShellOf(system)
}
