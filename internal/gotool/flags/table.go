package flags

import "slices"

// Table returns every flag, in the order of the help and of a command to rerun a test.
func Table() []Flag { return new(Values).table() }

// table binds each flag to its place in v.
func (v *Values) table() []Flag {
	return slices.Concat(v.ownFlags(), v.testFlags(), buildFlags(), toolFlags())
}

// ownFlags are those that go test does not have, and -C.
func (v *Values) ownFlags() []Flag {
	return []Flag{
		{Name: "collect-only", field: toggle(&v.CollectOnly), notWithWatch: "it runs no test",
			Usage: "only admit the suite, and print the inventory as JSON"},
		{Name: "static", field: toggle(&v.Static), Usage: "with --collect-only: compile nothing, and run none of the project's code"},
		{Name: "out", Arg: "DIR", field: text(&v.Out), Env: "CANONRUN_OUT",
			notWithWatch: "a folder, which CANONRUN_OUT can name too, takes only one run",
			Usage:        "seal the evidence in this new folder or .zip"},
		{Name: "subject", Arg: "FILE", field: files(&v.Subjects), parse: notEmpty,
			Usage: "bind this built file to the run; may be repeated"},
		{Name: "C", Arg: "DIR", field: text(&v.Dir), Usage: "work as if started in this folder"},
		{Name: "profile", Arg: "NAME", field: text(&v.Profile), Usage: "use this profile of the manifest"},
		{Name: "role", Arg: "NAME", field: list(&v.Roles), selects: true, Usage: "run only the tests of this role; may be repeated"},
		{Name: "base", Arg: "REF", field: text(&v.Base), Usage: "refuse what weakened the suite since the merge base, with no reason given"},
		{Name: "strict", field: toggle(&v.Strict), Usage: "with --base: accept no reason, and keep to the base's policy"},
		{Name: "base-tests", field: toggle(&v.BaseTests), Usage: "with --base: also run the merge base's tests against this code"},
		{Name: "shard", Arg: "I/N", field: text(&v.Shard), parse: notEmpty, notWithWatch: "a shard is part of one run",
			Usage: "run one part of the suite; auto reads the CI's variables"},
		{Name: "timings", Arg: "RUN", field: text(&v.Timings), Usage: "balance the shards by the durations in this sealed run"},
		{Name: "rerun", Arg: "RUN", field: text(&v.Rerun), parse: notEmpty, selects: true,
			notWithWatch: "a package that fails runs again anyway", skewsTimings: true,
			Usage: "run only what failed or got no outcome in this run; last is the newest"},
		{Name: "reuse", Arg: "RUN", field: text(&v.Reuse), parse: notEmpty,
			Usage: "carry over this run's passes, where nothing that they depend on has changed"},
		{Name: "allow-writes", field: toggle(&v.AllowWrites), weakens: differs, Usage: "let tests rewrite fixtures, in a partial run"},
		{Name: "watch", field: toggle(&v.Watch), weakens: differs,
			Usage: "run again, after each save, what the save can affect"},
		{Name: "retries", Arg: "N", field: number(&v.Retries), Usage: "rerun a failed test's package up to N times; a pass is then flaky"},
		{Name: "test-timeout", Arg: "DURATION", field: text(&v.TestTimeout), parse: duration, ProfileKey: true, repeated: true,
			keysResults: true, Usage: "fail a test that runs longer, and go on with the others"},
		{Name: "boot-timeout", Arg: "DURATION", field: text(&v.BootTimeout), parse: duration, Env: "CANONRUN_BOOT_TIMEOUT",
			Usage: "give each service this long to become healthy; 0 for no limit"},
		{Name: "require-clean", field: toggle(&v.RequireClean), notWithWatch: "every save makes the tree dirty",
			Usage: "refuse a tree that is not exactly a commit"},
		{Name: "quiet", field: toggle(&v.Quiet), Usage: "print only the start of each error, the failed tests and the verdict"},
		{Name: "no-cache", field: toggle(&v.NoCache), Usage: "link every binary afresh, and keep none"},
	}
}

func (v *Values) testFlags() []Flag {
	return []Flag{
		{Name: "v", field: toggle(&v.Verbose), ignoredInGOFLAGS: true, afterArgs: Hides, Usage: "print all test output"},
		{Name: "json", field: toggle(&v.JSON), ignoredInGOFLAGS: true, Usage: "stream go test's events to standard output"},
		{Name: "run", Arg: "REGEXP", field: text(&v.Run), To: Binary, selects: true, afterArgs: Hides, skewsTimings: true,
			agreement: SameChecks, Usage: "run only the tests that match"},
		{Name: "skip", Arg: "REGEXP", field: text(&v.Skip), To: Binary, selects: true, afterArgs: Hides, skewsTimings: true,
			agreement: SameChecks, Usage: "leave out the tests that match"},
		{Name: "tags", Arg: "LIST", field: set(&v.Tags), To: Go, Keys: true, weakens: differs, ProfileKey: true, repeated: true,
			Usage: "build with these tags"},
		{Name: "race", field: toggle(&v.Race), To: Go, Keys: true, weakens: turnedOff, harmless: always, ProfileKey: true,
			repeated: true, Usage: "turn the race detector on"},
		{Name: "short", field: toggle(&v.Short), To: Binary, weakens: differs, afterArgs: Hides, ProfileKey: true, repeated: true,
			agreement: SameChecks, Usage: "tell long tests to shorten themselves"},
		{Name: "vet", Arg: "LIST", field: text(&v.Vet), To: GoTest, Keys: true, weakens: fewerChecks, harmless: is("all"),
			repeated: true, agreement: SameChecks, Usage: "run these vet checks, all or off, in place of go test's"},
		{Name: "timeout", Arg: "DURATION", field: text(&v.Timeout), parse: duration, Env: "CANONRUN_TIMEOUT", harmless: always,
			afterArgs: Hides, ProfileKey: true, byDefault: DefaultTimeout.String(), repeated: true, keysResults: true,
			Usage: "end a binary after this time, 10m by default; 0 for never"},
		{Name: "shuffle", Arg: "SEED", field: text(&v.Shuffle), parse: seed, To: Binary, harmless: always, afterArgs: Hides,
			repeated: true, Usage: "shuffle the tests: on, off or a seed"},
		{Name: "failfast", field: toggle(&v.FailFast), To: Binary, harmless: always, afterArgs: Hides, onlyOnFailure: true,
			Usage: "start no test after the first failure"},
		{Name: "parallel", Arg: "N", field: number(&v.Parallel), To: Binary, harmless: always, afterArgs: Hides,
			Usage: "run at most N parallel tests of one binary at a time"},
		{Name: "count", Arg: "N", field: text(&v.Count), parse: count, To: Binary, weakens: none, harmless: is("1"), afterArgs: Alters,
			repeated: true, agreement: SameOutcomes, Usage: "run each test N times"},
		{Name: "cpu", Arg: "LIST", field: text(&v.CPU), parse: cpuList, To: Binary, afterArgs: Alters, repeated: true,
			agreement: SameOutcomes, Usage: "run each test with each of these GOMAXPROCS"},
		{Name: "bench", Arg: "REGEXP", field: text(&v.Bench), To: Binary, afresh: true, afterArgs: Alters, measures: true,
			agreement: SameOutcomes, Usage: "also run the benchmarks that match"},
		{Name: "benchtime", Arg: "TIME", field: text(&v.BenchTime), parse: timeOrTimes(1), To: Binary, harmless: always, repeated: true,
			Usage: "run each benchmark this long, or Nx times"},
		{Name: "benchmem", field: toggle(&v.BenchMem), To: Binary, harmless: always, Usage: "print the benchmarks' allocations"},
		{Name: "fuzz", Arg: "REGEXP", field: text(&v.Fuzz), To: Binary, relinks: true, afterArgs: Alters,
			notWithWatch: "fuzzing does not end for a save", measures: true, agreement: SameOutcomes,
			Usage: "fuzz the one target that matches"},
		{Name: "fuzztime", Arg: "TIME", field: text(&v.FuzzTime), parse: timeOrTimes(1), To: Binary, harmless: always,
			Usage: "fuzz this long, or Nx times"},
		{Name: "fuzzminimizetime", Arg: "TIME", field: text(&v.FuzzMinimizeTime), parse: timeOrTimes(0), To: Binary, harmless: always,
			Usage: "shrink a failing input this long, or Nx times"},

		{Name: "p", Arg: "N", field: number(&v.Jobs), To: Go, harmless: always, Usage: "build and run N packages at a time"},
		{Name: "cover", field: toggle(&v.Cover), harmless: always, keysResults: true, Usage: "measure coverage, and seal the profile"},
		{Name: "coverprofile", Arg: "FILE", field: text(&v.CoverProfile), harmless: always, afterArgs: Hides,
			Usage: "also write the coverage profile there"},
		{Name: "covermode", Arg: "MODE", field: text(&v.CoverMode), parse: oneOf("", "set", "count", "atomic"), To: GoTest, Keys: true,
			harmless: always, agreement: SameCoverage, Usage: "count statements in this mode: set, count or atomic"},
		{Name: "coverpkg", Arg: "PATTERNS", field: text(&v.CoverPkg), Keys: true, harmless: always, agreement: SameCoverage,
			relativePatterns: always, Usage: "measure the packages that match"},
	}
}

func buildFlags() []Flag {
	return []Flag{
		{Name: "a", parse: boolean, To: GoTest, relinks: true, harmless: always},
		{Name: "asan", parse: boolean, To: Go, Keys: true, harmless: always, SetsTag: true},
		{Name: "asmflags", Arg: "FLAGS", To: Go, Keys: true, harmless: only(plainAsmflags), relativePatterns: startsWithDot},
		{Name: "buildmode", Arg: "MODE", To: Go, Keys: true, harmless: always},
		{Name: "buildvcs", parse: oneOf("true", "false", "auto", "1", "0"), To: Go, Keys: true, harmless: always},
		{Name: "gcflags", Arg: "FLAGS", To: Go, Keys: true, harmless: only(plainGcflags), relativePatterns: startsWithDot,
			startsInDir: startsWithDot},
		{Name: "installsuffix", Arg: "SUFFIX", To: Go, Keys: true, harmless: always},
		{Name: "ldflags", Arg: "FLAGS", To: Go, Keys: true, harmless: only(plainLdflags), relativePatterns: startsWithDot},
		{Name: "mod", Arg: "MODE", parse: oneOf("", "readonly", "vendor", "mod"), To: Go, Keys: true, harmless: always,
			FindsModules: true},
		{Name: "modcacherw", parse: boolean, To: Go, harmless: always, FindsModules: true},
		{Name: "msan", parse: boolean, To: Go, Keys: true, harmless: always, SetsTag: true},
		{Name: "pgo", Arg: "FILE", path: input, To: Go, Keys: true, harmless: always, keywords: []string{"auto", "off"}},
		{Name: "trimpath", parse: boolean, To: Go, Keys: true, harmless: always},

		{Name: "compiler", Arg: "NAME", To: Go, Keys: true, harmless: is("gc")},
		{Name: "gccgoflags", Arg: "FLAGS", To: Go, Keys: true, relativePatterns: startsWithDot},
		{Name: "linkshared", parse: boolean, To: Go, relinks: true},
		{Name: "modfile", Arg: "FILE", path: input, To: Go, relinks: true, weakens: given, FindsModules: true},
		{Name: "overlay", Arg: "FILE", path: input, To: Go, relinks: true, weakens: given, startsInDir: always},
		{Name: "pkgdir", Arg: "DIR", path: input, To: Go, relinks: true},
		{Name: "toolexec", Arg: "COMMAND", parse: command, To: Go, relinks: true, weakens: given},
	}
}

// toolFlags say how go test starts a binary, and what it leaves behind.
func toolFlags() []Flag {
	return []Flag{
		{Name: "exec", Arg: "COMMAND", parse: command, afresh: true, repeated: true, weakens: given},
		{Name: "fullpath", parse: boolean, To: Binary, repeated: true, harmless: always},
		{Name: "x", parse: boolean, To: GoTest, relinks: true, ignoredInGOFLAGS: true, echoes: true},
		{Name: "work", parse: boolean, To: GoTest, relinks: true, ignoredInGOFLAGS: true, echoes: true},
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
