package load

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/flags"
)

// checkValues finds the bad values that would otherwise show only after the build.
func (p *Project) checkValues(ctx context.Context) error {
	for _, file := range p.Flags.Profiles() {
		if info, err := os.Stat(filepath.Dir(file.Value)); err != nil || !info.IsDir() {
			return fmt.Errorf("--%s %s: its folder does not exist", file.Name, file.Value)
		}
		if info, err := os.Stat(file.Value); err == nil && info.IsDir() || strings.EqualFold(filepath.Ext(file.Value), ".go") {
			return fmt.Errorf("--%s %s: name a file that may be overwritten", file.Name, file.Value)
		}
	}
	for _, file := range p.Flags.KeyFiles() {
		if _, err := os.Stat(file.Value); err != nil {
			return fmt.Errorf("--%s: %w", file.Name, err)
		}
	}
	// A relative path is read from each package's folder.
	words := flags.Split(p.Flags.Get("exec"))
	if len(words) > 0 && (filepath.IsAbs(words[0]) || filepath.Base(words[0]) == words[0]) {
		if _, err := exec.LookPath(words[0]); err != nil {
			return fmt.Errorf("--exec: %w", err)
		}
	}
	return gotool.CheckVet(ctx, p.Dir, p.ProfileEnviron(), p.Flags.Vet)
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
