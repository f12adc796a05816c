package lock

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/manifest"
)

// A Step is the one thing to do after a refusal.
type Step struct {
	// Advice leads up to the command, and Args follows "canonrun" in it.
	Advice, Args string
}

func isDrift(f finding.Finding) bool {
	_, listed := drift.Rules.Lookup(f.Code)
	return listed
}

// NextStep says how to get past the findings of admission, of which one at least stops the gate.
// It names init or lock only where nothing has to be fixed by hand first.
func NextStep(root string, findings []finding.Finding) Step {
	stops := slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return !f.Stops() })
	if _, err := os.Lstat(filepath.Join(root, manifest.FileName)); err != nil {
		if i := slices.IndexFunc(stops, isDrift); i >= 0 { // With no manifest it is drift from --base.
			return Step{"If the changes are meant, commit each trailer with its reason. For help", "explain " + string(stops[i].Code)}
		}
		if _, stops = splitWaivable(stops); len(stops) == 0 {
			return Step{"Fix the errors, or start from the tree as it is", "init"}
		}
	}

	args := "lock"
	for _, f := range stops {
		if f.Command == "" {
			return Step{"Fix what is marked [" + string(f.Code) + "] first. For help", "explain " + string(f.Code)}
		}
		if len(f.Command) > len(args) { // The longer command does what the shorter one does too.
			args = f.Command
		}
	}
	return Step{"If the changes are meant, record them", args}
}
