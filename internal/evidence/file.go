package evidence

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// ReplaceFile writes a file so that a reader, or a crash, sees the old content
// or the new and nothing between.
func ReplaceFile(path string, data []byte) error {
	removeAbandoned(filepath.Dir(path))
	staged := filepath.Join(filepath.Dir(path), draftPrefix+rand.Text())
	file, err := os.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		defer os.Remove(staged)
		_, err = file.Write(data)
		if info, statErr := os.Stat(path); statErr == nil {
			_ = file.Chmod(info.Mode().Perm()) // Not every file system has permissions.
		}
		err = errors.Join(err, file.Sync(), file.Close())
	}
	if err == nil {
		err = os.Rename(staged, path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// removeAbandoned takes away what a ReplaceFile that was killed has left in a folder.
func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir) // The write that follows says what is wrong.
	for _, entry := range entries {
		if !IsDraft(entry.Name()) || !entry.Type().IsRegular() {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // It does no harm where it is.
		}
	}
}
