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
		keyword := s.Name == "pgo" && (s.Value == "auto" || s.Value == "off")
		if f, _ := Find(s.Name); f.path == input && !keyword {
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
	return slices.ContainsFunc(v.Profiles(), func(s Setting) bool { return s.Name != "trace" })
}
