package observation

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
	Reads []Reads `json:"reads,omitempty"`
	// Unfit says why it cannot be carried.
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

// Reads is what one package read. It holds no variable's value, and holds in any checkout of the same content.
type Reads struct {
	// Unseen says why not all that it read is known. Such a record never holds.
	Unseen string `json:"unseen,omitempty"`
	// Opened and Statted give the state of each path, which is relative to the root or else absolute.
	// In it, ${NAME} stands for the value of a variable.
	Opened  map[string]string `json:"opened,omitempty"`
	Statted map[string]string `json:"statted,omitempty"`
	// Variables gives a salted digest of each variable, or "" if it was unset.
	Variables map[string]string `json:"variables,omitempty"`
	// AnyVariable names the code that may read any variable. Variables then holds all that were set.
	AnyVariable string `json:"any_variable,omitempty"`
	// ButJobs says that only a downloaded module does so, and that the variables which tell CI jobs apart are left out.
	ButJobs bool   `json:"but_jobs,omitempty"`
	Salt    string `json:"salt,omitempty"`
}
