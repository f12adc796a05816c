//go:build unix

package tree

import (
	"time"

	"golang.org/x/sys/unix"
)

// LastChange is the inode's time, which no program can set back. It is the present if it cannot be told.
func LastChange(path string) time.Time {
	var file, link unix.Stat_t
	if unix.Stat(path, &file) != nil || unix.Lstat(path, &link) != nil {
		return time.Now()
	}
	return time.Unix(0, max(file.Ctim.Nano(), link.Ctim.Nano()))
}
