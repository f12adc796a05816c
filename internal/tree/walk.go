package tree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Scope says which part of the disk is the project.
type Scope struct {
	Root string
	Env  []string
	// Own holds absolute paths that canonrun or go write to, such as caches.
	Own []string
	// Excluded says whether the manifest takes a file, or a folder with all below it, out of scope.
	Excluded func(name string, isDir bool) bool
	// Reads, if set, says whether canonrun itself reads a file, as it does a document of requirements.
	Reads func(name string) bool
	// Streams holds the files that canonrun's own output is redirected to.
	Streams []fs.FileInfo
	// Enter, if set, is given each folder's absolute path before it is read. fs.SkipDir leaves the folder out.
	Enter func(dir string) error
}

// A Kind is the type of an entry.
type Kind int

// The kinds of entries. A folder is an entry only if it may not be read.
const (
	Regular Kind = iota
	Link
	Special
	Folder
)

// An Entry is one path in scope.
type Entry struct {
	Path string
	Kind Kind
	// Target is a link's own text, with forward slashes.
	Target string
	// Inside says that a link ends at something that exists under the root.
	Inside bool
	// Hangs says that go would wait for ever on this special file.
	Hangs bool
	// Document says that a link leads from one document to another under the root.
	Document bool
	// Apart says that a link, a special file or something denied lies away from the tests and from what go compiles.
	// It is recorded, and never read.
	Apart bool

	// end is the path at which a link ends, if it is Inside, and toFile says that a file is there.
	end    string
	toFile bool
	// endsAtSpecial says that a link ends at a special file.
	endsAtSpecial bool
	// readable says that there is content to hash: a file, or a link to one inside.
	readable bool
	// denied says that the user may not read it.
	denied bool
	// ignored marks a file that git ignores, but that go may compile.
	ignored bool
	digest  *digest
}

// A Snapshot is the tree as the scan found it.
type Snapshot struct {
	Scope
	Checkout Checkout
	// GitProblems maps the folder of each checkout that git was asked about to why it did not answer, or to "".
	GitProblems map[string]string

	entries          map[string]*Entry
	tracked, ignored map[string]bool
	// ownInside holds those of Own that lie below the root, by their path from there.
	ownInside []string
	// aside holds the entries that SetAside took out.
	aside map[string]*Entry
	// rewritten names a build input that a rescan found as it was, but written since it was hashed.
	rewritten string
	// answered holds the folders of the checkouts that git described.
	answered map[string]bool
	// streams holds the paths at which the walk met the Streams.
	streams map[string]bool
	// outputs holds the folders that canonrun wrote.
	outputs []string
	// uncompiled holds the ignored sources that go turned out not to compile.
	uncompiled map[string]bool
	// adopted holds what go compiles although the walk leaves it out.
	adopted map[string]bool
	inputs  Inputs
	// excludedAny says that the scope has kept something out of the walk.
	excludedAny bool
}

// Walk lists the tree. It reads no file but the root's go.work.
func Walk(ctx context.Context, scope Scope) (*Snapshot, error) {
	s := &Snapshot{
		Scope: scope, tracked: map[string]bool{}, ignored: map[string]bool{}, streams: map[string]bool{},
		uncompiled: map[string]bool{}, adopted: map[string]bool{}, entries: map[string]*Entry{}, GitProblems: map[string]string{},
		answered: map[string]bool{},
	}
	for _, own := range scope.Own {
		if rel, inside := Relative(s.Root, own); inside && rel != "." {
			s.ownInside = append(s.ownInside, rel)
		}
	}
	top := s.readGitStatus(ctx, ".")
	s.Checkout = top.Checkout
	// go compiles the members of the workspace, whatever git thinks of them.
	if work, err := ReadRegular(s.abs("go.work"), MaxSource); err == nil {
		uses, _ := workUses(work)
		for _, use := range uses {
			for dir := path.Clean(filepath.ToSlash(use)); dir != "." && filepath.IsLocal(dir); dir = path.Dir(dir) {
				delete(s.ignored, dir)
			}
		}
	}
	if err := s.walk(ctx, ".", s.entries, true); err != nil {
		return nil, err
	}
	s.dropIgnoredSpecials(ctx)
	s.markApart()
	s.Checkout.Dirty = append(s.Checkout.Dirty, slices.Collect(maps.Values(s.trackedInDenied()))...)
	s.Checkout.Dirty = slices.DeleteFunc(s.Checkout.Dirty, func(name string) bool {
		return s.streams[name] || s.isOwn(name) || slices.ContainsFunc(s.outputs, func(dir string) bool { return Under(name, dir) })
	})
	slices.Sort(s.Checkout.Dirty)
	s.Checkout.Dirty = slices.Compact(s.Checkout.Dirty)
	return s, nil
}

func (s *Snapshot) abs(name string) string { return filepath.Join(s.Root, filepath.FromSlash(name)) }

// readGitStatus notes what the checkout at dir, the root's or a submodule's, tracks and ignores.
// The dirty paths that it returns are relative to the root.
func (s *Snapshot) readGitStatus(ctx context.Context, dir string) status {
	state := Git{Dir: s.abs(dir), Env: s.Env}.status(ctx)
	s.GitProblems[dir] = state.Problem
	s.answered[dir] = state.answered
	for _, e := range state.index {
		s.tracked[path.Join(dir, e.name)] = true
	}
	for _, name := range state.ignored {
		s.ignored[path.Join(dir, name)] = true
	}
	for i, name := range state.Dirty {
		state.Dirty[i] = path.Join(dir, name)
	}
	state.Dirty = append(state.Dirty, s.dirtyBeyondStatus(ctx, dir, state)...)
	return state
}

func (s *Snapshot) isOwn(name string) bool {
	return slices.ContainsFunc(s.ownInside, func(own string) bool { return Under(name, own) })
}

// walk adds what lies below dir. Only the first walk asks git about the checkouts that it meets.
func (s *Snapshot) walk(ctx context.Context, dir string, into map[string]*Entry, first bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.Enter != nil {
		if err := s.Enter(s.abs(dir)); errors.Is(err, fs.SkipDir) {
			return nil
		} else if err != nil {
			return err
		}
	}

	children, err := os.ReadDir(s.abs(dir))
	switch {
	case dir != "." && errors.Is(err, fs.ErrNotExist):
		return nil
	case dir != "." && errors.Is(err, fs.ErrPermission):
		into[dir] = &Entry{Path: dir, Kind: Folder, denied: true}
		return nil
	case err != nil:
		return unreadable(err)
	}
	// A sealed run among the fixtures is a fixture.
	isFixture := IsFixture(dir) && !IsHiddenName(path.Base(dir))
	if dir != "." && !isFixture && isOutput(path.Base(dir), children) {
		s.outputs = append(s.outputs, dir)
		return nil
	}

	_, asked := s.GitProblems[dir]
	if first && !asked && slices.ContainsFunc(children, func(c fs.DirEntry) bool { return c.Name() == ".git" }) {
		s.readGitStatus(ctx, dir)
	}

	for _, child := range children {
		name := path.Join(dir, child.Name())
		switch {
		case IsDraft(child.Name()), child.Type().IsRegular() && !IsFixture(name) && IsOutputArchive(s.abs(name)):
			s.outputs = append(s.outputs, name)
		case child.Name() == ".git", s.isEditorLock(name, child.Type()):
		case s.Excluded(name, child.IsDir()):
			s.excludedAny = s.excludedAny || !s.ignored[name]
		case child.IsDir():
			if s.ignored[name] || s.isOwn(name) {
				continue
			}
			if err := s.walk(ctx, name, into, first); err != nil {
				return err
			}
		case s.Ignores(name), s.isStream(name), slices.Contains(s.ownInside, name):
		default:
			into[name] = s.entry(name, child.Type())
		}
	}
	return nil
}

// Ignores reports whether the walk left a path out because git ignores it. go compiles generated code whatever git thinks of it.
func (s *Snapshot) Ignores(name string) bool { return s.ignored[name] && !isGoInput(name) }

func unreadable(err error) error {
	return fmt.Errorf("cannot scan the tree: %w; make it readable, have git ignore it, or exclude it in canonrun.toml", err)
}

func (s *Snapshot) isStream(name string) bool {
	if len(s.Streams) == 0 || isGoInput(name) {
		return false
	}
	info, err := os.Lstat(s.abs(name)) // On Windows, what a listing says of a file may not identify it.
	if err == nil && slices.ContainsFunc(s.Streams, func(stream fs.FileInfo) bool { return os.SameFile(info, stream) }) {
		s.streams[name] = true
	}
	return s.streams[name]
}

func (s *Snapshot) entry(name string, mode fs.FileMode) *Entry {
	e := &Entry{Path: name, ignored: s.ignored[name]}
	switch {
	case mode.IsRegular():
		e.readable = true
	case mode&fs.ModeSymlink == 0:
		e.Kind = Special
		e.Hangs = goOpens(name)
	default:
		s.describeLink(e)
	}
	return e
}

// Irregular returns the links and special files, sorted.
func (s *Snapshot) Irregular() []Entry {
	return s.entriesWhere(func(e *Entry) bool { return e.Kind == Link || e.Kind == Special })
}

// Denied returns the files and folders that the user may not read, sorted. The files are known once the tree is hashed.
func (s *Snapshot) Denied() []Entry {
	return s.entriesWhere(func(e *Entry) bool { return e.denied })
}

func (s *Snapshot) entriesWhere(wanted func(*Entry) bool) []Entry {
	var found []Entry
	for _, e := range s.entries {
		if wanted(e) {
			found = append(found, *e)
		}
	}
	slices.SortFunc(found, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return found
}

// Links maps each link to its target.
func (s *Snapshot) Links() map[string]string {
	links := map[string]string{}
	for name, e := range s.entries {
		if e.Kind == Link {
			links[name] = e.Target
		}
	}
	return links
}

// Names returns every entry's path, in no order.
func (s *Snapshot) Names() iter.Seq[string] { return maps.Keys(s.entries) }

// StreamPaths returns where under the root canonrun's own output is redirected to, sorted.
func (s *Snapshot) StreamPaths() []string { return slices.Sorted(maps.Keys(s.streams)) }

// Paths returns the files that have content, sorted.
func (s *Snapshot) Paths() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.entries)), func(name string) bool { return !s.entries[name].readable })
}
