package gotool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/canonrun/canonrun/internal/gotool/bincache"
)

// buildTogether builds under -coverpkg, where each binary depends on all packages of the go command. So all are kept, or none.
func (b *Builder) buildTogether(ctx context.Context, u *Unit, pkgs []*Package) error {
	for _, p := range pkgs {
		if err := os.MkdirAll(filepath.Dir(b.binaryPath(p)), 0o777); err != nil {
			return err
		}
	}
	var key string
	if b.Cache.Keeps() {
		keys, err := u.cacheKeys(ctx, pkgs)
		if err != nil {
			return err
		}
		key = u.jointKey(pkgs, keys)
	}
	if key != "" && b.fetchTogether(key, pkgs) {
		return b.unpack(pkgs)
	}
	linked, err := b.link(ctx, u, pkgs)
	if err != nil || key == "" || len(linked) < len(pkgs) {
		return err
	}
	// A source that changed since the key was taken must not be kept under it.
	after, err := u.currentCacheKeys(ctx, pkgs)
	if u.jointKey(pkgs, after) == key && b.pack(pkgs) == nil { // A failure costs only the links of the next run.
		b.staged[b.bundle(pkgs)] = b.Cache.Stage(b.bundle(pkgs))
		for i, file := range b.jointFiles(pkgs) {
			b.Cache.Store(fmt.Sprint(key, "-", i), b.staged[file])
		}
		b.Cache.Trim(bincache.Limit)
	}
	return err
}

// jointKey is empty unless each package has a key. go covers only what the tested packages import, so those keys hold all of it.
func (u *Unit) jointKey(pkgs []*Package, keys map[string]string) string {
	words := append(u.coverFlags(), u.Flags.CoverMode)
	for _, p := range pkgs {
		if keys[p.Dir] == "" {
			return ""
		}
		words = append(words, p.Dir, keys[p.Dir])
	}
	return textSum(words...)[:40]
}

func (b *Builder) jointFiles(pkgs []*Package) []string {
	files := []string{b.bundle(pkgs)}
	for _, p := range pkgs {
		files = append(files, b.binaryPath(p))
	}
	return files
}

func (b *Builder) fetchTogether(key string, pkgs []*Package) bool {
	files := b.jointFiles(pkgs)
	for i, file := range files {
		if !b.Cache.Fetch(fmt.Sprint(key, "-", i), file) {
			for _, fetched := range files[:i] {
				_ = os.Remove(fetched) // It is a link to an entry, which must not be written through.
			}
			return false
		}
	}
	return true
}

// A coverBundle is what go leaves beside the binaries: its own profile, and the description of each covered package.
type coverBundle struct {
	Profile     []byte
	ImportPaths []string
	Fragments   [][]byte
}

// coverMeta is the content of CoverMetaFile, as in go's internal/coverage.
type coverMeta struct{ ImportPaths, MetaFileFragments []string }

func (b *Builder) bundle(pkgs []*Package) string { return b.beside(pkgs[0], "cover-bundle") }

func (b *Builder) beside(p *Package, name string) string {
	return filepath.Join(filepath.Dir(b.binaryPath(p)), name)
}

func (b *Builder) pack(pkgs []*Package) error {
	var meta coverMeta
	if i := slices.IndexFunc(pkgs, func(p *Package) bool { return len(p.TestFiles) > 0 }); i >= 0 {
		data, err := os.ReadFile(b.beside(pkgs[i], CoverMetaFile))
		if err := errors.Join(err, json.Unmarshal(data, &meta)); err != nil {
			return err
		}
	}
	profile, err := os.ReadFile(b.profile(pkgs))
	bundle := coverBundle{Profile: profile, ImportPaths: meta.ImportPaths}
	for _, name := range meta.MetaFileFragments {
		data, readErr := os.ReadFile(name)
		bundle.Fragments = append(bundle.Fragments, data)
		err = errors.Join(err, readErr)
	}
	data, marshalErr := json.Marshal(bundle)
	return errors.Join(err, marshalErr, os.WriteFile(b.bundle(pkgs), data, 0o777))
}

// unpack leaves things as the link would have.
func (b *Builder) unpack(pkgs []*Package) error {
	var bundle coverBundle
	data, err := os.ReadFile(b.bundle(pkgs))
	if err := errors.Join(err, json.Unmarshal(data, &bundle)); err != nil {
		return err
	}
	meta := coverMeta{ImportPaths: bundle.ImportPaths}
	for i, fragment := range bundle.Fragments {
		name := b.beside(pkgs[0], fmt.Sprint("covmeta.", i))
		meta.MetaFileFragments = append(meta.MetaFileFragments, name)
		err = errors.Join(err, os.WriteFile(name, fragment, 0o666))
	}
	data, marshalErr := json.Marshal(meta)
	for _, p := range pkgs {
		err = errors.Join(err, os.WriteFile(b.beside(p, CoverMetaFile), data, 0o666))
		b.takeKept(p)
	}
	return errors.Join(err, marshalErr, os.WriteFile(b.profile(pkgs), bundle.Profile, 0o666))
}
