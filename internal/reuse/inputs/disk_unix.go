//go:build unix

package inputs

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// isProgram looks past the mode, since some file systems call every file executable. Text without a #! line cannot be started.
func isProgram(path string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 64))
	return err != nil || bytes.HasPrefix(head, []byte("#!")) || bytes.ContainsRune(head, 0)
}

// lastChange is the inode's time, which no program can set back. It is the present if it cannot be told.
func lastChange(path string) time.Time {
	var file, link unix.Stat_t
	if unix.Stat(path, &file) != nil || unix.Lstat(path, &link) != nil {
		return time.Now()
	}
	return time.Unix(0, max(file.Ctim.Nano(), link.Ctim.Nano()))
}
