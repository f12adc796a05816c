package evidence

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/canonrun/canonrun/internal/tree"
)

// packedSuffix follows a draft's name in that of its archive, while that is being written.
const packedSuffix = ".packed"

// ownDraft matches only the names that canonrun gives, so that no file of the user's is removed.
// After the prefix comes a rand.Text, and then perhaps a suffix.
var ownDraft = regexp.MustCompile(`^\` + tree.DraftPrefix + `[A-Z2-7]{26,}(\.packed|\.[0-9a-f]{8}\.lock)?$`)

// lockSuffix follows a draft's name in that of its lock file. It differs between machines, which may share a folder but not its locks.
func lockSuffix() string {
	host, _ := os.Hostname() // An empty name is a name too.
	return fmt.Sprintf(".%.4x.lock", sha256.Sum256([]byte(host)))
}

// removeAbandoned removes the drafts that killed runs left in a folder: those whose lock is free,
// and old ones that have no lock file from this machine.
func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir) // What cannot be read does no harm where it is.
	suffix := lockSuffix()
	for _, entry := range entries {
		if !ownDraft.MatchString(entry.Name()) {
			continue
		}
		name := filepath.Join(dir, strings.TrimSuffix(entry.Name(), suffix))
		d := Draft{Dir: name, lock: flock.New(name+suffix, flock.SetFlag(os.O_RDWR))} // The flag keeps it from being created.
		free, err := d.lock.TryLock()
		noLock := err != nil
		if free || noLock && isOld(entry) {
			d.Discard()
		}
	}
}

// isOld reports whether a draft has outlived any work on it: two days for that of a run, and a minute for
// ReplaceFile's, which is the only regular file with no suffix.
func isOld(draft os.DirEntry) bool {
	limit := 48 * time.Hour
	if draft.Type().IsRegular() && filepath.Ext(draft.Name()) == draft.Name() {
		limit = time.Minute
	}
	info, err := draft.Info()
	return err == nil && time.Since(info.ModTime()) > limit
}
