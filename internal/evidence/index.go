package evidence

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/canonrun/canonrun/internal/tree"
)

// indexSuffix ends the name of the file beside a stored run that sums it up. That file's first line is the checksum of the rest.
const indexSuffix = ".index"

// WriteIndex keeps a summary beside a stored run, until the run is pruned. It must be one that can be made anew from the run.
func (s Store) WriteIndex(run string, index []byte) {
	_ = os.WriteFile(run+indexSuffix, fmt.Appendf(nil, "%x\n%s", sha256.Sum256(index), index), 0o666) // Its reader does without.
}

// ReadIndex returns what WriteIndex kept, or nil if that is absent or damaged.
func (s Store) ReadIndex(run string) []byte {
	data, _ := tree.ReadRegular(run+indexSuffix, maxSums)
	sum, index, _ := bytes.Cut(data, []byte("\n"))
	if string(sum) != fmt.Sprintf("%x", sha256.Sum256(index)) {
		return nil
	}
	return index
}

func (s Store) removeStaleIndexes() {
	for _, dir := range s.Folders() {
		present := map[string]bool{}
		for _, entry := range readOwnFolder(dir) { // In order of names, so a run comes before its index.
			present[entry.Name()] = true
			run, isIndex := strings.CutSuffix(entry.Name(), indexSuffix)
			if isIndex && !present[run] && runName.MatchString(run) {
				_ = os.Remove(filepath.Join(dir, entry.Name())) // The next run tries again.
			}
		}
	}
}
