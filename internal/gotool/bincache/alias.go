package bincache

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"
)

const aliasesDir = "aliases"

// Alias returns a symbolic link to a folder. It lasts as long as the binaries do, which may hold paths that lead through it.
func (c *Cache) Alias(folder string) (string, error) {
	link := filepath.Join(cmp.Or(c.dir, c.Work), aliasesDir, fmt.Sprintf("%x", xxh3.HashString128(folder).Bytes()))
	if err := os.MkdirAll(filepath.Dir(link), 0o777); err != nil {
		return "", err
	}
	if err := os.Symlink(folder, link); !errors.Is(err, fs.ErrExist) {
		return link, err
	}
	if target, _ := os.Readlink(link); target != folder { // A restored cache may hold a copy in its place.
		return "", fmt.Errorf("%s is no link to %s: remove it", link, folder)
	}
	return link, nil
}
