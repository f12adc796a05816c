package tree

import (
	"context"
	"path"
	"path/filepath"
	"strings"
)

// A File is a file or link of the checkout that git does not ignore.
type File struct {
	// Content is the file's SHA-256, followed by the target if it is a link.
	Content string
	// InScope is false for a file that the manifest excludes, or that lies outside the root.
	InScope bool
}

// CheckoutFiles returns the wanted files of the whole checkout, by their path from the root, which may start with "../".
// Without git the root is the checkout. A folder that is not wanted is not entered. Only files out of scope are read.
func (s *Snapshot) CheckoutFiles(ctx context.Context, wanted func(name string, isDir bool) bool) (map[string]File, error) {
	files := map[string]File{}
	for name, e := range s.entries {
		if !e.ignored && !s.adopted[name] && wanted(name, false) {
			files[name] = File{Content: e.content(), InScope: true}
		}
	}

	prefix := s.Checkout.Prefix
	if len(s.tracked) == 0 { // The root only happens to lie in a checkout, as in a home folder that is one.
		prefix = ""
	}
	if prefix == "" && !s.excludedAny {
		return files, nil
	}

	rest, err := s.outOfScope(ctx, prefix, wanted)
	if err != nil {
		return nil, err
	}
	for name, e := range rest.entries {
		if !e.ignored {
			files[fromRoot(prefix, name)] = File{Content: e.content()}
		}
	}
	return files, nil
}

// outOfScope scans, from the top of the checkout, the wanted files that this snapshot lacks.
func (s *Snapshot) outOfScope(ctx context.Context, prefix string, wanted func(name string, isDir bool) bool) (*Snapshot, error) {
	scope := Scope{Root: filepath.Join(s.Root, filepath.FromSlash(fromRoot(prefix, "."))), Env: s.Env, Own: s.Own, Streams: s.Streams}
	scope.Excluded = func(name string, isDir bool) bool {
		name = fromRoot(prefix, name)
		scanned := s.entries[name] != nil && !s.adopted[name]
		return scanned || !wanted(name, isDir)
	}
	rest, err := Walk(ctx, scope)
	if err != nil {
		return nil, err
	}
	return rest, rest.Hash(ctx)
}

// fromRoot turns a path from the top of the checkout into one from the root.
func fromRoot(prefix, name string) string {
	up := ""
	for dir := path.Clean(prefix); !Under(name, dir); dir = path.Dir(dir) {
		up += "../"
		prefix = path.Dir(dir)
	}
	if prefix = path.Clean(prefix); prefix != "." {
		name = strings.TrimPrefix(strings.TrimPrefix(name, prefix), "/")
	}
	return path.Clean(up + name)
}

func (e *Entry) content() string {
	if e.digest == nil {
		return e.Target
	}
	return e.digest.sha256 + e.Target
}
