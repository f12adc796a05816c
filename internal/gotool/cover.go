package gotool

import (
	"go/build"
	"os"
	"path/filepath"
	"strings"

	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

// coverFlags spells -coverpkg for the unit's folder.
func (u *Unit) coverFlags() []string {
	var patterns []string
	for _, pattern := range strings.FieldsFunc(u.Flags.CoverPkg, func(r rune) bool { return r == ',' }) {
		if build.IsLocalImport(pattern) {
			pattern = filepath.Join(u.Dir, pattern)
		}
		if rel, err := filepath.Rel(u.dir(), pattern); filepath.IsAbs(pattern) && err == nil {
			pattern = "./" + filepath.ToSlash(rel)
		}
		patterns = append(patterns, pattern)
	}
	if len(patterns) == 0 {
		return nil
	}
	// Each binary reports on all those packages from files in go's own work folder, which must therefore stay.
	return []string{"-coverpkg=" + strings.Join(patterns, ","), "-work"}
}

// keepable is false for a package without tests under -cover: go writes its profile during the build, which must therefore happen.
func (u *Unit) keepable(p *Package) bool { return !u.Flags.Cover || len(p.TestFiles) > 0 }

// profile is where go writes the coverage of those of the packages that have no tests.
func (b *Builder) profile(pkgs []*Package) string {
	return filepath.Join(b.CoverDir, filepath.Base(filepath.Dir(b.binaryPath(pkgs[0])))+".out")
}

// CoverMetaFile is what a binary needs in its coverage folder under -coverpkg.
// Where there is one, it lies beside the binary.
const CoverMetaFile = "metafiles.txt"

func handOverCoverMeta(environ []string, to string) error {
	dir := proc.Getenv(environ, "GOCOVERDIR")
	if _, err := os.Stat(filepath.Join(dir, CoverMetaFile)); dir == "" || err != nil {
		return nil
	}
	return bincache.LinkOrCopy(filepath.Join(dir, CoverMetaFile), filepath.Join(to, CoverMetaFile))
}
