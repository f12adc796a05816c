package tree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/runner/proc"
)

const attributesFile = ".gitattributes"

// A converter turns the files of a commit from the form that git stores into the form that a checkout has:
// through filters, and with their line ends, encoding and ident.
type converter struct {
	// Git runs at the top of the checkout, to which all paths here are relative.
	Git
	commit string
	// options make a filter that fails an error. Otherwise git may hand over the stored form.
	options  []string
	autoCRLF bool
	// otherAttributes says that the attributes on disk are not the commit's.
	otherAttributes bool
	// listing holds the records of ls-tree, once they are needed.
	listing []string
}

// A blob is a file as git stores it. Its id is empty for a link that leads to no file.
type blob struct {
	id   string
	data []byte
}

func newConverter(ctx context.Context, g Git, commit string) (*converter, error) {
	c := &converter{Git: g, commit: commit}
	prefix, _ := g.prefix()
	c.Dir = filepath.Join(g.Dir, strings.Repeat("../", strings.Count(prefix, "/")))

	config, err := c.run(ctx, nil, "config", "--list", "-z")
	if err != nil {
		return nil, err
	}
	for _, entry := range splitNUL(config) {
		key, value, _ := strings.Cut(entry, "\n")
		smudges := slices.Contains([]string{".smudge", ".process"}, path.Ext(key)) && value != ""
		if key == "core.autocrlf" {
			c.autoCRLF = value != "false" && value != "input"
		} else if strings.HasPrefix(key, "filter.") && smudges {
			c.options = append(c.options, "-c", strings.TrimSuffix(key, path.Ext(key))+".required=true")
		}
	}

	changed, err := c.run(ctx, nil, "diff-index", "--name-only", commit, "--", ":(glob)**/"+attributesFile)
	c.otherAttributes = changed != ""
	return c, err
}

// candidates returns those of the paths that a checkout may convert.
func (c *converter) candidates(ctx context.Context, paths []string) (map[string]bool, error) {
	found := map[string]bool{}
	if c.autoCRLF || c.otherAttributes {
		for _, name := range paths {
			found[name] = true
		}
		return found, nil
	}

	out, err := c.run(ctx, joinNUL(paths), "check-attr", "-z", "--stdin", "filter", "text", "crlf", "eol", "ident", "working-tree-encoding")
	return attributed(out), err
}

// attributed returns the paths to which the output of check-attr gives an attribute.
func attributed(out string) map[string]bool {
	found := map[string]bool{}
	for record := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(record) == 3 && record[2] != "unspecified" && record[2] != "unset" {
			found[record[0]] = true
		}
	}
	return found
}

// A checkedOut is a file as a checkout has it.
type checkedOut struct {
	data []byte
	// filtered says that its attributes name a filter.
	filtered bool
}

// checkOut has git write the files into a temporary folder, from an index of its own. It returns them by path.
// stored holds the blob that each path leads to.
func (c *converter) checkOut(ctx context.Context, stored map[string]blob) (files map[string]checkedOut, err error) {
	if len(stored) == 0 {
		return nil, nil
	}
	index, sources, err := c.indexFor(ctx, stored)
	if err != nil || len(sources) == 0 {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "canonrun-base-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	git := func(stdin []string, args ...string) (string, error) {
		plainIndex := []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.hooksPath=" + dir}
		command := c.command(joinNUL(stdin), slices.Concat(plainIndex, c.options, args)...)
		command.Env = append(command.Env, "GIT_INDEX_FILE="+filepath.Join(dir, "index"))
		out, err := proc.Output(ctx, command)
		return string(out), err
	}
	if _, err := git(index, "update-index", "-z", "--index-info"); err != nil {
		return nil, err
	}
	paths := slices.Compact(slices.Sorted(maps.Values(sources)))
	attributes, err := git(paths, "check-attr", "--cached", "-z", "--stdin", "filter")
	if err != nil {
		return nil, err
	}

	// Git prefers the attributes in the work tree to those in the index, so an empty work tree makes it take the commit's.
	// Otherwise it keeps the real one, where a filter's command may lie.
	out := filepath.Join(dir, "files")
	args := []string{"checkout-index", "-z", "--stdin", "--prefix=" + filepath.ToSlash(out) + "/"}
	if c.otherAttributes {
		args = slices.Insert(args, 0, "--work-tree="+dir)
	}
	if _, err := git(paths, args...); err != nil {
		if failure, ok := errors.AsType[*proc.Failure](err); ok {
			err = fmt.Errorf("git cannot check out the files of %.12s: mend the filter, or fetch what it needs: %s", c.commit, failure.Stderr)
		}
		return nil, err
	}

	filtered := attributed(attributes)
	files = map[string]checkedOut{}
	for name, source := range sources {
		data, err := os.ReadFile(filepath.Join(out, source))
		if err != nil {
			return nil, err
		}
		files[name] = checkedOut{data, filtered[source]}
	}
	return files, nil
}

// indexFor returns the entries of an index with the files and all attributes. sources maps each path to the file
// that holds its content: itself, or for a link a file with the same blob.
func (c *converter) indexFor(ctx context.Context, stored map[string]blob) (index []string, sources map[string]string, err error) {
	if c.listing == nil {
		out, err := c.run(ctx, nil, "ls-tree", "-r", "-z", c.commit)
		if err != nil {
			return nil, nil, err
		}
		c.listing = splitNUL(out)
	}

	wanted := map[string]bool{}
	for _, b := range stored {
		wanted[b.id] = true
	}
	sources = map[string]string{}
	holders := map[string]string{}
	for _, entry := range c.listing {
		head, name, _ := strings.Cut(entry, "\t")
		mode, id, _ := strings.Cut(head, " blob ")
		isRegular := strings.HasPrefix(mode, "100")
		if isRegular && (wanted[id] || path.Base(name) == attributesFile) {
			index = append(index, entry)
			holders[id] = name
			if stored[name].id == id {
				sources[name] = name
			}
		}
	}
	for name, b := range stored {
		if sources[name] == "" && holders[b.id] != "" {
			sources[name] = holders[b.id]
		}
	}
	return index, sources, nil
}

func joinNUL(records []string) io.Reader {
	return strings.NewReader(strings.Join(records, "\x00") + "\x00")
}
