package flags

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// This file answers other packages' questions from the table's columns, so that those packages need no list of flags.

// has reports whether one of the wanted flags has an effect.
func (v Values) has(wanted func(Flag) bool) bool {
	_, found := v.first(wanted)
	return found
}

func (v Values) first(wanted func(Flag) bool) (Flag, bool) {
	for _, f := range Table() {
		if wanted(f) && v.Get(f.Name) != "" {
			return f, true
		}
	}
	return Flag{}, false
}

// Selects reports whether some flag leaves tests out. Package patterns and the arguments after -- do not count.
func (v Values) Selects() bool { return v.has(func(f Flag) bool { return f.selects }) }

// Weakens reports whether the flags ask less of each test than those of a profile do.
func (v Values) Weakens(profile Values) bool {
	return slices.ContainsFunc(Table(), func(f Flag) bool { return f.weakens != nil && f.weakens(v.Get(f.Name), profile.Get(f.Name)) })
}

// Measures reports whether the run has benchmarks or fuzzing.
func (v Values) Measures() bool { return v.has(func(f Flag) bool { return f.measures }) }

// HasUsualTimings reports whether a package's duration in this run is a guide to its duration in the next.
func (v Values) HasUsualTimings() bool {
	return v.Repeats() == 1 && !v.has(func(f Flag) bool { return f.skewsTimings || f.measures })
}

// CheckWatch refuses the flags that cannot go with --watch.
func (v Values) CheckWatch() error {
	if f, found := v.first(func(f Flag) bool { return f.notWithWatch != "" }); found {
		return Usagef("--watch cannot go with --%s, since %s: leave one of them out", f.Name, f.notWithWatch)
	}
	return nil
}

// Describe spells the values of the flags in which runs must agree, so that the texts of two runs can be compared.
func (v Values) Describe(agreements ...Agreement) string {
	var values []string
	for _, f := range Table() {
		switch {
		case !slices.Contains(agreements, f.agreement):
		case f.Arg == "":
			values = append(values, strconv.FormatBool(v.Get(f.Name) != ""))
		default:
			values = append(values, strconv.Quote(v.Get(f.Name)))
		}
	}
	return strings.Join(values, " ")
}

// Key returns the flags that a kept binary must have been built with.
func (v Values) Key() []string { return v.words(func(f Flag) bool { return f.Keys }) }

// Relinks reports whether every binary must be linked afresh.
func (v Values) Relinks() bool {
	return v.has(func(f Flag) bool { return f.relinks }) || v.namesExternalLinker()
}

// namesExternalLinker looks for the linker's -extld and -extldflags, with which a link can read files that go does not track.
func (v Values) namesExternalLinker() bool {
	return slices.ContainsFunc(v.BuildFlags, func(word string) bool { return strings.Contains(word, "-extld") })
}

// StampsCommit reports whether go test writes the commit into the binaries, which it does only when told to.
func (v Values) StampsCommit() bool {
	stamps, _ := strconv.ParseBool(v.Get("buildvcs")) // To go test, auto means no.
	return stamps
}

// Echoes reports whether go is asked to print what it does.
func (v Values) Echoes() bool { return v.has(func(f Flag) bool { return f.echoes }) }

// WhyAfresh says why no earlier result can stand for one of this run. It is empty if one can.
func (v Values) WhyAfresh() string {
	switch f, found := v.first(func(f Flag) bool { return f.afresh || f.relinks }); {
	case found:
		return Dashed(f.Name) + " needs every package to run"
	case v.StampsCommit():
		return "--buildvcs stamps the commit into every binary"
	case v.namesExternalLinker():
		return "an external linker can read any file"
	}
	return ""
}

// ResultKey returns, by the name of each flag that can change a package's result, texts that stand for its value.
// The paths of KeyFiles are left out, since their content counts instead.
func (v Values) ResultKey() map[string][]string {
	key := map[string][]string{}
	for _, f := range Table() {
		if f.keysResults && v.Get(f.Name) != "" {
			key[f.Name] = []string{v.Get(f.Name)}
		}
	}

	for _, word := range v.words(func(f Flag) bool { return (f.Keys || f.To == Binary) && !f.onlyOnFailure }) {
		s := ParseWord(word, "")
		if f, _ := Find(s.Name); f.path != input || !filepath.IsAbs(s.Value) {
			key[s.Name] = append(key[s.Name], word)
		}
	}
	return key
}

// ToRerun returns the flags that a command needs to build and start a test as this run did. That command has the
// profile's settings anyway, and the standing words, which are those of GOFLAGS and of the profile's build_flags.
func (v Values) ToRerun(profile []Setting, standing []string) (words []string) {
	for _, f := range v.table() {
		switch hasField := f.field.get != nil; {
		case hasField && f.repeated:
			if value := f.field.get(); value != f.valueIn(profile) {
				words = append(words, f.commandWord(value))
			}
		case !hasField && (f.repeated || f.To == Go):
			given := v.words(func(other Flag) bool { return other.Name == f.Name })
			// Of several values the last wins, so then the standing ones are needed too.
			if len(slices.Compact(slices.Clone(given))) != 1 || !slices.Contains(standing, given[0]) {
				words = append(words, given...)
			}
		}
	}
	return words
}

// Shaping spells what decided which tests ran, and how: the flags, the packages, and the arguments for the binaries.
func (v Values) Shaping() (words []string) {
	for _, f := range v.table() {
		shapes := f.To != Canonrun || f.selects || f.weakens != nil || f.keysResults
		switch {
		case !shapes:
		case f.field.get == nil:
			words = append(words, v.words(func(other Flag) bool { return other.Name == f.Name })...)
		case f.field.get() != f.byDefault && f.field.get() != "":
			words = append(words, f.commandWord(f.field.get()))
		}
	}

	words = append(words, v.Packages...)
	if len(v.Args) > 0 {
		words = append(words, "-args "+strings.Join(v.Args, " "))
	}
	return words
}

// valueIn returns what a profile's own key gives the flag, or else its default.
func (f Flag) valueIn(profile []Setting) string {
	if i := slices.IndexFunc(profile, func(s Setting) bool { return s.Name == f.Name }); i >= 0 && f.ProfileKey {
		return profile[i].Value
	}
	return f.byDefault
}

// commandWord spells the flag for canonrun's own command line.
func (f Flag) commandWord(value string) string {
	switch {
	case f.Arg != "":
		return fmt.Sprintf("%s=%s", Dashed(f.Name), value)
	case value == "":
		return Dashed(f.Name) + "=false"
	}
	return Dashed(f.Name)
}

// RunsNoTests reports whether go test does something else than run tests if it is given the flag, as with -c.
func (f Flag) RunsNoTests() bool { return f.instead != "" }

// BearsOnOrder reports whether the flag is one of go's that says how a binary is built, or how its tests follow each other.
func (f Flag) BearsOnOrder() bool {
	shapesBinary := f.To == Go || f.Name == "vet" || f.Name == "parallel"
	return f.IsGos() && (shapesBinary || f.repeated)
}
