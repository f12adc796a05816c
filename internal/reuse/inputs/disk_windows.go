package inputs

import (
	"os"
	"time"
)

// lastChange is the present if it cannot be told.
func lastChange(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Now()
	}
	return info.ModTime()
}
