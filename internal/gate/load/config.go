package load

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Config is the root's manifest and lock.
type Config struct {
	// Manifest is empty if there is none, or it has problems.
	Manifest     *manifest.Manifest
	ManifestText []byte
	problems     []finding.Finding
	// Lock is nil if there is none; with LockProblems it is what could be read.
	Lock         *manifest.Lock
	LockText     []byte
	LockProblems []manifest.LockProblem
}

// HasManifest reports whether the root has one.
func (c Config) HasManifest() bool { return c.ManifestText != nil }

func readConfig(root string) Config {
	c := Config{Manifest: new(manifest.Manifest)}
	var err error
	if c.ManifestText, err = readOwnFile(root, manifest.FileName, manifest.MaxSize); err != nil {
		c.problems = []finding.Finding{manifest.BadManifest.New(err.Error()).At(manifest.FileName, 0)}
	}
	if !c.HasManifest() {
		return c
	}
	m, problems := manifest.Parse(c.ManifestText, rulebook.All)
	c.Manifest = cmp.Or(m, c.Manifest)
	c.problems = problems
	c.LockText, err = readOwnFile(root, manifest.LockName, manifest.MaxLockSize)
	switch {
	case err != nil: // It is too large or unreadable, so the tree is not worth hashing.
		c.problems = append(c.problems, manifest.BadLock.New(err.Error()).At(manifest.LockName, 0).Firmly())
	case c.LockText != nil:
		c.Lock, c.LockProblems = manifest.ParseLock(c.LockText)
	}
	return c
}

// readOwnFile returns nil for a file that is absent, and for a link or special file, which the scan refuses.
func readOwnFile(root, name string, limit int64) ([]byte, error) {
	path := filepath.Join(root, name)
	if info, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil, nil
	}
	return tree.ReadRegular(path, limit)
}

// findProfile also checks the roles that the flags name.
func (c Config) findProfile(f flags.Values) (manifest.Profile, error) {
	name := cmp.Or(f.Profile, manifest.DefaultProfile)
	profile, known := c.Manifest.Profile(name)
	if len(c.problems) > 0 { // The refusal is about the manifest.
		profile.Name = name
		return profile, nil
	}
	if !known {
		return profile, unknownName("profile", name, c.Manifest.ProfileNames())
	}
	for _, role := range f.Roles {
		if !slices.Contains(c.Manifest.RoleNames(), role) {
			return profile, unknownName("role", role, c.Manifest.RoleNames())
		}
	}
	return profile, nil
}

func unknownName(kind, name string, known []string) error {
	return flags.Usagef("there is no %s %q%s; %s has: %s",
		kind, name, finding.Suggest(name, known), manifest.FileName, strings.Join(known, ", "))
}
