package tree

import (
	"archive/zip"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The marks by which a walk knows canonrun's own files.
const (
	// ManifestName and LockName lie in the root.
	ManifestName = "canonrun.toml"
	LockName     = "canonrun.lock"
	// StoreDir is the folder under the root in which earlier releases stored runs. One that is left over is no source.
	StoreDir = ".canonrun"
	// DraftPrefix starts the name of a run that is not sealed yet.
	DraftPrefix = ".canonrun-draft-"
	// ArchiveComment is the comment of a zip file that holds a sealed run.
	ArchiveComment = "sealed by canonrun"
)

// IsDraft reports whether a file or folder of this name is still being written, or was abandoned.
func IsDraft(name string) bool { return strings.HasPrefix(name, DraftPrefix) }

// isOutput reports whether a folder with this name and these entries is one
// that canonrun wrote: an old store or a sealed run or scenario.
func isOutput(name string, entries []os.DirEntry) bool {
	marks := []string{"SHA256SUMS", "run.json", "traceability.json", "scenario.json", "scenario.md"}
	found := 0
	for _, entry := range entries {
		if slices.Contains(marks, entry.Name()) {
			found++
		}
	}
	isGo := func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), ".go") }
	return name == StoreDir || found == 3 && !slices.ContainsFunc(entries, isGo)
}

// IsOutputArchive reports whether a regular file is an archive that canonrun wrote.
func IsOutputArchive(name string) bool {
	if !strings.EqualFold(filepath.Ext(name), ".zip") {
		return false
	}
	r, err := zip.OpenReader(name)
	if err != nil {
		return false
	}
	defer r.Close()
	return r.Comment == ArchiveComment
}
