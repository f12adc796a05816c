package build

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/canonrun/canonrun/internal/gate/load"
)

// Deliver leaves a profiled binary and the artifacts where go test would. It follows the last rescan, so they are no drift.
func (b Set) Deliver(p *load.Project) {
	if p.Flags.WantsBinary() && len(b.Targets) == 1 {
		if err := replaceProgram(b.Targets[0].Binary, p.Path(filepath.Base(b.Targets[0].Binary))); err != nil {
			p.Observer.Notef("cannot leave the binary for pprof: %v", err)
		}
	}
	if p.Flags.Get("artifacts") != "" && b.Scratch.Artifacts != "" {
		if err := os.CopyFS(p.Flags.OutputDir(p.Dir), os.DirFS(b.Scratch.Artifacts)); err != nil {
			p.Observer.Notef("cannot copy every artifact: %v", err)
		}
	}
}

// replaceProgram removes the old file first, since it may be running.
func replaceProgram(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.Remove(to); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(to, data, 0o777)
}
