package tree

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
)

// A Version is a file or a link, whole.
type Version struct {
	// Data is a link's target.
	Data []byte
	Mode fs.FileMode
}

// Changes returns the commit's version of each file that is not the same on disk, whether or not it is in scope.
// It is nil for a file that came since. What git ignores is no change.
func (p *Past) Changes(ctx context.Context) (map[string]*Version, error) {
	names := slices.Concat(p.paths, slices.Collect(maps.Keys(p.changed)), slices.Collect(p.now.Names()))
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !p.saidToDiffer(name) })
	if err := p.Fetch(names); err != nil {
		return nil, err
	}

	changes := map[string]*Version{}
	for _, name := range names {
		info, err := os.Lstat(p.now.abs(name))
		isFile := err == nil && !info.IsDir()
		if !p.Has(name) {
			if isFile && !p.now.ignored[name] {
				changes[name] = nil
			}
			continue
		}

		then, err := p.version(ctx, name)
		if err != nil {
			return nil, err
		}
		if !isFile || !then.isAt(p.now.abs(name), info) {
			changes[name] = then
		}
	}
	return changes, nil
}

// saidToDiffer reports whether git names the file, or a submodule or folder above it.
func (p *Past) saidToDiffer(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if p.changed[name] {
			return true
		}
	}
	return p.changed["."]
}

func (p *Past) version(ctx context.Context, name string) (*Version, error) {
	f := p.files[name]
	if f.isLink {
		target, err := f.checkout.run(ctx, nil, "cat-file", "blob", f.checkout.commit+":"+f.path)
		return &Version{Data: []byte(target), Mode: fs.ModeSymlink}, err
	}
	data, err := p.Read(name)
	if f.executable {
		return &Version{Data: data, Mode: 0o755}, err
	}
	return &Version{Data: data, Mode: 0o644}, err
}

// isAt reports whether a regular file on disk has the same content.
func (v *Version) isAt(file string, info fs.FileInfo) bool {
	if !v.Mode.IsRegular() || !info.Mode().IsRegular() {
		return false
	}
	data, err := ReadRegular(file, int64(len(v.Data)))
	return err == nil && bytes.Equal(data, v.Data)
}
