package flags

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"
)

// DefaultTimeout is go test's.
const DefaultTimeout = 10 * time.Minute

// LastRun is the RUN that stands for the root's store.
const LastRun = "last"

// Values holds the value of every flag, wherever it came from. A run records its JSON form.
type Values struct {
	Profile string   `json:"profile"`
	Roles   []string `json:"roles"`
	Base    string   `json:"base"`
	// BuildFlags holds go's flags that have no field of their own, as go spells them.
	BuildFlags   []string `json:"build_flags"`
	Packages     []string `json:"packages"`
	Run          string   `json:"run"`
	Skip         string   `json:"skip"`
	Tags         []string `json:"tags"`
	Race         bool     `json:"race"`
	Short        bool     `json:"short"`
	Timeout      string   `json:"timeout"`
	Shuffle      string   `json:"shuffle"`
	FailFast     bool     `json:"failfast"`
	Parallel     int      `json:"parallel"`
	Jobs         int      `json:"p"`
	Vet          string   `json:"vet"`
	Retries      int      `json:"retries"`
	Cover        bool     `json:"cover"`
	CoverMode    string   `json:"covermode"`
	CoverPkg     string   `json:"coverpkg"`
	CoverProfile string   `json:"coverprofile"`
	RequireClean bool     `json:"require_clean"`
	// Args goes to the binaries as it is.
	Args []string `json:"args"`

	// Strict says that no reason excuses a change since the base, and that the policy is the base's.
	Strict bool `json:"strict,omitempty"`
	// BaseTests says that the merge base's tests were to run against the code too.
	BaseTests bool `json:"base_tests,omitempty"`

	TestTimeout string `json:"test_timeout,omitempty"`
	// BootTimeout stands in for each service's own timeout.
	BootTimeout string `json:"boot_timeout,omitempty"`
	// Rerun names the run whose failures are selected.
	Rerun       string `json:"rerun,omitempty"`
	AllowWrites bool   `json:"allow_writes,omitempty"`

	// Watch makes a run partial, since its lock may be out of date.
	Watch bool `json:"watch,omitempty"`
	// Desk marks a run of `canonrun test` or --watch. It runs what it can, whatever admission finds, and is always partial.
	Desk bool `json:"desk,omitempty"`

	// Count is empty for once.
	Count            string `json:"count,omitempty"`
	CPU              string `json:"cpu,omitempty"`
	Bench            string `json:"bench,omitempty"`
	BenchTime        string `json:"benchtime,omitempty"`
	BenchMem         bool   `json:"benchmem,omitempty"`
	Fuzz             string `json:"fuzz,omitempty"`
	FuzzTime         string `json:"fuzztime,omitempty"`
	FuzzMinimizeTime string `json:"fuzzminimizetime,omitempty"`

	// Subjects are recorded with their hashes instead.
	Subjects []string `json:"-"`

	// The rest says where things go and what is shown, which bears on no verdict.
	Dir, Out, Shard, Timings, Reuse                    string `json:"-"`
	CollectOnly, Static, NoCache, Verbose, JSON, Quiet bool   `json:"-"`
}

// A UsageError is a mistake in the command line or in canonrun's own variables.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usagef makes a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// A Setting gives one flag a value.
type Setting struct {
	Name, Value string
	// Origin names the variable or file that it comes from. It is empty for the command line.
	Origin string
}

// ParseWord reads a flag as go spells it in one word, such as -race or --test.run=X.
func ParseWord(word, origin string) Setting {
	name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-"), "=")
	if !hasValue {
		value = "true"
	}
	return Setting{strings.TrimPrefix(name, "test."), value, origin}
}

// FromEnviron returns the settings that canonrun's variables give.
func FromEnviron(getenv func(string) string) (settings []Setting) {
	for _, f := range Table() {
		if f.Env != "" && getenv(f.Env) != "" {
			settings = append(settings, Setting{f.Name, getenv(f.Env), f.Env})
		}
	}
	return settings
}

// Find returns the flag of a name.
func Find(name string) (Flag, bool) { return new(Values).find(name) }

func (v *Values) find(name string) (Flag, bool) {
	for _, f := range v.table() {
		if f.Name == name {
			return f, true
		}
	}
	return Flag{}, false
}

// IsGos reports whether go test has the flag too, and so whether a profile's build_flags may hold it.
func (f Flag) IsGos() bool {
	return !slices.ContainsFunc(new(Values).ownFlags(), func(own Flag) bool { return own.Name == f.Name })
}

// Read applies settings in order, so that a later one wins. Each must name a flag of the table.
func Read(settings ...Setting) (v Values, err error) {
	for _, s := range settings {
		if f, _ := Find(s.Name); f.instead != "" {
			return v, Usagef("go test's -%s has no place in a run: %s", s.Name, f.instead)
		}
		if err := v.apply(s); err != nil {
			subject := Dashed(s.Name)
			if s.Origin != "" {
				subject += ", from " + s.Origin + ","
			}
			return v, Usagef("%s cannot be %q: %w", subject, s.Value, err)
		}
	}
	return v, nil
}

func (v *Values) apply(s Setting) (err error) {
	f, _ := v.find(s.Name)
	if f.parse != nil {
		if s.Value, err = f.parse(s.Value); err != nil {
			return err
		}
	}
	if f.field.set != nil {
		return f.field.set(s.Value)
	}
	v.BuildFlags = append(slices.Clip(v.BuildFlags), f.word(s.Value))
	return nil
}

// Settle is Read with the defaults, and with what one flag implies for another.
func Settle(settings ...Setting) (Values, error) {
	var defaults []Setting
	for _, f := range Table() {
		if f.byDefault != "" {
			defaults = append(defaults, Setting{Name: f.Name, Value: f.byDefault})
		}
	}

	v, err := Read(append(defaults, settings...)...)
	v.Jobs = cmp.Or(v.Jobs, runtime.GOMAXPROCS(0))
	impliesCover := v.CoverProfile != "" || v.CoverPkg != "" || v.CoverMode != ""
	v.Cover = v.Cover || impliesCover
	if v.Cover && v.Race {
		v.CoverMode = cmp.Or(v.CoverMode, "atomic")
	} else if v.Cover {
		v.CoverMode = cmp.Or(v.CoverMode, "set")
	}
	switch {
	case err != nil:
	case v.Cover && v.Race && v.CoverMode != "atomic":
		err = Usagef("with --race, --covermode must be atomic")
	case v.Static && !v.CollectOnly:
		err = Usagef("--static runs no test, so it needs --collect-only")
	case v.Strict && v.Base == "":
		err = Usagef("--strict holds a branch to its base, so it needs --base")
	case v.BaseTests && v.Base == "":
		err = Usagef("--base-tests runs the tests of a merge base, so it needs --base")
	case v.BaseTests && v.CollectOnly:
		err = Usagef("--base-tests cannot go with --collect-only, which runs no test")
	case v.Quiet && v.Verbose:
		err = Usagef("--quiet cannot go with -v: leave one of them out")
	case v.Timings != "" && v.Shard == "":
		err = Usagef("--timings balances shards, so it needs --shard")
	}
	return v, err
}

// Dashed spells a flag's name as the help does.
func Dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

func (f Flag) word(value string) string {
	name := "-" + f.Name
	if f.To == Binary {
		name = "-test." + f.Name
	}
	if f.Arg == "" && value == "true" {
		return name
	}
	return name + "=" + value
}

// words spells the flags that have an effect, of those that are wanted.
func (v Values) words(wanted func(Flag) bool) (words []string) {
	for _, f := range v.table() {
		switch {
		case !wanted(f):
		case f.field.get == nil:
			for _, word := range v.BuildFlags {
				if ParseWord(word, "").Name == f.Name {
					words = append(words, word)
				}
			}
		case f.field.get() != "":
			words = append(words, f.word(f.field.get()))
		}
	}
	return words
}

// For returns the flags that go to a destination, as it spells them.
func (v Values) For(to Destination) []string { return v.words(func(f Flag) bool { return f.To == to }) }

// Get returns a flag's value, or "" if it has no effect. Of a repeated one it returns the last.
func (v Values) Get(name string) string {
	words := v.words(func(f Flag) bool { return f.Name == name })
	if len(words) == 0 {
		return ""
	}
	value := ParseWord(words[len(words)-1], "").Value
	if f, _ := v.find(name); f.Arg == "" && value == "false" {
		return ""
	}
	return value
}

// TimeLimit is the timeout as a duration; zero means none.
func (v Values) TimeLimit() time.Duration {
	limit, _ := time.ParseDuration(v.Timeout) // Read has checked it.
	return limit
}

// TestTimeLimit is --test-timeout as a duration; zero means none.
func (v Values) TestTimeLimit() time.Duration {
	limit, _ := time.ParseDuration(v.TestTimeout) // Read has checked it.
	return limit
}
