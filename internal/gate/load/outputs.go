package load

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/flags"
)

// checkValues finds the bad values that would otherwise show only after the build.
func (p *Project) checkValues(ctx context.Context) error {
	for _, file := range p.Flags.Profiles() {
		if info, err := os.Stat(filepath.Dir(file.Value)); err != nil || !info.IsDir() {
			return fmt.Errorf("--%s %s: its folder does not exist", file.Name, file.Value)
		}
		if info, err := os.Stat(file.Value); err == nil && info.IsDir() || filepath.Ext(file.Value) == ".go" {
			return fmt.Errorf("--%s %s: name a file that may be overwritten", file.Name, file.Value)
		}
	}
	for _, file := range p.Flags.KeyFiles() {
		if _, err := os.Stat(file.Value); err != nil {
			return fmt.Errorf("--%s: %w", file.Name, err)
		}
	}
	// A relative path is read from each package's folder.
	if words := flags.Split(p.Flags.Get("exec")); len(words) > 0 && (filepath.IsAbs(words[0]) || filepath.Base(words[0]) == words[0]) {
		if _, err := exec.LookPath(words[0]); err != nil {
			return fmt.Errorf("--exec: %w", err)
		}
	}
	return gotool.CheckVet(ctx, p.ProfileEnviron(), p.Flags.Vet)
}

// Outputs returns the files that the flags have the run write. They are no part of the tree.
func (p *Project) Outputs() (files []string) {
	if p.Flags.CoverProfile != "" {
		files = append(files, p.Path(p.Flags.CoverProfile))
	}
	for _, file := range p.Flags.Profiles() {
		files = append(files, file.Value)
	}
	return files
}

// Deliver leaves a profiled binary and the artifacts where go test would. It follows the last rescan, so they are no drift.
func (b Binaries) Deliver(p *Project) {
	if p.Flags.WantsBinary() && len(b.Targets) == 1 {
		if err := replaceProgram(b.Targets[0].Binary, p.Path(filepath.Base(b.Targets[0].Binary))); err != nil {
			p.Observer.Notef("cannot leave the binary for pprof: %v", err)
		}
	}
	if p.Flags.Get("artifacts") != "" && b.Artifacts != "" {
		if err := os.CopyFS(p.Flags.OutputDir(p.Dir), os.DirFS(b.Artifacts)); err != nil {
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
