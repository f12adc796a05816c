package evidence

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/canonrun/canonrun/internal/tree"
)

// ReplaceFile writes a file so that a reader, or a crash, sees the old content
// or the new and nothing between.
func ReplaceFile(path string, data []byte) error {
	removeAbandoned(filepath.Dir(path))
	staged := filepath.Join(filepath.Dir(path), tree.DraftPrefix+rand.Text())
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
		err = robustio.Rename(staged, path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
