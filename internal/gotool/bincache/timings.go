package bincache

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
	"github.com/zeebo/xxh3"

	"github.com/canonrun/canonrun/internal/tree"
)

// Timings maps a package's folder to the seconds that its last run took. They
// only order the work, so losing them is no error.
type Timings map[string]float64

// Expected is infinite for a package that was never timed: it may be the slowest of all.
func (t Timings) Expected(dir string) float64 {
	if seconds, ok := t[dir]; ok {
		return seconds
	}
	return math.Inf(1)
}

func (c *Cache) timingsFile(root string) string {
	return filepath.Join(c.dir, timingsDir, fmt.Sprintf("%016x.json", xxh3.HashString(root)))
}

// Timings returns what was last kept for the root.
func (c *Cache) Timings(root string) Timings {
	var timings Timings
	if c.dir != "" {
		data, _ := tree.ReadRegular(c.timingsFile(root), 16<<20)
		_ = json.Unmarshal(data, &timings)
	}
	if timings == nil {
		timings = Timings{}
	}
	return timings
}

// KeepTimings replaces the root's timings.
func (c *Cache) KeepTimings(root string, timings Timings) {
	staged := filepath.Join(c.Work, "timings.json")
	if data, err := json.Marshal(timings); err == nil && c.dir != "" && os.WriteFile(staged, data, 0o666) == nil {
		_ = robustio.Rename(staged, c.timingsFile(root))
	}
}
