package gotool

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/zeebo/xxh3"

	"github.com/canonrun/canonrun/internal/runner/proc"
)

// HandOverCommand is the hidden command by which go test calls canonrun in
// place of a test binary.
const HandOverCommand = "hand-over"

const (
	workVariable = "CANONRUN_HAND_OVER"
	handedOver   = "handed-over"
)

// HandOver moves a binary out of go's temporary folder. args is the command
// that go test would have run, in the package's folder.
func HandOver(environ, args []string) error {
	work := proc.Getenv(environ, workVariable)
	if work == "" || len(args) == 0 {
		return errors.New("only canonrun itself calls " + HandOverCommand)
	}
	to := slot(work, proc.Getenv(environ, "PWD"))
	return errors.Join(bincache.LinkOrCopy(args[0], filepath.Join(to, handedOver)), handOverCoverMeta(environ, to))
}

// slot is the folder in which the builder and HandOver both expect the binary of a package.
func slot(work, packageDir string) string {
	return filepath.Join(work, fmt.Sprintf("%x", xxh3.HashString128(packageDir).Bytes()))
}
