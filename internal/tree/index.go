package tree

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/runner/proc"
)

// An indexEntry is a file or submodule that git tracks.
type indexEntry struct {
	name, mode, id string
	// hidden says that git status does not look at it: it is marked assume-unchanged or
	// skip-worktree, as are the files that a sparse checkout leaves out.
	hidden bool
}

func (e indexEntry) isSubmodule() bool { return e.mode == "160000" }

func (g Git) index(ctx context.Context) ([]indexEntry, error) {
	out, err := g.run(ctx, nil, "ls-files", "-z", "--stage", "-v")
	var entries []indexEntry
	for _, record := range splitNUL(out) {
		// Each record is "<tag> <mode> <id> <stage>", a tab and the name.
		head, name, _ := strings.Cut(record, "\t")
		if words := strings.Fields(head); len(words) == 4 {
			entries = append(entries, indexEntry{name: name, mode: words[1], id: words[2], hidden: words[0] != "H" && words[0] != "M"})
		}
	}
	return entries, err
}

// hiddenChanges returns the hidden files that are absent or differ from the index. git compares them
// itself, in a scratch index without the marks, so that line ends, filters and modes count as they always do.
func (g Git) hiddenChanges(ctx context.Context, prefix string, index []indexEntry) ([]string, error) {
	var entries strings.Builder
	for _, e := range index {
		if e.hidden && !e.isSubmodule() {
			fmt.Fprintf(&entries, "%s %s\t%s%s\x00", e.mode, e.id, prefix, e.name)
		}
	}
	if entries.Len() == 0 {
		return nil, nil
	}
	scratch, err := os.MkdirTemp("", "canonrun-index")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	// These settings would mark the entries again, or write to the checkout.
	plain := []string{"-c", "core.ignoreStat=false", "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false",
		"-c", "core.hooksPath=" + scratch}
	run := func(stdin string, args ...string) ([]byte, error) {
		command := g.command(strings.NewReader(stdin), slices.Concat(plain, args)...)
		command.Env = append(command.Env, "GIT_INDEX_FILE="+filepath.Join(scratch, "index"))
		return proc.Output(ctx, command)
	}
	if _, err := run(entries.String(), "update-index", "-z", "--index-info"); err != nil {
		return nil, err
	}
	out, err := run("", "ls-files", "-z", "--modified")
	return splitNUL(string(out)), err
}

// dirtyBeyondStatus returns, relative to the root, the changed paths that `git status` in dir does not show.
func (s *Snapshot) dirtyBeyondStatus(ctx context.Context, dir string, state status) (dirty []string) {
	for _, name := range state.hiddenChanges {
		if name = path.Join(dir, name); exists(s.abs(name)) {
			dirty = append(dirty, name)
		} else if !s.isOutOfScope(name, false) {
			dirty = append(dirty, s.topmostMissing(name))
		}
	}
	for _, e := range state.index {
		if e.isSubmodule() {
			dirty = append(dirty, s.dirtyInSubmodule(ctx, path.Join(dir, e.name), e.id)...)
		}
	}
	return dirty
}

// dirtyInSubmodule runs git in the submodule itself, since its `ignore` setting can hide changes from the checkout around it.
func (s *Snapshot) dirtyInSubmodule(ctx context.Context, dir, commit string) []string {
	if !exists(s.abs(dir + "/.git")) {
		if s.isOutOfScope(dir, true) {
			return nil
		}
		return []string{s.topmostMissing(dir)}
	}
	inner := s.readGitStatus(ctx, dir)
	if inner.Commit != commit {
		return []string{dir}
	}
	return inner.Dirty
}

// isOutOfScope reports whether the manifest excludes a path or a folder above it.
func (s *Snapshot) isOutOfScope(name string, isDir bool) bool {
	return name != "." && (s.Excluded(name, isDir) || s.isOutOfScope(path.Dir(name), true))
}

// topmostMissing returns the highest missing folder above a missing path, so that a folder is reported once and not file by file.
func (s *Snapshot) topmostMissing(name string) string {
	for dir := path.Dir(name); dir != "." && !exists(s.abs(dir)); dir = path.Dir(dir) {
		name = dir
	}
	return name
}
