// Package flags holds the one table of the gate's flags, go test's among them.
// The command line, GOFLAGS, a profile and canonrun's variables are all read through it.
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

// A Flag is one row of the table.
type Flag struct {
	// Arg names the flag's value in the help. A switch has none.
	Name, Arg, Usage string
	// Env names the variable that gives the flag's default.
	Env string
	To  Destination
	// Keys says that another value gives another binary.
	Keys      bool
	afterArgs Bypass
	// relinks says that no kept binary may serve: no key covers what the flag reads or asks for.
	relinks bool
	// afresh says that no earlier result may serve, although a kept binary may.
	afresh bool
	// repeated says that a rerun needs the flag, although it does not go to Go.
	repeated bool

	// field is where the value is kept. Without one it is kept as go spells it, in BuildFlags.
	field field
	// parse checks a value and returns its normal form. Without it any text will do.
	parse func(string) (string, error)
	// selects says that the flag leaves tests out.
	selects bool
	// weakens reports whether a run's value asks less of each test than its profile's value does.
	weakens func(run, profile string) bool
	// harmless reports whether a value may come from GOFLAGS, where no command line shows it.
	harmless func(value string) bool
	// ignoredInGOFLAGS says that there the flag is meant for go's own output.
	ignoredInGOFLAGS bool
	// path says that the value names a file or folder, and from where.
	path pathKind
	// instead refuses the flag, and says what to use.
	instead string
}

// Afresh reports whether the flag asks for, or reads, what no earlier result can stand for.
func (f Flag) Afresh() bool { return f.afresh || f.relinks }

// Table returns every flag, in the order of the help.
func Table() []Flag { return new(Values).table() }

// table binds each flag to its place in v.
func (v *Values) table() []Flag {
	return slices.Concat(v.ownFlags(), v.testFlags(), buildFlags(), toolFlags())
}

// ownFlags are those that go test does not have, and -C.
func (v *Values) ownFlags() []Flag {
	return []Flag{
		{Name: "collect-only", field: toggle(&v.CollectOnly), Usage: "only admit the suite, and print the inventory as JSON"},
		{Name: "static", field: toggle(&v.Static), Usage: "with --collect-only: compile nothing, and run none of the project's code"},
		{Name: "out", Arg: "DIR", field: text(&v.Out), Env: "CANONRUN_OUT", Usage: "seal the evidence in this new folder or .zip"},
		{Name: "subject", Arg: "FILE", field: files(&v.Subjects), parse: notEmpty,
			Usage: "bind this built file to the run; may be repeated"},
		{Name: "C", Arg: "DIR", field: text(&v.Dir), Usage: "work as if started in this folder"},
		{Name: "profile", Arg: "NAME", field: text(&v.Profile), Usage: "use this profile of the manifest"},
		{Name: "role", Arg: "NAME", field: list(&v.Roles), selects: true, Usage: "run only the tests of this role; may be repeated"},
		{Name: "base", Arg: "REF", field: text(&v.Base), Usage: "refuse what weakened the suite since the merge base, with no reason given"},
		{Name: "shard", Arg: "I/N", field: text(&v.Shard), parse: notEmpty, Usage: "run one part of the suite; auto reads the CI's variables"},
		{Name: "timings", Arg: "RUN", field: text(&v.Timings), Usage: "balance the shards by the durations in this sealed run"},
		{Name: "rerun", Arg: "RUN", field: text(&v.Rerun), parse: notEmpty, selects: true,
			Usage: "run only what failed or got no outcome in this run; last is the newest"},
		{Name: "reuse", Arg: "RUN", field: text(&v.Reuse), parse: notEmpty,
			Usage: "carry over this run's passes, where nothing that they depend on has changed"},
		{Name: "allow-writes", field: toggle(&v.AllowWrites), weakens: differs, Usage: "let tests rewrite fixtures, in a partial run"},
		{Name: "watch", field: toggle(&v.Watch), weakens: differs, Usage: "run again, after each save, what the save can affect"},
		{Name: "retries", Arg: "N", field: number(&v.Retries), Usage: "run a failed test again up to N times; if it then passes it is flaky"},
		{Name: "boot-timeout", Arg: "DURATION", field: text(&v.BootTimeout), parse: duration, Env: "CANONRUN_BOOT_TIMEOUT",
			Usage: "give each service this long to become healthy; 0 for no limit"},
		{Name: "require-clean", field: toggle(&v.RequireClean), Usage: "refuse a tree that is not exactly a commit"},
		{Name: "no-cache", field: toggle(&v.NoCache), Usage: "link every binary afresh, and keep none"},
	}
}

func (v *Values) testFlags() []Flag {
	return []Flag{
		{Name: "v", field: toggle(&v.Verbose), ignoredInGOFLAGS: true, afterArgs: Hides, Usage: "print all test output"},
		{Name: "json", field: toggle(&v.JSON), ignoredInGOFLAGS: true, Usage: "stream go test's events to standard output"},
		{Name: "run", Arg: "REGEXP", field: text(&v.Run), To: Binary, selects: true, afterArgs: Hides,
			Usage: "run only the tests that match"},
		{Name: "skip", Arg: "REGEXP", field: text(&v.Skip), To: Binary, selects: true, afterArgs: Hides,
			Usage: "leave out the tests that match"},
		{Name: "short", field: toggle(&v.Short), To: Binary, weakens: differs, afterArgs: Hides,
			Usage: "tell long tests to shorten themselves"},
		{Name: "timeout", Arg: "DURATION", field: text(&v.Timeout), parse: duration, Env: "CANONRUN_TIMEOUT", harmless: always,
			afterArgs: Hides, Usage: "end a binary after this time, 10m by default; 0 for never"},
		{Name: "shuffle", Arg: "SEED", field: text(&v.Shuffle), parse: seed, To: Binary, harmless: always, afterArgs: Hides,
			Usage: "shuffle the tests: on, off or a seed"},
		{Name: "failfast", field: toggle(&v.FailFast), To: Binary, harmless: always, afterArgs: Hides,
			Usage: "start no test after the first failure"},
		{Name: "parallel", Arg: "N", field: number(&v.Parallel), To: Binary, harmless: always, afterArgs: Hides,
			Usage: "run at most N parallel tests of one binary at a time"},
		{Name: "count", Arg: "N", field: text(&v.Count), parse: count, To: Binary, weakens: none, harmless: is("1"), afterArgs: Alters,
			Usage: "run each test N times"},
		{Name: "cpu", Arg: "LIST", field: text(&v.CPU), parse: cpuList, To: Binary, afterArgs: Alters,
			Usage: "run each test with each of these GOMAXPROCS"},
		{Name: "bench", Arg: "REGEXP", field: text(&v.Bench), To: Binary, afresh: true, afterArgs: Alters,
			Usage: "also run the benchmarks that match"},
		{Name: "benchtime", Arg: "TIME", field: text(&v.BenchTime), parse: timeOrTimes(1), To: Binary, harmless: always,
			Usage: "run each benchmark this long, or Nx times"},
		{Name: "benchmem", field: toggle(&v.BenchMem), To: Binary, harmless: always, Usage: "print the benchmarks' allocations"},
		{Name: "fuzz", Arg: "REGEXP", field: text(&v.Fuzz), To: Binary, relinks: true, afterArgs: Alters,
			Usage: "fuzz the one target that matches"},
		{Name: "fuzztime", Arg: "TIME", field: text(&v.FuzzTime), parse: timeOrTimes(1), To: Binary, harmless: always,
			Usage: "fuzz this long, or Nx times"},
		{Name: "fuzzminimizetime", Arg: "TIME", field: text(&v.FuzzMinimizeTime), parse: timeOrTimes(0), To: Binary, harmless: always,
			Usage: "shrink a failing input this long, or Nx times"},

		{Name: "tags", Arg: "LIST", field: set(&v.Tags), To: Go, Keys: true, weakens: differs, Usage: "build with these tags"},
		{Name: "race", field: toggle(&v.Race), To: Go, Keys: true, weakens: turnedOff, harmless: always, Usage: "turn the race detector on"},
		{Name: "p", Arg: "N", field: number(&v.Jobs), To: Go, harmless: always, Usage: "build and run N packages at a time"},
		{Name: "vet", Arg: "LIST", field: text(&v.Vet), To: GoTest, Keys: true, weakens: fewerChecks, harmless: is("all"),
			Usage: "run these vet checks, all or off, in place of go test's"},
		{Name: "cover", field: toggle(&v.Cover), harmless: always, Usage: "measure coverage, and seal the profile"},
		{Name: "coverprofile", Arg: "FILE", field: text(&v.CoverProfile), harmless: always, afterArgs: Hides,
			Usage: "also write the coverage profile there"},
		{Name: "coverpkg", Arg: "PATTERNS", field: text(&v.CoverPkg), Keys: true, harmless: always, Usage: "measure the packages that match"},
		{Name: "covermode", Arg: "MODE", field: text(&v.CoverMode), parse: oneOf("", "set", "count", "atomic"), To: GoTest, Keys: true,
			harmless: always, Usage: "count statements in this mode: set, count or atomic"},
	}
}

func buildFlags() []Flag {
	return []Flag{
		{Name: "a", parse: boolean, To: GoTest, relinks: true, harmless: always},
		{Name: "asan", parse: boolean, To: Go, Keys: true, harmless: always},
		{Name: "asmflags", Arg: "FLAGS", To: Go, Keys: true, harmless: only(plainAsmflags)},
		{Name: "buildmode", Arg: "MODE", To: Go, Keys: true, harmless: always},
		{Name: "buildvcs", parse: oneOf("true", "false", "auto", "1", "0"), To: Go, Keys: true, harmless: always},
		{Name: "gcflags", Arg: "FLAGS", To: Go, Keys: true, harmless: only(plainGcflags)},
		{Name: "installsuffix", Arg: "SUFFIX", To: Go, Keys: true, harmless: always},
		{Name: "ldflags", Arg: "FLAGS", To: Go, Keys: true, harmless: only(plainLdflags)},
		{Name: "mod", Arg: "MODE", parse: oneOf("", "readonly", "vendor", "mod"), To: Go, Keys: true, harmless: always},
		{Name: "modcacherw", parse: boolean, To: Go, harmless: always},
		{Name: "msan", parse: boolean, To: Go, Keys: true, harmless: always},
		{Name: "pgo", Arg: "FILE", path: input, To: Go, Keys: true, harmless: always},
		{Name: "trimpath", parse: boolean, To: Go, Keys: true, harmless: always},

		{Name: "compiler", Arg: "NAME", To: Go, Keys: true, harmless: is("gc")},
		{Name: "gccgoflags", Arg: "FLAGS", To: Go, Keys: true},
		{Name: "linkshared", parse: boolean, To: Go, relinks: true},
		{Name: "modfile", Arg: "FILE", path: input, To: Go, relinks: true, weakens: given},
		{Name: "overlay", Arg: "FILE", path: input, To: Go, relinks: true, weakens: given},
		{Name: "pkgdir", Arg: "DIR", path: input, To: Go, relinks: true},
		{Name: "toolexec", Arg: "COMMAND", parse: command, To: Go, relinks: true, weakens: given},
	}
}

// toolFlags say how go test starts a binary, and what it leaves behind.
func toolFlags() []Flag {
	return []Flag{
		{Name: "exec", Arg: "COMMAND", parse: command, afresh: true, repeated: true, weakens: given},
		{Name: "fullpath", parse: boolean, To: Binary, repeated: true, harmless: always},
		{Name: "x", parse: boolean, To: GoTest, relinks: true, ignoredInGOFLAGS: true},
		{Name: "work", parse: boolean, To: GoTest, relinks: true, ignoredInGOFLAGS: true},
		{Name: "outputdir", Arg: "DIR", path: input, harmless: always},
		{Name: "artifacts", parse: boolean, afresh: true, harmless: always},

		{Name: "cpuprofile", Arg: "FILE", path: output, To: Binary, relinks: true},
		{Name: "memprofile", Arg: "FILE", path: output, To: Binary, relinks: true},
		{Name: "blockprofile", Arg: "FILE", path: output, To: Binary, relinks: true},
		{Name: "mutexprofile", Arg: "FILE", path: output, To: Binary, relinks: true},
		{Name: "trace", Arg: "FILE", path: output, To: Binary, afresh: true},
		{Name: "memprofilerate", Arg: "N", parse: integer, To: Binary, harmless: always},
		{Name: "blockprofilerate", Arg: "N", parse: integer, To: Binary, harmless: always},
		{Name: "mutexprofilefraction", Arg: "N", parse: integer, To: Binary, harmless: always},

		{Name: "c", instead: "for a binary, use `go test -c`; to build and run no test, `canonrun --collect-only`"},
		{Name: "o", Arg: "FILE", instead: "for a binary, use `go test -c -o FILE`; to place the evidence, --out"},
		{Name: "n", instead: "for go's commands, use `go test -n` or -x; for what would run, `canonrun --collect-only --static`"},
		{Name: "list", Arg: "REGEXP", afterArgs: Alters, instead: "`canonrun --collect-only` prints every test, and takes --run"},
	}
}
