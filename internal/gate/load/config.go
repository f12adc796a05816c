package load

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Config is the root's manifest and lock, as they are on disk.
type Config struct {
	ManifestText []byte
	// Problems holds what is wrong with the manifest, and a lock that cannot be read at all.
	Problems []finding.Finding
	LockText []byte
	// parseLock is nil if there is no lock. It parses at the first call, which comes after the sources are parsed:
	// that is when memory peaks, and a large lock would add to it.
	parseLock func() (*manifest.Lock, []manifest.LockProblem)
}

// Lock is nil if there is none. With LockProblems, it is what could be read.
func (c Config) Lock() *manifest.Lock {
	if c.parseLock == nil {
		return nil
	}
	lock, _ := c.parseLock()
	return lock
}

// LockProblems returns the lines of the lock that cannot be read.
func (c Config) LockProblems() []manifest.LockProblem {
	if c.parseLock == nil {
		return nil
	}
	_, problems := c.parseLock()
	return problems
}

// HasManifest reports whether the root has one.
func (c Config) HasManifest() bool { return c.ManifestText != nil }

// readConfig returns an empty manifest if the root has none, or it has problems.
func readConfig(root string) (*manifest.Manifest, Config) {
	var c Config
	var err error
	if c.ManifestText, err = readOwnFile(root, manifest.FileName, manifest.MaxSize); err != nil {
		c.Problems = []finding.Finding{manifest.BadManifest.New(err.Error()).At(manifest.FileName, 0)}
	}
	if !c.HasManifest() {
		return new(manifest.Manifest), c
	}

	m, problems := manifest.Parse(c.ManifestText, rulebook.All)
	c.Problems = problems
	c.LockText, err = readOwnFile(root, manifest.LockName, manifest.MaxLockSize)
	switch {
	case err != nil: // It is too large or unreadable, so the tree is not worth hashing.
		c.Problems = append(c.Problems, manifest.BadLock.New(err.Error()).At(manifest.LockName, 0).Firmly())
	case c.LockText != nil:
		c.parseLock = sync.OnceValues(func() (*manifest.Lock, []manifest.LockProblem) { return manifest.ParseLock(c.LockText) })
	}
	return cmp.Or(m, new(manifest.Manifest)), c
}

// readOwnFile returns nil for a file that is absent, and for a link or special file, which the scan refuses.
func readOwnFile(root, name string, limit int64) ([]byte, error) {
	path := filepath.Join(root, name)
	info, err := os.Lstat(path)
	irregular := err == nil && !info.Mode().IsRegular() && !info.IsDir()
	if irregular || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return tree.ReadRegular(path, limit)
}

// findProfile also checks the roles that the flags name.
func (p *Project) findProfile(f flags.Values) (manifest.Profile, error) {
	name := cmp.Or(f.Profile, manifest.DefaultProfile)
	profile, known := p.Manifest.Profile(name)
	if len(p.Config.Problems) > 0 { // The refusal is about the manifest.
		profile.Name = name
		return profile, nil
	}
	if !known {
		return profile, unknownName("profile", name, p.Manifest.ProfileNames())
	}
	for _, role := range f.Roles {
		if !slices.Contains(p.Manifest.RoleNames(), role) {
			return profile, unknownName("role", role, p.Manifest.RoleNames())
		}
	}
	return profile, nil
}

func unknownName(kind, name string, known []string) error {
	return flags.Usagef("there is no %s %q%s; %s has: %s",
		kind, name, finding.Suggest(name, known), manifest.FileName, strings.Join(known, ", "))
}
