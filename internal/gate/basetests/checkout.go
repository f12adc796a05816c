package basetests

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/tree"
)

// A checkout is a copy of the user's, without git's own files and those that git ignores. It holds one side at a time.
type checkout struct {
	// work holds the copy and the binaries.
	work string
	// top and root are those of the copy, and realTop and realRoot the user's.
	top, root, realTop, realRoot string
	// names holds the user's files, from the root. They may start with "../".
	names []string
	// holds is the side whose files are laid out, unless a test has run since.
	holds *side
}

// newCheckout makes an empty one in the run's own folder, unless that lies in the user's checkout.
func newCheckout(ctx context.Context, p *load.Project, snapshot *tree.Snapshot, scratch string) (*checkout, error) {
	files, err := snapshot.CheckoutFiles(ctx, func(string, bool) bool { return true })
	if err != nil {
		return nil, err
	}
	c := &checkout{realRoot: p.Root, realTop: p.Root}
	c.names = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(files)), snapshot.Names()))))

	prefix := path.Clean(snapshot.Checkout.Prefix)
	for dir := prefix; dir != "."; dir = path.Dir(dir) {
		c.realTop = filepath.Dir(c.realTop)
	}
	if _, inside := tree.Relative(c.realTop, tree.ResolveExisting(scratch)); inside {
		scratch = ""
	}
	if c.work, err = os.MkdirTemp(scratch, "go-build"); err != nil { // Some code looks for that name to tell that it is under test.
		return nil, err
	}
	c.work = tree.ResolveExisting(c.work)
	c.top = filepath.Join(c.work, "src", filepath.Base(c.realTop))
	c.root = filepath.Join(c.top, filepath.FromSlash(prefix))
	return c, nil
}

func (c *checkout) path(name string) string { return filepath.Join(c.root, filepath.FromSlash(name)) }

func (c *checkout) realPath(name string) string {
	return filepath.Join(c.realRoot, filepath.FromSlash(name))
}

func (c *checkout) remove() { _ = removeAll(c.work) } // What is left lies in a folder that is swept.

// removeAll also removes the folders that a test has made read-only.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error { // The second try reports what is left.
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// lay writes a side's files afresh, unless they are there as they were written.
func (c *checkout) lay(ctx context.Context, s *side) error {
	if c.holds == s {
		return nil
	}
	if err := errors.Join(removeAll(c.top), os.MkdirAll(c.root, 0o777), os.MkdirAll(s.work, 0o777)); err != nil {
		return err
	}

	// Links come last, so that nothing is written through one.
	links := map[string]string{}
	for _, name := range c.laidOut(s).Paths() {
		err := ctx.Err()
		switch version := s.versions[name]; {
		case err != nil:
		case version != nil && version.Mode.IsRegular():
			err = c.put(name, version)
		case version != nil:
			links[name] = string(version.Data)
		default:
			err = c.copyFile(name, links)
		}
		if err != nil {
			return err
		}
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(links))) {
		c.link(name, links[name])
	}
	c.holds = s
	return nil
}

func (c *checkout) put(name string, version *tree.Version) error {
	if err := os.MkdirAll(filepath.Dir(c.path(name)), 0o777); err != nil {
		return err
	}
	if err := os.Remove(c.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) { // It may be a link.
		return err
	}
	return os.WriteFile(c.path(name), version.Data, version.Mode)
}

// copyFile copies one of the user's files, or adds it to links. It passes over one that is special, unreadable or gone.
func (c *checkout) copyFile(name string, links map[string]string) error {
	if target, err := os.Readlink(c.realPath(name)); err == nil {
		links[name] = target
		return nil
	}
	from, _, err := tree.OpenRegular(c.realPath(name))
	if err != nil {
		return nil
	}
	defer from.Close()
	info, err := from.Stat()
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(c.path(name)), 0o777)); err != nil {
		return err
	}
	to, err := os.OpenFile(c.path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// link makes a link that leads where the user's does, but never into the user's checkout.
func (c *checkout) link(name, target string) {
	end := target
	if !filepath.IsAbs(target) {
		end = filepath.Join(filepath.Dir(c.realPath(name)), target)
	}
	if _, inside := tree.Relative(c.realTop, end); !inside || filepath.IsAbs(target) {
		target = c.moved(tree.ResolveExisting(end))
	}
	// Where no link can be made, a test that needs it fails on both sides.
	_ = os.MkdirAll(filepath.Dir(c.path(name)), 0o777)
	_ = os.Symlink(target, c.path(name))
}

// moved returns the copy's path for an absolute one that leads into the user's checkout, even by a link, and any other as it is.
func (c *checkout) moved(file string) string {
	if !filepath.IsAbs(file) {
		return file
	}
	for _, spelling := range []string{file, tree.ResolveExisting(file)} {
		if below, inside := tree.Relative(c.realTop, spelling); inside {
			return filepath.Join(c.top, filepath.FromSlash(below))
		}
	}
	return file
}

// environ turns the variables that lead to the user's files toward the copy, and keeps git from finding a repository.
func (c *checkout) environ(environ []string) (kept []string) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"}, name) {
			continue
		}
		if _, err := os.Lstat(c.moved(value)); err == nil { // A cache under the root is not copied.
			entry = name + "=" + c.moved(value)
		}
		kept = append(kept, entry)
	}
	return append(kept, "GIT_CEILING_DIRECTORIES="+c.work)
}

// laidOut is the files of a side.
type laidOut struct {
	*checkout
	versions map[string]*tree.Version
}

func (c *checkout) laidOut(s *side) laidOut { return laidOut{c, s.versions} }

// Paths leaves out a file of the user's that is in the way of one of the side's own, as when a file has become a folder.
func (l laidOut) Paths() (names []string) {
	folders := map[string]bool{}
	for name, version := range l.versions {
		if version == nil {
			continue
		}
		names = append(names, name)
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for _, name := range l.names {
		_, replaced := l.versions[name]
		for dir := path.Dir(name); dir != "." && !replaced; dir = path.Dir(dir) {
			replaced = l.versions[dir] != nil
		}
		if !replaced && !folders[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Read takes a file that was passed over as empty.
func (l laidOut) Read(name string) ([]byte, error) {
	data, _ := tree.ReadRegular(l.path(name), tree.MaxSource)
	return data, nil
}
