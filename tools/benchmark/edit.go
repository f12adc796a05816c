package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// findTestFile picks a test file that this platform builds, the same one every
// time: the middle of go's listing.
func findTestFile(ctx context.Context, dir string) (string, error) {
	const format = `{{range .TestGoFiles}}{{$.Dir}}/{{println .}}{{end}}{{range .XTestGoFiles}}{{$.Dir}}/{{println .}}{{end}}`
	out, err := goOutput(ctx, dir, "list", "-f", format, "./...")
	if err != nil {
		return "", err
	}
	if out == "" {
		return "", fmt.Errorf("%s has no test files", dir)
	}
	files := strings.Split(out, "\n")
	return filepath.Clean(files[len(files)/2]), nil
}

// edit appends a function to a Go file, and returns what restores the file's bytes and modification time.
// Like a real edit it changes the binary, and in a way that go's cache has not seen, even in an earlier benchmark.
func edit(path string) (restore func() error, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	// Appending and truncating never rewrite the original bytes, so not even a
	// full disk can lose them.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	restore = func() error {
		return errors.Join(os.Truncate(path, info.Size()), os.Chtimes(path, time.Time{}, info.ModTime()))
	}
	_, err = fmt.Fprintf(file, "\nfunc init() { defer func() { _ = recover() }(); panic(%q) }\n", rand.Text())
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, errors.Join(err, restore())
	}
	return restore, nil
}

// touchAll gives every file and folder a time that it has not had. That is a minute ago, since go test keeps no
// result of a test that read a file younger than two seconds.
func touchAll(dir string) error {
	when := time.Now().Add(-time.Minute)
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.Type() == fs.ModeSymlink:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		}
		return os.Chtimes(path, when, when)
	})
}
