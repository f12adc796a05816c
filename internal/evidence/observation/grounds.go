package observation

// Grounds holds what a run's results depend on, so that a later run can tell whether they still stand. No verdict rests on it.
type Grounds struct {
	// Unfit says why nothing can be carried from the run.
	Unfit string `json:"unfit,omitempty"`
	// Build identifies the build of canonrun that made the run.
	Build string `json:"build,omitempty"`
	// Settings gives a digest, made with Salt, of each flag and variable that bears on every package.
	Settings map[string]string `json:"settings,omitempty"`
	Salt     string            `json:"salt,omitempty"`
	Packages []Ground          `json:"packages,omitempty"`

	// The short digests below serve only to name what changed. Parts has one of each thing that a key covers.
	Parts map[string]string `json:"parts,omitempty"`
	// OtherFiles has one of each file of the checkout that a test might read unseen, and that the inventory does not hold.
	OtherFiles map[string]string `json:"other_files,omitempty"`
	// Variables has one of each variable, made with Salt, if some package can list the environment.
	Variables map[string]string `json:"variables,omitempty"`
}

// A Ground is what the results of one package depend on. For a package without tests, the result is that it builds.
type Ground struct {
	Dir string `json:"dir"`
	// Key digests what its binary is made of, and Selection which of its tests all shards together owe.
	Key       string `json:"key"`
	Selection string `json:"selection"`
	// Tests counts those, and Skips the tests, subtests and cases that skipped.
	Tests int `json:"tests"`
	Skips int `json:"skips,omitempty"`
	// Inputs is what it read in the run that executed it.
	Inputs *Inputs `json:"inputs,omitempty"`
	// Files digests the files that it might have read unseen.
	Files string `json:"files,omitempty"`
	// Unfit says why it was no clean pass, and cannot be carried.
	Unfit string `json:"unfit,omitempty"`
	// RanBecause says why --reuse did not carry it into this run.
	RanBecause string `json:"ran_because,omitempty"`
	// Cause is the same reason, in a form by which packages can be grouped.
	Cause Cause `json:"cause,omitzero"`
}

// A Cause says which rule of reuse made a package run, and over which file or variable, if over one.
type Cause struct {
	Rule     ReuseRule `json:"rule"`
	File     string    `json:"file,omitempty"`
	Variable string    `json:"variable,omitempty"`
}

// A ReuseRule is one of the conditions under which results are carried.
type ReuseRule string

// NoResult says that there was nothing to hold the rules to. The others are the five rules, in order.
// The manifest's ignore_paths exempts a file from SameFiles, and its ignore_env a variable from SameEnvironment.
const (
	NoResult        ReuseRule = "no-result"
	SameBinary      ReuseRule = "same-binary"
	SameReads       ReuseRule = "same-reads"
	CleanPass       ReuseRule = "clean-pass"
	SameFiles       ReuseRule = "same-files"
	SameEnvironment ReuseRule = "same-environment"
)

// Inputs is what one package read. It holds no variable's value.
type Inputs struct {
	// Unknown says why not all that it read is known, and UnknownFile over which file. Such a record never holds.
	Unknown     string `json:"unknown,omitempty"`
	UnknownFile string `json:"unknown_file,omitempty"`
	// Opened and Statted give the state of each path, which is relative to the root or else absolute.
	// In it, ${NAME} stands for the value of a variable.
	Opened  map[string]string `json:"opened,omitempty"`
	Statted map[string]string `json:"statted,omitempty"`
	// Rewritten holds the opened paths outside the root that were written during the run. The next run looks at them before it starts.
	Rewritten []string `json:"rewritten,omitempty"`
	// Variables gives a salted digest of each variable that was read by name, or "" if it was unset.
	Variables map[string]string `json:"variables,omitempty"`
	// Lister is a package in its binary that can list the environment. Environment is then a salted digest of that.
	Lister      string `json:"lister,omitempty"`
	Environment string `json:"environment,omitempty"`
	Salt        string `json:"salt,omitempty"`
}
