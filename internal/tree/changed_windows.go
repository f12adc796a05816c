package tree

import (
	"os"
	"time"
)

// LastChange is the present if it cannot be told.
func LastChange(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Now()
	}
	return info.ModTime()
}
