package secrets

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/canonrun/canonrun/internal/manifest"
)

// InManifest returns the variables and the words of commands that a manifest spells out, in any profile or service.
func InManifest(m *manifest.Manifest) (environ, words []string) {
	if m == nil {
		return nil, nil
	}
	for _, p := range m.Profiles {
		environ = append(environ, p.Environ()...)
		words = append(words, p.BuildFlags...)
	}
	for _, s := range m.Services {
		for name, value := range s.Export {
			environ = append(environ, name+"="+value)
		}
		words = slices.Concat(words, s.Start, s.Stop, s.Logs, s.Survivors, s.HealthCommand, []string{s.HealthURL})
	}
	return environ, words
}

// maskManifest masks a secret wherever that leaves alone all that a verdict is drawn from.
func (m *Masker) maskManifest(text []byte) []byte {
	matches := m.scanner.Find(text)
	if len(matches) == 0 {
		return text
	}
	want := meaning(text)
	for _, found := range matches {
		tried := bytes.Clone(text)
		found.Mask(tried)
		if meaning(tried) == want {
			text = tried
		}
	}
	return text
}

// meaning digests a manifest without its variables and commands. It is empty for one that does not parse.
func meaning(text []byte) string {
	m, _ := manifest.Parse(text, nil)
	if m == nil {
		return ""
	}
	for i := range m.Profiles {
		m.Profiles[i].Env = nil
		m.Profiles[i].BuildFlags = nil
	}
	for i, s := range m.Services {
		m.Services[i] = manifest.Service{Name: s.Name, External: s.External}
	}
	return m.Digest()
}

// jsonString matches a string of valid JSON, with the colon that makes it a key.
var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?`)

// JSON masks the secrets in the strings of a valid document. Keys stay, and so does a string that is one of the names.
func (m *Masker) JSON(document []byte, names ...string) []byte {
	return jsonString.ReplaceAllFunc(document, func(quoted []byte) []byte {
		var text string
		isKey := json.Unmarshal(quoted, &text) != nil
		masked := m.Text(text)
		if isKey || masked == text || slices.Contains(names, text) {
			return quoted
		}
		return []byte(`"` + inJSON(masked, false) + `"`)
	})
}
