// Package flags holds the one table of the gate's flags, go test's among them.
// The command line, GOFLAGS, a profile and canonrun's variables are all read through it.
//
// To add a flag, add a row in table.go. Flag describes the columns.
package flags

import "slices"

// A Destination says who is given a flag.
type Destination int

// The destinations.
const (
	// Canonrun acts on the flag itself.
	Canonrun Destination = iota
	// Go is every go command that loads or builds the packages.
	Go
	// GoTest is only the go test that links the binaries.
	GoTest
	// Binary is each test binary, which gets the flag as -test.NAME.
	Binary
)

// A Bypass says why a flag may not go straight to the binaries, as -test.NAME after -args. The zero value allows it.
type Bypass int

// The reasons.
const (
	// Hides says that the evidence would not show the flag.
	Hides Bypass = iota + 1
	// Alters says that it changes which tests run, or how often.
	Alters
)

// AfterArgs says why the binaries may not be handed -test.NAME.
func AfterArgs(name string) Bypass {
	// Only go test itself gives these, so they have no row.
	if slices.Contains([]string{"fuzzworker", "paniconexit0", "gocoverdir"}, name) {
		return Alters
	}
	f, _ := Find(name)
	return f.afterArgs
}

// An Agreement says which runs must have the same value of a flag to be merged. The zero value asks for none.
type Agreement int

// The agreements.
const (
	// SameOutcomes is for a flag that decides which outcomes a run owes. Runs that differ in it are judged apart.
	SameOutcomes Agreement = iota + 1
	// SameChecks is for a flag that decides what a pass proves. The shards of one plan agree in it.
	SameChecks
	// SameCoverage is for a flag that decides what coverage counts. The shards of one plan agree in it too.
	SameCoverage
)

// A Flag is one row of the table. Most rows need only the first group of columns.
type Flag struct {
	// Arg names the flag's value in the help. A switch has none.
	Name, Arg, Usage string
	// To says who is given the flag.
	To Destination
	// Keys says that another value gives another binary.
	Keys bool
	// parse checks a value and returns its normal form. Without it any text will do.
	parse func(string) (string, error)
	// harmless reports whether a value may come from GOFLAGS, where no command line shows it.
	harmless func(value string) bool

	// Where the value comes from, and where it is kept.

	// field is the value's place in Values. Without one it is kept as go spells it, in BuildFlags.
	field field
	// Env names the variable that gives the flag's default.
	Env string
	// ProfileKey says that a profile sets the flag by a key of the same name, and not in build_flags.
	ProfileKey bool
	// byDefault is the value if nothing gives one.
	byDefault string
	// ignoredInGOFLAGS says that there the flag is meant for go's own output.
	ignoredInGOFLAGS bool

	// When the flag is refused.

	// instead refuses it always, and says what to use.
	instead string
	// notWithWatch says why it cannot go with --watch.
	notWithWatch string
	// afterArgs says why it may not follow --.
	afterArgs Bypass

	// What it does to the tests.

	// selects says that it leaves tests out.
	selects bool
	// weakens reports whether a run's value asks less of each test than its profile's value does.
	weakens func(run, profile string) bool
	// measures says that it runs benchmarks or fuzzing.
	measures bool
	// skewsTimings says that a package's duration under it is no guide to the next run's. measures implies that.
	skewsTimings bool
	// repeated says that the command to rerun a test needs it. That is implied if it goes to Go and has no field.
	repeated  bool
	agreement Agreement

	// What it does to the build.

	// SetsTag says that go then builds with a tag of the flag's name.
	SetsTag bool
	// FindsModules says that go may need it to load any package at all.
	FindsModules bool
	// echoes says that it makes go print something that the user wants to see.
	echoes bool
	// relinks says that no kept binary may serve: no key covers what the flag reads or asks for.
	relinks bool

	// What it does to reuse. By default, a result holds for one value of each flag that Keys or that goes to Binary.

	// afresh says that no earlier result may serve, although a kept binary may.
	afresh bool
	// keysResults says that another value can give another result, although that default does not cover the flag.
	keysResults bool
	// onlyOnFailure says that it changes nothing in a package that passes.
	onlyOnFailure bool

	// What its value names.

	// path says that it is a file or folder, and from where. keywords holds the values that are not.
	path     pathKind
	keywords []string
	// relativePatterns reports whether it may hold package patterns that are read from the working directory.
	relativePatterns func(value string) bool
	// startsInDir reports whether go must be started in the user's own folder to understand it.
	startsInDir func(value string) bool
}
