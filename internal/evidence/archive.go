package evidence

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/canonrun/canonrun/internal/tree"
)

// What an archive may hold. archive/zip reads no more of an entry than its stated size.
const (
	maxEntries  = 500_000
	maxUnpacked = 8 << 30
	maxDepth    = 100
)

// IsArchive reports whether a path stands for one archive. A folder with such a name stays a folder.
func IsArchive(name string) bool {
	info, err := os.Stat(name)
	return strings.EqualFold(filepath.Ext(name), ".zip") && (err != nil || !info.IsDir())
}

// pack puts the draft's files in place as one archive.
func (d *Draft) pack() error {
	staged := d.Dir + packedSuffix
	file, err := os.Create(staged)
	if err != nil {
		return unwritable(err)
	}
	defer os.Remove(staged)
	w := zip.NewWriter(file)
	if err := errors.Join(w.SetComment(tree.ArchiveComment), w.AddFS(os.DirFS(d.Dir)), w.Close(), file.Sync(), file.Close()); err != nil {
		return unwritable(err)
	}
	if err := checkUnused(d.Target); err != nil {
		return err
	}
	return robustio.Rename(staged, d.Target)
}

// openArchive returns the run in an archive: its top, or the one folder that holds everything.
func openArchive(name string) (files fs.FS, closer func() error, err error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, nil, errors.New("it is not a regular file")
	}
	r, err := zip.OpenReader(name)
	if r == nil {
		return nil, nil, fmt.Errorf("it is cut short, or is no zip archive; get a new copy: %w", err)
	}
	top, err := checkEntries(r.File)
	if err == nil {
		files, err = fs.Sub(r, top)
	}
	if err != nil {
		return nil, nil, errors.Join(err, r.Close())
	}
	return files, r.Close, nil
}

// checkEntries refuses what no folder of evidence could hold, and returns the folder of the run.
func checkEntries(entries []*zip.File) (top string, err error) {
	if len(entries) > maxEntries {
		return "", fmt.Errorf("it has more than the limit of %d entries", maxEntries)
	}
	isDir := map[string]bool{}
	room := uint64(maxUnpacked)
	for _, e := range entries {
		name, dir := strings.CutSuffix(strings.TrimPrefix(strings.ReplaceAll(e.Name, `\`, "/"), "./"), "/")
		_, seen := isDir[name]
		hasDrive := strings.Index(name, ":") == 1
		encrypted := e.Flags&1 != 0
		switch {
		case e.Name == "./":
			continue
		case !fs.ValidPath(name) || name == "." || hasDrive:
			return "", fmt.Errorf("the entry %.200q is no plain path, and may lead outside the archive", e.Name)
		case strings.Count(name, "/") > maxDepth:
			return "", fmt.Errorf("the entry %.200q is nested deeper than the limit of %d", e.Name, maxDepth)
		case e.Mode().Type() != 0 && !dir:
			return "", fmt.Errorf("the entry %.200q is a link or another special file", e.Name)
		case seen:
			return "", fmt.Errorf("the entry %.200q is repeated", e.Name)
		case encrypted:
			return "", errors.New("it is encrypted: unpack it, and name the folder")
		case e.UncompressedSize64 > room:
			return "", fmt.Errorf("it unpacks to more than the limit of %d GiB", maxUnpacked>>30)
		}
		isDir[name] = dir
		room -= e.UncompressedSize64
	}
	return runFolder(isDir)
}

// runFolder returns the folder of the outermost checksum file. Every other file must lie under it, unless IsLitter excuses it.
func runFolder(isDir map[string]bool) (string, error) {
	var files []string
	sums := ""
	for name, dir := range isDir {
		for above := path.Dir(name); above != "."; above = path.Dir(above) {
			if dir, listed := isDir[above]; listed && !dir {
				return "", fmt.Errorf("the entry %.200q is repeated, as a file and as a folder", above)
			}
		}
		if !dir && !IsLitter(name) {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	for _, name := range files {
		if path.Base(name) == SumsFile && (sums == "" || len(name) < len(sums)) {
			sums = name
		}
	}
	if sums == "" {
		return "", errors.New("it holds no sealed run: there is no " + SumsFile)
	}
	for _, name := range files {
		if !strings.HasPrefix(name, strings.TrimSuffix(sums, SumsFile)) {
			return "", fmt.Errorf("the entry %.200q lies outside the run in %.200q: zip one run and nothing else", name, path.Dir(sums))
		}
	}
	return path.Dir(sums), nil
}
