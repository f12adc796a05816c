package discover

import (
	"sync"
	"sync/atomic"

	"github.com/canonrun/canonrun/internal/inventory/gherkin"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// featureFiles holds the files that declare tests and are not Go. They may lie anywhere in the tree, so all packages share it.
type featureFiles struct {
	// used says that some package imports a framework that reads them. Otherwise nobody looks for them.
	used atomic.Bool
	// all returns the source that holds each file.
	all func() map[string]tree.Source
}

// newFeatureFiles passes over a source that is nil.
func newFeatureFiles(m *manifest.Manifest, sources ...tree.Source) *featureFiles {
	return &featureFiles{all: sync.OnceValue(func() map[string]tree.Source {
		found := map[string]tree.Source{}
		for _, source := range sources {
			if source == nil {
				continue
			}
			for _, name := range source.Paths() {
				if gherkin.IsFile(name) && !m.Exclude.Match(name) {
					found[name] = source
				}
			}
		}
		return found
	})}
}
