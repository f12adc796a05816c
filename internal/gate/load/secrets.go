package load

import (
	"slices"

	"github.com/canonrun/canonrun/internal/runner/secrets"
)

// Masker knows the secrets in the run's variables and flags, in the manifest, and in the variables that services export.
func (p *Project) Masker(exports []string) *secrets.Masker {
	environ := slices.Concat(p.ProfileEnviron(), exports, []string{"GOFLAGS=" + p.Go["GOFLAGS"]})
	args := slices.Concat(p.Flags.BuildFlags, p.Flags.Args)
	declared, words := secrets.InManifest(p.Manifest)
	return secrets.NewMasker(append(environ, declared...), append(args, words...))
}
