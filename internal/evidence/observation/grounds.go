package observation

import "github.com/canonrun/canonrun/internal/reuse/inputs"

// Grounds holds what a run's results depend on, so that a later run can tell whether they still stand. No verdict rests on it.
type Grounds struct {
	// Unfit says why nothing can be carried from the run.
	Unfit string `json:"unfit,omitempty"`
	// Settings gives a digest of each flag and variable that bears on every package.
	Settings map[string]string `json:"settings,omitempty"`
	// Parts gives a short digest of each thing that a key covers. It serves only to name what changed.
	Parts    map[string]string `json:"parts,omitempty"`
	Packages []Ground          `json:"packages,omitempty"`
}

// A Ground is what the results of one package depend on. For a package without tests, the result is that it builds.
type Ground struct {
	Dir string `json:"dir"`
	// Key digests what its binary is made of, and Selection which of its tests all shards together owe.
	Key       string `json:"key"`
	Selection string `json:"selection"`
	// Tests counts those that this run owes.
	Tests int `json:"tests"`
	// Reads holds a set for each run that executed some of them.
	Reads []inputs.Set `json:"reads,omitempty"`
	// Unfit says why it cannot be carried.
	Unfit string `json:"unfit,omitempty"`
	// RanBecause says why --reuse did not carry it into this run.
	RanBecause string `json:"ran_because,omitempty"`
}
