package reuse

import (
	"crypto/rand"
	"os"
	"runtime/debug"
	"sync"

	"github.com/canonrun/canonrun/internal/tree"
)

// thisBuild identifies the running program. It is read once, since an upgrade may replace the file during --watch.
var thisBuild = sync.OnceValue(func() string {
	// `go install` leaves the machine's paths in the file, but the checksums of its modules say what it is made of.
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" {
		return digest(info.String())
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
