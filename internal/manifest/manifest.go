// Package manifest holds what a project asks of its tests. It works on bytes, and opens no file.
//
//   - A [Manifest] is canonrun.toml, which people write. [Parse] reads it.
//   - A [Policy] applies a manifest's severities and waivers to findings.
//   - A [Lock] is canonrun.lock, which canonrun writes. [ParseLock] reads it.
package manifest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/tree"
)

// The files' names, and the names that exist without being declared.
const (
	FileName       = tree.ManifestName
	LockName       = tree.LockName
	DefaultRole    = "default"
	DefaultProfile = "default"
)

// MaxSize bounds a manifest.
const MaxSize = 4 << 20

// A Manifest is the meaning of canonrun.toml, in normal form. The zero value
// is that of a project without one.
//
// Its JSON form is what the lock's digest covers. Every field must be left out
// when it is empty, so that a new key does not change the digest of old manifests.
type Manifest struct {
	Exclude Globs `json:"exclude,omitempty"`
	// SupportFiles is nil if any test file may hold no test.
	SupportFiles *Globs    `json:"support_files,omitempty"`
	Requirements Globs     `json:"requirements,omitempty"`
	Rules        Rules     `json:"rules,omitempty"`
	Roles        []Role    `json:"roles,omitempty"`
	Profiles     []Profile `json:"profiles,omitempty"`
	Services     []Service `json:"services,omitempty"`
	Waivers      []Waiver  `json:"waivers,omitempty"`

	// Citations holds regular expressions, each with one or two groups.
	Citations      []string        `json:"citations,omitempty"`
	Specifications []Specification `json:"specifications,omitempty"`

	Reuse    Reuse    `json:"reuse,omitzero"`
	Coverage Coverage `json:"coverage,omitzero"`
}

// OutOfScope reports whether exclude takes a file, or a folder with all below
// it, out of the scan. The manifest, the lock and go's module files always stay in.
func (m *Manifest) OutOfScope(name string, isDir bool) bool {
	if isDir {
		return m.Exclude.Covers(name)
	}
	switch path.Base(name) {
	case FileName, LockName, "go.mod", "go.sum", "go.work":
		return false
	}
	return m.Exclude.Match(name)
}

// Digest changes with the manifest's meaning, and not with its comments, its
// layout, or the order of anything but roles, specifications, commands and the services that a profile starts.
func (m *Manifest) Digest() string {
	normal := *m
	normal.Profiles = sortedByJSON(m.Profiles)
	normal.Waivers = sortedByJSON(m.Waivers)
	normal.Services = sortedByJSON(m.Services)
	sum := sha256.Sum256([]byte(asJSON(normal)))
	return fmt.Sprintf("%x", sum[:16])
}

func asJSON[T Manifest | Profile | Service | Waiver](value T) string {
	data, _ := json.Marshal(value) // These types hold nothing that cannot be encoded.
	return string(data)
}

func sortedByJSON[T Profile | Service | Waiver](values []T) []T {
	return slices.SortedFunc(slices.Values(values), func(a, b T) int { return strings.Compare(asJSON(a), asJSON(b)) })
}
