package bincache

import (
	"crypto/rand"
	"fmt"
	"os"
	"runtime/debug"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/canonrun/canonrun/internal/tree"
)

// ThisBuild identifies the running program. It is read once, since an upgrade may replace the file during --watch.
var ThisBuild = sync.OnceValue(func() string {
	// `go install` leaves the machine's paths in the file, but the checksums of its modules say what it is made of.
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" {
		return fmt.Sprintf("%x", xxh3.HashString128(info.String()).Bytes())
	}
	sum, err := hashExecutable()
	if err != nil {
		return rand.Text() // No other process can then be taken for the same build.
	}
	return sum
})

func hashExecutable() (string, error) {
	name, err := os.Executable()
	if err != nil {
		return "", err
	}
	return tree.FileQuickSum(name)
}
