package inputs

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Checkout holds the files that a test might have read unseen.
type Checkout struct {
	ignored manifest.Globs
	files   map[string]tree.File
	// packages holds the folders that have Go files.
	packages map[string]bool
	// byOwner holds a digest of the files of each owner.
	byOwner map[string]string
}

// everyone is the owner of the files that lie in no package's testdata.
const everyone = ""

// ReadCheckout takes the paths that the manifest exempts.
func ReadCheckout(ctx context.Context, snapshot *tree.Snapshot, ignored manifest.Globs) (*Checkout, error) {
	c := &Checkout{ignored: ignored, packages: snapshot.GoFolders()}
	var err error
	c.files, err = snapshot.CheckoutFiles(ctx, func(name string, isDir bool) bool {
		if isDir {
			return !isOfForge(name) && !ignored.Covers(name)
		}
		return !c.exempt(name)
	})
	if err != nil {
		return nil, err
	}

	c.byOwner = c.digests()
	return c, nil
}

// exempt reports whether a file counts for no package, unless it was seen to be read.
func (c *Checkout) exempt(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".go", ".md", ".markdown":
		return true
	}
	switch path.Base(name) {
	case "go.mod", "go.sum", "go.work", "go.work.sum", tree.LockName:
		return true
	}
	return strings.HasSuffix("/"+name, "/vendor/modules.txt") || isOfForge(name) || c.ignored.Match(name)
}

// isOfForge reports whether a path lies in a forge's folder, in the root or in a folder above it.
func isOfForge(name string) bool {
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{".github", ".gitlab", ".gitea", ".forgejo"}, top)
}

// owner returns the folder of the package in whose testdata a file lies.
func (c *Checkout) owner(name string) string {
	if dir := tree.FixtureOwner(name); c.packages[dir] {
		return dir
	}
	return everyone
}

// Counts reports whether a change to the file makes the package in dir run.
func (c *Checkout) Counts(name, dir string) bool {
	owner := c.owner(name)
	return (owner == everyone || owner == dir) && !c.exempt(name)
}

func (c *Checkout) digests() map[string]string {
	words := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		owner := c.owner(name)
		words[owner] = append(words[owner], name, c.files[name].Content)
	}

	digests := map[string]string{}
	for owner := range words {
		digests[owner] = digest(words[owner]...)
	}
	return digests
}

// Digest covers the files that count for the package in dir.
func (c *Checkout) Digest(dir string) string { return digest(c.byOwner[everyone], c.byOwner[dir]) }

// OutOfScope gives a short digest of each file that a run's inventory does not hold, by its recorded name.
func (c *Checkout) OutOfScope() map[string]string {
	hints := map[string]string{}
	for name, file := range c.files {
		if !file.InScope {
			hints[tree.Recorded(name)] = hint(file)
		}
	}
	return hints
}

func hint(file tree.File) string { return digest(file.Content)[:8] }

// Since returns the files that differ from an earlier run's, sorted. It takes the content of each file in that run's
// inventory, and that run's OutOfScope, both by recorded name.
func (c *Checkout) Since(inScope, outOfScope map[string]string) []Change {
	var changes []Change
	add := func(name, what string) { changes = append(changes, Change{File: name, Text: name + " " + what}) }
	for name, file := range c.files {
		recorded := tree.Recorded(name)
		content, wasInScope := inScope[recorded]
		earlierHint, wasOutOfScope := outOfScope[recorded]
		switch {
		case wasInScope && content == file.Content, wasOutOfScope && earlierHint == hint(file):
		case wasInScope, wasOutOfScope:
			add(recorded, "changed")
		case file.Content != "": // A file that cannot be read is in no inventory.
			add(recorded, "is new")
		}
	}

	for _, earlier := range []map[string]string{inScope, outOfScope} {
		for recorded := range earlier {
			name := tree.FromRecorded(recorded)
			if _, present := c.files[name]; !present && !c.exempt(name) {
				add(recorded, "is gone")
			}
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.File, b.File) })
	return changes
}
