package tree

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/canonrun/canonrun/internal/runner/proc"
)

// A Past is the tree as a checkout of a commit would have it, through links and submodules. It takes from git only the
// files that differ from the snapshot, and those only once they are wanted.
type Past struct {
	now   *Snapshot
	paths []string
	files map[string]pastFile
	ask   func(checkout *pastCheckout, names []string) error
	// changed holds the paths that git says differ from the commit.
	changed map[string]bool

	mu         sync.Mutex
	fetched    Commit
	unfiltered map[string]bool
}

// A pastCheckout is the root's checkout or a submodule's, at a commit.
type pastCheckout struct {
	Git
	commit string
	// converter is nil until a file is fetched. convertible then holds the paths that it must be asked for.
	converter   *converter
	convertible map[string]bool
}

type pastFile struct {
	// checkout has the file, at path from its top.
	checkout *pastCheckout
	path     string
	isLink   bool
	// executable says that git records it as a program.
	executable bool
	// differs says that the file on disk may not be the commit's.
	differs bool
}

// Past lists a commit of the root's checkout. ctx also bounds the later reads.
func (s *Snapshot) Past(ctx context.Context, commit string) (*Past, error) {
	p := &Past{now: s, files: map[string]pastFile{}, fetched: Commit{}, unfiltered: map[string]bool{}}
	p.ask = func(checkout *pastCheckout, names []string) error { return p.fetch(ctx, checkout, names) }
	g := Git{Dir: s.Root, Env: s.Env}
	if err := p.list(ctx, g, ".", commit); err != nil {
		return nil, err
	}
	out, err := g.run(ctx, nil, "diff-tree", "-r", "-z", "--name-only", "--relative", "--ignore-submodules=none", commit, "HEAD", "--")
	if err != nil {
		return nil, err
	}
	changed := map[string]bool{".": s.Checkout.Commit == ""}
	for _, name := range slices.Concat(splitNUL(out), s.Checkout.Dirty) {
		changed[name] = true
	}
	p.changed = changed
	for name, f := range p.files {
		for above := name; above != "." && !f.differs; above = path.Dir(above) { // A submodule or a missing folder stands for its files.
			f.differs = changed[above] || changed["."]
		}
		p.files[name] = f
	}
	p.paths = slices.Sorted(maps.Keys(p.files))
	return p, nil
}

// list adds the files of the checkout at dir.
func (p *Past) list(ctx context.Context, g Git, dir, commit string) error {
	listing, err := g.run(ctx, nil, "ls-tree", "-r", "-z", commit)
	prefix, _ := g.prefix()
	checkout := &pastCheckout{Git: g, commit: commit}
	for _, entry := range splitNUL(listing) {
		// Each entry is "<mode> <type> <id>", a tab and the name.
		head, name, _ := strings.Cut(entry, "\t")
		if _, id, isSubmodule := strings.Cut(head, " commit "); isSubmodule {
			// One that is not checked out, or does not have the commit, adds nothing.
			_ = p.list(ctx, Git{Dir: filepath.Join(g.Dir, name), Env: g.Env}, path.Join(dir, name), id)
		} else if !strings.Contains(name, "\n") {
			isLink := strings.HasPrefix(head, "120000") // What it leads to can change without it.
			p.files[path.Join(dir, name)] = pastFile{
				checkout: checkout, path: prefix + name, isLink: isLink, differs: isLink, executable: strings.HasPrefix(head, "100755"),
			}
		}
	}
	return err
}

// Paths implements Source.
func (p *Past) Paths() []string { return slices.Clone(p.paths) }

// Has reports whether the commit has the file.
func (p *Past) Has(name string) bool { return p.files[name].checkout != nil }

// Differing returns, sorted, the files that came, went, may have changed or left the scan since the commit.
func (p *Past) Differing() []string {
	names := slices.DeleteFunc(p.Paths(), func(name string) bool { return p.onDisk(name) || p.now.isOutOfScope(name, false) })
	names = append(names, slices.DeleteFunc(p.now.Paths(), p.Has)...)
	slices.Sort(names)
	return names
}

// Comparable reports whether the scan has the commit's file too, or the file is gone. Others are only out of scope.
func (p *Past) Comparable(name string) bool {
	e := p.now.entries[name]
	if e != nil && e.readable {
		return true
	}
	return p.files[name].differs && !exists(p.now.abs(name))
}

// onDisk reports whether the snapshot has the file just as the commit had it.
func (p *Past) onDisk(name string) bool {
	e := p.now.entries[name]
	hashed := e != nil && e.digest != nil
	return hashed && p.Has(name) && !p.files[name].differs
}

// Read implements Source. A link that leads to no file reads as empty.
func (p *Past) Read(name string) ([]byte, error) {
	if !p.Has(name) {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	if p.onDisk(name) {
		return p.now.Read(name)
	}
	err := p.Fetch([]string{name})
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.fetched[name], err
}

// Fetch takes many files from git with one command. Without it, each Read starts its own.
func (p *Past) Fetch(names []string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	wanted := map[*pastCheckout][]string{}
	for _, name := range names {
		if _, done := p.fetched[name]; !done && p.Has(name) && !p.onDisk(name) {
			f := p.files[name]
			wanted[f.checkout] = append(wanted[f.checkout], name)
		}
	}
	for checkout, names := range wanted {
		if err := p.ask(checkout, names); err != nil {
			return err
		}
	}
	return nil
}

// Unfiltered reports whether a file that was read has a filter, and still came as git stores it.
// The filter may be missing or may have handed back a pointer. It may also have had nothing to change.
func (p *Past) Unfiltered(name string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.unfiltered[name]
}

func (p *Past) fetch(ctx context.Context, checkout *pastCheckout, names []string) error {
	if err := p.prepare(ctx, checkout); err != nil {
		return err
	}
	var objects []string
	for _, name := range names {
		objects = append(objects, checkout.commit+":"+p.files[name].path)
	}
	blobs, err := checkout.blobs(ctx, objects)
	if err != nil {
		return err
	}

	stored := map[string]blob{}
	for i, name := range names {
		if f := p.files[name]; f.isLink || checkout.convertible[f.path] {
			stored[f.path] = blobs[i]
		}
	}
	converted, err := checkout.converter.checkOut(ctx, stored)
	if err != nil {
		return err
	}

	for i, name := range names {
		p.fetched[name] = blobs[i].data
		if file, ok := converted[p.files[name].path]; ok {
			p.fetched[name] = file.data
			p.unfiltered[name] = file.filtered && bytes.Equal(file.data, blobs[i].data)
		}
	}
	return nil
}

// prepare asks git, once, which of a checkout's files it may convert. The others are taken as they are stored.
func (p *Past) prepare(ctx context.Context, checkout *pastCheckout) error {
	if checkout.converter != nil {
		return nil
	}
	c, err := newConverter(ctx, checkout.Git, checkout.commit)
	if err != nil {
		return err
	}

	var paths []string
	for name, f := range p.files {
		if f.checkout == checkout && !p.onDisk(name) {
			paths = append(paths, f.path)
		}
	}
	if checkout.convertible, err = c.candidates(ctx, paths); err != nil {
		return err
	}
	checkout.converter = c
	return nil
}

func (g Git) blobs(ctx context.Context, objects []string) ([]blob, error) {
	out, err := proc.Output(ctx, g.command(strings.NewReader(strings.Join(objects, "\n")+"\n"), "cat-file", "--batch", "--follow-symlinks"))
	if err != nil {
		return nil, err
	}
	contents := make([]blob, len(objects))
	for i, object := range objects {
		// Each answer is "<id> blob <size>", or a word and a size for a broken link, then so many bytes.
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		words := strings.Split(string(header), " ")
		size, err := strconv.Atoi(words[len(words)-1])
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("git cannot read %s: fetch the commit whole", object)
		}
		out = rest[size+1:]
		if len(words) == 3 && words[1] == "blob" {
			contents[i] = blob{words[0], rest[:size]}
		}
	}
	return contents, nil
}

// A Subset is a Source with only some of the files of another.
type Subset struct {
	Source
	Keep func(name string) bool
}

// Paths implements Source.
func (s Subset) Paths() []string {
	return slices.DeleteFunc(s.Source.Paths(), func(name string) bool { return !s.Keep(name) })
}
