package load

import (
	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/gotool/bincache"
)

// Store returns the place of the project's runs that have no --out. --no-cache does not bear on it.
func (p *Project) Store() evidence.Store { return evidence.NewStore(bincache.Dir(p.Environ), p.Root) }

// Notes are those in the user's cache, or none under --no-cache.
func (p *Project) Notes() bincache.Notes {
	if p.Flags.NoCache {
		return bincache.Notes{}
	}
	return bincache.NotesIn(bincache.Dir(p.Environ))
}
