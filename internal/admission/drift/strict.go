package drift

import (
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/manifest"
)

// WithoutBypass is for --strict. It replaces a remedy that offers to record a reason.
func WithoutBypass(f finding.Finding) finding.Finding {
	switch {
	case f.Code == PolicyLoosened.Code:
		return f.Fix("Undo that change of " + manifest.FileName + ", and fix what it would let through.")
	case f.Code == TestWeakened.Code, f.Code == TestRemoved.Code:
		return f.Fix("Restore the test as it was. If it then fails, fix the code.")
	case strings.Contains(f.Remedy, "--reason"), strings.Contains(f.Remedy, trailerKey):
		return f.Fix("Undo that.")
	}
	return f
}
