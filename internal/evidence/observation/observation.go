// Package observation holds what a run saw. The runner and the gate write these
// values, and the join reads nothing else.
package observation

import (
	"fmt"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory/shard"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// The files of a sealed run that all the others are derived from.
const (
	InventoryFile    = "inventory.json"
	EventsFile       = "events.jsonl"
	ObservationsFile = "raw/observations.json"
	ManifestFile     = "raw/" + manifest.FileName
	LockFile         = "raw/" + manifest.LockName
	CoverageFile     = "raw/coverage.out"
)

// RequirementsFile is where a run keeps its copy of a file of requirements.
func RequirementsFile(name string) string { return "raw/requirements/" + evidence.SafeName(name) }

// IsFile reports whether a file of a sealed run is one that the others are derived from.
func IsFile(name string) bool {
	return name == InventoryFile || name == EventsFile || strings.HasPrefix(name, "raw/")
}

// Schema names the format of Observations.
const Schema = "canonrun-observations/v1"

// Observations holds what a run saw, besides its inventory and events.
type Observations struct {
	Schema string `json:"schema"`
	Context
	// Signal names the signal that interrupted the run, if one did.
	Signal     string      `json:"signal,omitempty"`
	Listings   []Listing   `json:"listings"`
	Executions []Execution `json:"executions"`
	// Grounds is nil for a merge, whose parts have their own.
	Grounds *Grounds `json:"grounds,omitempty"`
	// Streams holds the files under the root that canonrun's own output went to.
	Streams []string  `json:"streams"`
	Scan    tree.Scan `json:"scan"`
	// Plan says, for a shard, which shard has each test. The inventory is that of all shards.
	Plan shard.Plan `json:"shard_plan,omitempty"`
	// Merge is set for a merged run, which has no listings or executions of its own.
	Merge *Merge `json:"merge,omitempty"`
	// Masked names the copies of sources in which a canary or secret was masked.
	Masked []string `json:"masked"`
	// Strays maps a package's folder to the processes that had left its process group.
	Strays  map[string][]string `json:"strays"`
	Rescans Rescans             `json:"rescans"`
}

// Rescans holds what differed from the scan at each later look.
type Rescans struct {
	AfterListing []tree.Change `json:"after_listing"`
	AfterRun     []tree.Change `json:"after_run"`
}

// Written returns the files that changed as --allow-writes lets them.
func (r Rescans) Written() (paths []string) {
	for _, c := range r.AfterRun {
		if c.Allowed {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// A Context says when, where and how a run was made.
type Context struct {
	RunID string `json:"run_id"`
	// Canonrun is the release that made the run.
	Canonrun string `json:"canonrun"`
	// Rules is the number of the rules of the release that made the run. A run that states none has 1.
	Rules int `json:"rules,omitempty"`
	// Edition is that of the release's reports.
	Edition    int       `json:"report_edition"`
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at"`
	Root       string    `json:"root"`
	tree.Checkout
	Toolchain Toolchain    `json:"toolchain"`
	Flags     flags.Values `json:"flags"`
	Shard     *Shard       `json:"shard,omitempty"`
	// Subjects holds what --subject named; in a merge, that of every part.
	Subjects []Subject `json:"subjects,omitempty"`
	// Environment holds only variables of a fixed list.
	Environment map[string]string `json:"environment"`
	Binaries    Binaries          `json:"binaries"`
	Services    []Service         `json:"services"`
	// UnsealedArtifacts names what tests left in t.ArtifactDir that could not be sealed, each with the cause.
	UnsealedArtifacts []string `json:"unsealed_artifacts,omitempty"`
	// Canaries is nil if there was none to search for.
	Canaries *Canaries `json:"canaries,omitempty"`
}

// A Shard says which part of which plan a run is.
type Shard struct {
	shard.Spec
	// Plan is the same for all shards that belong together.
	Plan string `json:"plan"`
	// Complete says that all of them together are a complete run.
	Complete bool `json:"complete_together"`
}

// PlanShard splits the packages. Shards belong together only if they agree in the plan and in the flags that decide what a test proves.
func PlanShard(spec shard.Spec, packages []shard.Package, f flags.Values, complete bool) (*Shard, shard.Plan) {
	settings := fmt.Sprintf("%d %s", spec.Count, f.Describe(flags.SameChecks, flags.SameCoverage))
	if f.BaseTests { // Each shard runs a part of them.
		settings += " base-tests"
	}
	plan, digest := shard.New(packages, spec.Count, settings)
	return &Shard{Spec: spec, Plan: digest, Complete: complete}, plan
}

// Toolchain names the Go that built the tests.
type Toolchain struct {
	Version  string `json:"version"`
	Platform string `json:"platform"`
	Cgo      bool   `json:"cgo"`
	// Switched maps each go.mod or go.work that chose another version to that version.
	Switched map[string]string `json:"switched"`
}

// Binaries counts the test binaries that were linked, and those kept from an earlier run.
type Binaries struct {
	Linked int `json:"linked"`
	Kept   int `json:"kept"`
}
