package gotool

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// An overlay is the content of the file that go's -overlay names.
type overlay struct {
	// Replace maps the path that go is to see to the file that has its content.
	Replace map[string]string
}

// Name is the one in the package clause of the package's own files.
func (p *Package) Name() string {
	for _, variant := range p.Variants {
		if variant.PkgPath == p.ImportPath {
			return variant.Name
		}
	}
	return ""
}

// sourcesSum digests the names and sources of files that an overlay adds.
func sourcesSum(files map[string]string) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		words = append(words, name, files[name])
	}
	return textSum(words...)
}

// addedFiles returns the source of the packages' added files, by the path at which go is to see each.
func (u *Unit) addedFiles(pkgs []*Package) (map[string]string, error) {
	users, err := u.usersOverlay()
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, p := range pkgs {
		placed, err := p.placeAdded(u.abs(p.Dir), users)
		if err != nil {
			return nil, err
		}
		maps.Copy(files, placed)
	}
	return files, nil
}

// overlayFlags returns the flag by which go sees the files, if there are any. It must follow the user's own
// -overlay, whose entries it takes over, since go heeds only the last.
func (b *Builder) overlayFlags(u *Unit, files map[string]string) ([]string, error) {
	if len(files) == 0 {
		return nil, nil
	}
	users, err := u.usersOverlay()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(b.Cache.Work, "overlay")
	if err != nil {
		return nil, err
	}

	all := overlay{Replace: map[string]string{}}
	maps.Copy(all.Replace, users.Replace)
	for path, source := range files {
		file := filepath.Join(dir, textSum(path)+".go")
		if err := os.WriteFile(file, []byte(source), 0o666); err != nil {
			return nil, err
		}
		all.Replace[path] = file
	}

	data, err := json.Marshal(all)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "overlay.json")
	return []string{"-overlay=" + file}, os.WriteFile(file, data, 0o666)
}

// usersOverlay is empty if the flags name none.
func (u *Unit) usersOverlay() (overlay, error) {
	var users overlay
	name := u.Flags.Get("overlay")
	if name == "" {
		return users, nil
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(u.dir(), name)
	}

	data, err := os.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(data, &users)
	}
	if err != nil {
		return users, fmt.Errorf("reading the file of -overlay: %w", err)
	}
	return users, nil
}
