package tree

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// Inputs is what go says that it reads under the root.
type Inputs struct {
	Files map[string]bool
	// Dirs holds the packages' folders.
	Dirs map[string]bool
	// Embeds holds the //go:embed patterns, relative to the root.
	Embeds []string
}

// Settle brings the scope in line with what go compiles: it adds the inputs
// that the walk left out, and drops the ignored sources that go does not compile.
// New entries may be links, and have no hash yet.
func (s *Snapshot) Settle(inputs Inputs) {
	s.inputs = inputs
	for name := range inputs.Files {
		s.takeBack(name)
	}
	for name, e := range s.entries {
		if e.ignored && strings.HasSuffix(name, ".go") && !inputs.Files[name] {
			s.uncompiled[name] = true
			delete(s.entries, name)
		}
	}
	for name := range inputs.Files {
		if s.entries[name] == nil && !s.isOwn(name) {
			s.adopted[name] = true
		}
	}
	s.addAdopted(s.entries)
	s.markApart()
}

// addAdopted also adds the linked folders through which go reaches those files.
func (s *Snapshot) addAdopted(into map[string]*Entry) {
	for file := range s.adopted {
		for name := file; name != "." && into[name] == nil; name = path.Dir(name) {
			if info, err := os.Lstat(s.abs(name)); err == nil && !info.IsDir() {
				into[name] = s.entry(name, info.Mode())
			}
		}
	}
}

// Rescan walks and hashes the tree again, and returns what differs, sorted.
func (s *Snapshot) Rescan(ctx context.Context) ([]Change, error) {
	now := map[string]*Entry{}
	if err := s.walk(ctx, ".", now, false); err != nil {
		return nil, err
	}
	s.addAdopted(now)
	maps.DeleteFunc(now, func(name string, _ *Entry) bool { return s.aside[name] != nil })
	verbs := map[string]Verb{}
	for name, e := range now {
		if before := s.entries[name]; before == nil {
			delete(now, name) // A new file needs no hash, and may be huge.
			verbs[name] = Came
		} else if before.Apart && e.Kind == Link {
			e.readable = false
		}
	}
	s.dropOutOfScope(ctx, verbs)
	if err := s.hash(ctx, now, false); err != nil {
		return nil, err
	}
	for name, before := range s.entries {
		if after := now[name]; after == nil {
			verbs[name] = Went
		} else if !before.same(after) {
			verbs[name] = Changed
		} else if s.inputs.Files[name] && before.readable && !before.digest.written.Equal(after.digest.written) {
			s.rewritten = name
		}
	}
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(verbs)) {
		// go itself adds checksums to this file whenever it loads a workspace.
		if path.Base(name) != "go.work.sum" {
			changes = append(changes, Change{Path: name, Verb: verbs[name], Class: s.class(name)})
		}
	}
	return changes, nil
}

// Rewritten names a file that go compiles, and that may have been edited and restored since it was hashed. It follows Rescan.
func (s *Snapshot) Rewritten() string { return s.rewritten }

func (e *Entry) same(other *Entry) bool {
	if e.Kind != other.Kind || e.Target != other.Target || e.readable != other.readable {
		return false
	}
	return !e.readable || e.digest.quick == other.digest.quick
}

// dropOutOfScope removes the new files that git ignores, unless go would compile them.
func (s *Snapshot) dropOutOfScope(ctx context.Context, came map[string]Verb) {
	maps.DeleteFunc(came, func(name string, _ Verb) bool { return s.uncompiled[name] })
	for _, name := range s.askIgnored(ctx, slices.Collect(maps.Keys(came))) {
		if !s.inputs.Dirs[path.Dir(name)] || !isGoInput(name) && !isOtherSource(name) {
			delete(came, name)
		}
	}
}

func (s *Snapshot) class(name string) Class {
	inPackage := s.inputs.Dirs[path.Dir(name)]
	visible := inPackage || !IsHiddenPath(name)
	switch input := s.inputs.Files[name] || visible && isGoInput(name); {
	case input && strings.HasSuffix(name, ".go"):
		return GoSource
	case input, inPackage && isOtherSource(name), s.isEmbedded(name):
		return BuildInput
	case IsFixture(name):
		return Fixture
	case s.tracked[name]:
		return Tracked
	}
	return Other
}

func (s *Snapshot) isEmbedded(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		for _, pattern := range s.inputs.Embeds {
			if matched, _ := path.Match(pattern, name); matched {
				return true
			}
		}
	}
	return false
}

// A Scan holds what it takes to tell whether two checkouts are of one tree. Its names are as Recorded gives them.
type Scan struct {
	// WithLF maps each text file that has carriage returns to its SHA-256 without them.
	WithLF map[string]string `json:"with_lf"`
	// Incidental holds the files that are neither tracked, nor fixtures, nor read by go or canonrun.
	Incidental []string `json:"incidental"`
	// Adopted holds those that are in scope only because go compiles them.
	Adopted []string `json:"adopted"`
	// Unread holds the special files, and the files and folders that may not be read. They have no hash.
	Unread []string `json:"unread,omitempty"`
}

// PassedOver reports whether a recorded name is unread, or lies in a folder that is, and is nothing that go could read.
func (s Scan) PassedOver(recorded string) bool {
	name := FromRecorded(recorded)
	return !goOpens(name) && slices.ContainsFunc(s.Unread, func(unread string) bool { return Under(name, FromRecorded(unread)) })
}

// Scan describes the snapshot. read says whether canonrun itself read a file.
func (s *Snapshot) Scan(read func(name string) bool) Scan {
	scan := Scan{WithLF: map[string]string{}}
	for _, name := range s.Paths() {
		switch e := s.entries[name]; {
		case s.adopted[name] || e.ignored:
			scan.Adopted = append(scan.Adopted, Recorded(name))
		case s.class(name) == Other && !read(name):
			scan.Incidental = append(scan.Incidental, Recorded(name))
		}
		if d := s.entries[name].digest; d != nil && d.withLF != "" {
			scan.WithLF[Recorded(name)] = d.withLF
		}
	}
	for _, e := range s.entriesWhere(func(e *Entry) bool { return e.denied || e.Kind == Special }) {
		scan.Unread = append(scan.Unread, Recorded(e.Path))
	}
	return scan
}
