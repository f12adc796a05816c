package toolchain

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/canonrun/canonrun/internal/proc"
)

// Cover holds go test's coverage flags.
type Cover struct {
	Mode string
	// Packages holds the patterns of -coverpkg, those for folders as absolute paths.
	Packages []string
}

// coverFlags are for go test alone: they change no package's set of files.
func (u *Unit) coverFlags() []string {
	if u.Cover == nil {
		return nil
	}
	flags := []string{"-covermode=" + u.Cover.Mode}
	var patterns []string
	for _, pattern := range u.Cover.Packages {
		if rel, err := filepath.Rel(u.dir(), pattern); filepath.IsAbs(pattern) && err == nil {
			pattern = "./" + filepath.ToSlash(rel)
		}
		patterns = append(patterns, pattern)
	}
	if len(patterns) > 0 {
		// Each binary reports on all those packages from files in go's own work folder, which must therefore stay.
		flags = append(flags, "-coverpkg="+strings.Join(patterns, ","), "-work")
	}
	return flags
}

// keepable reports whether a package's build says all that coverage needs. go
// itself writes the profile of a package without tests, and with -coverpkg a
// binary depends on which other packages are being tested.
func (u *Unit) keepable(p *Package) bool {
	return u.Cover == nil || len(u.Cover.Packages) == 0 && len(p.TestFiles) > 0
}

// CoverMetaFile is what a binary needs in its coverage folder under -coverpkg.
// Where there is one, it lies beside the binary.
const CoverMetaFile = "metafiles.txt"

func handOverCoverMeta(environ []string, to string) error {
	dir := proc.Getenv(environ, "GOCOVERDIR")
	if _, err := os.Stat(filepath.Join(dir, CoverMetaFile)); dir == "" || err != nil {
		return nil
	}
	return linkOrCopy(filepath.Join(dir, CoverMetaFile), filepath.Join(to, CoverMetaFile))
}
