package build

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"github.com/canonrun/canonrun/internal/gotool"
)

func TestOnlyAFullDiskIsTheMachinesFailure(t *testing.T) {
	broken := gotool.BuildFailure{Output: "./a.go:3:1: undefined: x\n"}
	full := gotool.BuildFailure{Output: "# m\nwrite /tmp/b001/m.test: " + syscall.ENOSPC.Error() + "\n"}
	if err := diskFull([]gotool.BuildFailure{broken}); err != nil {
		t.Errorf("a compile error: got %v", err)
	}
	if err := diskFull([]gotool.BuildFailure{broken, full}); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("a full disk: got %v", err)
	}
}

func TestScratchHasACoverFolderOnlyWithCoverage(t *testing.T) {
	for _, cover := range []bool{false, true} {
		s, err := newScratch(t.TempDir(), cover)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := os.Stat(s.Cover); (err == nil) != cover {
			t.Errorf("coverage %t: the folder is %q: %v", cover, s.Cover, err)
		}
	}
}
