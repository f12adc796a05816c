package flags

import (
	"cmp"
	"path/filepath"
	"slices"
)

// A pathKind says from which folder a flag's relative path is read.
type pathKind int

const (
	// input is read from the folder in which the flag was given.
	input pathKind = iota + 1
	// output is a profile or a trace, which a binary writes under -outputdir.
	output
)

// From makes the paths of the settings absolute, since canonrun starts go in other folders than dir.
func From(dir string, settings ...Setting) []Setting {
	settings = slices.Clone(settings)
	for i, s := range settings {
		if f, _ := Find(s.Name); f.path == input && !slices.Contains(f.keywords, s.Value) {
			settings[i].Value = under(dir, s.Value)
		}
	}
	return settings
}

func under(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// OutputDir is where go test, started in dir, would put profiles and artifacts.
func (v Values) OutputDir(dir string) string { return cmp.Or(v.Get("outputdir"), dir) }

// PlaceOutputs points the profiles and the trace at the files that go test, started in dir, would write.
func (v *Values) PlaceOutputs(dir string) {
	v.CoverProfile = under(v.Get("outputdir"), v.CoverProfile)
	for i, word := range v.BuildFlags {
		s := ParseWord(word, "")
		if f, _ := Find(s.Name); f.path == output {
			v.BuildFlags[i] = f.word(under(v.OutputDir(dir), s.Value))
		}
	}
}

// Profiles returns the profiles and the trace that the binary is to write. Coverage is not among them.
func (v Values) Profiles() (files []Setting) {
	for _, f := range Table() {
		if f.path == output && v.Get(f.Name) != "" {
			files = append(files, Setting{Name: f.Name, Value: v.Get(f.Name)})
		}
	}
	return files
}

// WantsBinary reports whether go test would leave the binary, with its symbols, for pprof.
func (v Values) WantsBinary() bool {
	return v.has(func(f Flag) bool { return f.path == output && f.relinks })
}

// KeyFiles returns the flags that name a file whose content goes into the binaries.
func (v Values) KeyFiles() (files []Setting) {
	for _, f := range Table() {
		if f.Keys && f.path == input && filepath.IsAbs(v.Get(f.Name)) {
			files = append(files, Setting{Name: f.Name, Value: v.Get(f.Name)})
		}
	}
	return files
}

// StartInDir reports whether go must be started in the user's own folder to understand the settings.
func StartInDir(settings []Setting) bool {
	return slices.ContainsFunc(settings, func(s Setting) bool {
		f, _ := Find(s.Name)
		return f.startsInDir != nil && f.startsInDir(s.Value)
	})
}

// HasRelativePatterns reports whether the flags may mean other packages in another working directory.
func (v Values) HasRelativePatterns() bool {
	return slices.ContainsFunc(v.words(func(f Flag) bool { return f.relativePatterns != nil }), func(word string) bool {
		s := ParseWord(word, "")
		f, _ := Find(s.Name)
		return f.relativePatterns(s.Value)
	})
}
