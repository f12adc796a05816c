package traceability

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/shard"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/tree"
)

// A joinCase is a run of one package, p, and what the join must conclude from it.
type joinCase struct {
	name string
	// tests declares, with spaces between: TestA; TestA/sub, an owed subtest; s.TestM@TestA, a method and its runner.
	// A suffix :R1 links a test or subtest to a requirement.
	tests string
	// ran has the executions, with "|" between them. Its words are:
	//
	//	TestA+ TestA- TestA~   a test that starts, and then passes, fails or skips
	//	TestA? +TestA          only the start; only the end (also - and ~)
	//	TestA( sub+ )+         a test with subtests; ")?" never ends it
	//	covers=R1 pause panic  what the innermost open test does
	//	PASS FAIL race timeout what the binary says at its end; FAIL also exits 1
	//	exit=2 retry=1         its exit status and its attempt
	ran      string
	flags    flags.Values
	manifest string
	edit     func(*inventory.Inventory, *observation.Observations)
	// want is "verdict; rows; findings; requirements", without the empty parts at its end.
	want string
}

type (
	inv = inventory.Inventory
	obs = observation.Observations
)

func joinCases() []joinCase {
	const suite = "TestS s.TestM@TestS s.TestN@TestS"
	retry := flags.Values{Retries: 1}
	waiver := "version = 1\n[[waiver]]\nrule = 'skipped-test'\ntests = ['p.TestA']\nreason = 'it needs a printer'\n"
	return []joinCase{
		{name: "pass", tests: "TestA", ran: "TestA( x+ )+ PASS", want: "passed; TestA=passed[x=passed]"},
		{name: "failure", tests: "TestA", ran: "TestA( x+ y- )- FAIL", want: "failed; TestA=failed[x=passed y=failed]; test-failed@TestA"},
		{name: "failure with status 0", tests: "TestA", ran: "TestA- FAIL exit=0", want: "failed; TestA=failed; test-failed@TestA"},
		{name: "skip", tests: "TestA", ran: "TestA~ PASS", want: "passed; TestA=skipped; skipped-test@TestA"},
		{name: "every subtest skips", tests: "TestA", ran: "TestA( x~ )+ PASS", want: "passed; TestA=skipped[x=skipped]; skipped-test@TestA/x"},
		{name: "TestMain fails", tests: "TestA", ran: "TestA+ PASS exit=1", want: "failed; TestA=passed; package-failed"},
		{name: "timeout", tests: "TestA", ran: "TestA? timeout exit=2", want: "failed; TestA=unfinished; missing-outcome@TestA package-failed"},
		{name: "never started", tests: "TestA", want: "failed; TestA=not-run; missing-outcome@TestA"},
		{name: "resumed after a panic", tests: "TestA TestB TestC", ran: "TestB( pause )? TestA( panic )- exit=2 | TestB+ TestC+ PASS",
			want: "failed; TestA=failed TestB=passed TestC=passed; test-failed@TestA"},
		{name: "failfast", tests: "TestA TestB", ran: "TestA- FAIL", flags: flags.Values{FailFast: true},
			want: "failed; TestA=failed TestB=not-run; test-failed@TestA"},

		{name: "undeclared", tests: "TestA", ran: "TestA+ TestX+ PASS", want: "failed; TestA=passed; unexpected-outcome@TestX"},
		{name: "twice", tests: "TestA", ran: "TestA+ TestA+ PASS", want: "failed; TestA=passed; unexpected-outcome@TestA"},
		{name: "end without a start", tests: "TestA", ran: "+TestA PASS", want: "failed; TestA=passed; unexpected-outcome@TestA"},
		{name: "failure under a pass", tests: "TestA", ran: "TestA( x- )+ PASS",
			want: "failed; TestA=passed[x=failed]; unexpected-outcome@TestA/x"},
		{name: "nested run", tests: "TestA", ran: "TestA( x- )+ TestX- PASS", edit: func(i *inv, _ *obs) { i.Tests[0].NestsRuns = true },
			want: "passed; TestA=passed[x=failed]"},
		{name: "namesakes take the worst", tests: "TestA TestA", ran: "TestA+ TestA- FAIL",
			want: "failed; TestA=failed TestA=failed; test-failed@TestA"},

		{name: "owed subtest", tests: "TestA TestA/x", ran: "TestA+ PASS", want: "failed; TestA=passed[x=not-run]; missing-outcome@TestA/x"},
		{name: "owed below a repeated name", tests: "TestA TestA/x TestA/x/y", ran: "TestA( x+ x#01( y+ )+ )+ PASS",
			want: "passed; TestA=passed[x=passed x#01=passed x#01/y=passed]"},
		{name: "not owed below a skip", tests: "TestA TestA/x", ran: "TestA~ PASS", want: "passed; TestA=skipped; skipped-test@TestA"},
		{name: "subtest never ends", tests: "TestA", ran: "TestA( x? )+ PASS",
			want: "failed; TestA=passed[x=unfinished]; missing-outcome@TestA/x"},
		{name: "pattern matches no subtest", tests: "TestA", ran: "TestA+ PASS", flags: flags.Values{Run: "TestA/z"},
			want: "failed; TestA=passed; no-tests"},

		{name: "flaky", tests: "TestA", ran: "TestA- FAIL | TestA+ PASS retry=1", flags: retry, want: "passed; TestA=flaky; flaky-test@TestA"},
		{name: "a race is not mended", tests: "TestA", ran: "TestA- race FAIL | TestA+ PASS retry=1", flags: retry,
			want: "failed; TestA=failed; test-failed@TestA"},
		{name: "a skip does not mend", tests: "TestA", ran: "TestA- FAIL | TestA~ PASS retry=1", flags: retry,
			want: "failed; TestA=failed; skipped-test@TestA test-failed@TestA"},

		{name: "a subtest's skip does not mend", tests: "TestA", ran: "TestA( x+ y- )- FAIL | TestA( x+ y~ )+ PASS retry=1",
			want: "failed; TestA=failed[x=passed x=passed y=failed y=skipped]; skipped-test@TestA/y test-failed@TestA"},
		{name: "a subtest's absence does not mend", tests: "TestA", ran: "TestA( y- )- FAIL | TestA+ PASS retry=1",
			want: "failed; TestA=failed[y=failed]; test-failed@TestA"},
		{name: "a whole retry", tests: "TestA TestB TestC", ran: "TestA- TestB+ TestC~ FAIL | TestA+ TestB+ TestC~ PASS retry=1",
			want: "passed; TestA=flaky TestB=passed TestC=skipped; flaky-test@TestA skipped-test@TestC"},
		{name: "a failure that only the retry has", tests: "TestA TestB", ran: "TestA- TestB+ FAIL | TestA+ TestB- FAIL retry=1",
			want: "failed; TestA=flaky TestB=failed; flaky-test@TestA test-failed@TestB"},
		{name: "a retry crashes", tests: "TestA TestB TestC",
			ran:  "TestA+ TestB+ TestC- FAIL | TestA( pause )? TestB( panic )- exit=2 retry=1",
			want: "failed; TestA=passed TestB=failed TestC=failed; test-failed@TestB test-failed@TestC"},
		{name: "a later failure stands", tests: "TestA", ran: "TestA+ PASS | TestA- FAIL retry=1 | TestA~ PASS retry=2",
			want: "failed; TestA=failed; skipped-test@TestA test-failed@TestA"},
		{name: "two rounds", tests: "TestA", ran: "TestA+ PASS TestA+ PASS", want: "passed; TestA=passed"},
		{name: "the worst round", tests: "TestA", ran: "TestA- FAIL TestA+ PASS exit=0",
			want: "failed; TestA=failed; test-failed@TestA"},
		{name: "a round fails by itself", tests: "TestA", ran: "TestA+ FAIL TestA+ PASS exit=0",
			want: "failed; TestA=passed; package-failed"},
		{name: "another round does not mend", tests: "TestA", ran: "TestA+ PASS TestA- FAIL | TestA+ PASS retry=1",
			want: "failed; TestA=failed; test-failed@TestA"},
		{name: "no closing line", tests: "TestA", ran: "TestA+", want: "passed; TestA=passed"},
		{name: "no closing line, and a test short", tests: "TestA TestB", ran: "TestA+",
			want: "failed; TestA=passed TestB=not-run; missing-outcome@TestB"},
		{name: "nested under a declared name", tests: "TestA TestB", ran: "TestA? TestB- +TestA TestB+ PASS",
			edit: func(_ *inv, o *obs) { o.Executions[0].NestsRuns = true }, want: "passed; TestA=passed TestB=passed"},

		{name: "method fails", tests: suite, ran: "TestS( TestM+ TestN- )- FAIL",
			want: "failed; TestS=failed[TestM=passed TestN=failed] s.TestM=passed s.TestN=failed; test-failed@s.TestN"},
		{name: "method missing", tests: suite, ran: "TestS( TestM+ )+ PASS",
			want: "failed; TestS=passed[TestM=passed] s.TestM=passed s.TestN=not-run; missing-outcome@s.TestN"},
		{name: "suite skips", tests: suite, ran: "TestS~ PASS",
			want: "passed; TestS=skipped s.TestM=skipped s.TestN=skipped; skipped-test@TestS"},
		{name: "a subtest skips before its suite", tests: "TestS TestS/x s.TestM@TestS", ran: "TestS( x~ y+ )+ PASS",
			want: "passed; TestS=passed[x=skipped y=passed] s.TestM=skipped; skipped-test@TestS/x"},
		{name: "a childless skip excuses no suite", tests: "TestS TestS/x s.TestM@TestS", ran: "TestS( x~ y+ )+ PASS",
			edit: func(i *inv, _ *obs) { i.Tests[0].Subtests[0].Childless = true },
			want: "failed; TestS=passed[x=skipped y=passed] s.TestM=not-run; missing-outcome@s.TestM skipped-test@TestS/x"},
		{name: "only a starter's skip excuses a suite", tests: "TestS s.TestM@TestS", ran: "TestS( x~ y+ )+ PASS",
			edit: func(i *inv, _ *obs) { i.Tests[0].SuiteStarters = []string{"TestS", "TestS/y"} },
			want: "failed; TestS=passed[x=skipped y=passed] s.TestM=not-run; missing-outcome@s.TestM skipped-test@TestS/x"},
		{name: "a starter skips", tests: "TestS s.TestM@TestS", ran: "TestS( x~ y+ )+ PASS",
			edit: func(i *inv, _ *obs) { i.Tests[0].SuiteStarters = []string{"TestS", "TestS/x"} },
			want: "passed; TestS=passed[x=skipped y=passed] s.TestM=skipped; skipped-test@TestS/x"},
		{name: "a method's subtest is no method", tests: "TestS s.TestM@TestS s.TestN@TestS s.TestO@TestS",
			ran: "TestS( TestM( TestN+ )+ TestO+ )+ PASS",
			want: "failed; TestS=passed[TestM=passed TestM/TestN=passed TestO=passed] s.TestM=passed[TestN=passed] s.TestN=not-run " +
				"s.TestO=passed; missing-outcome@s.TestN"},
		{name: "one start for two suites", tests: "TestS a.TestM@TestS b.TestM@TestS", ran: "TestS( TestM+ )+ PASS",
			want: "failed; TestS=passed[TestM=passed] a.TestM=not-run b.TestM=not-run; missing-outcome@a.TestM missing-outcome@b.TestM"},
		{name: "a start for each suite", tests: "TestS a.TestM@TestS b.TestM@TestS", ran: "TestS( TestM+ TestM#01+ )+ PASS",
			want: "passed; TestS=passed[TestM=passed TestM#01=passed] a.TestM=passed b.TestM=passed"},
		{name: "another suite's second start", tests: "TestS TestT a.TestM@TestS b.TestM@TestS c.TestM@TestT",
			ran: "TestS( TestM+ )+ TestT( TestM+ TestM#01+ )+ PASS",
			want: "failed; TestS=passed[TestM=passed] TestT=passed[TestM=passed TestM#01=passed] a.TestM=not-run b.TestM=not-run " +
				"c.TestM=passed; missing-outcome@a.TestM missing-outcome@b.TestM"},

		{name: "verified", tests: "TestA:R1", ran: "TestA+ PASS", want: "passed; TestA=passed; ; R1=verified"},
		{name: "linked subtest skips", tests: "TestA TestA/x:R1", ran: "TestA( x~ y+ )+ PASS",
			want: "failed; TestA=passed[x=skipped y=passed]; skipped-test@TestA/x unverified-requirement; R1=not-executed"},
		{name: "a pattern cuts the proof", tests: "TestA:R1", ran: "TestA( x+ )+ PASS", flags: flags.Values{Run: "TestA/x"},
			want: "passed; TestA=passed[x=passed]; ; R1=not-executed"},
		{name: "unknown link", tests: "TestA", ran: "TestA( covers=R9 )+ PASS", want: "failed; TestA=passed; unknown-requirement@TestA"},

		{name: "waived", tests: "TestA", ran: "TestA~ PASS", manifest: waiver, want: "passed; TestA=skipped; skipped-test@TestA(waived)"},
		{name: "waiver of a skip elsewhere", tests: "TestA", ran: "TestA+ PASS", manifest: waiver, want: "passed; TestA=passed"},
		{name: "waiver unused", tests: "TestA", ran: "TestA+ PASS", manifest: strings.Replace(waiver, "skipped-test", "no-cases", 1),
			want: "failed; TestA=passed; stale-waiver"},
		{name: "survivor", tests: "TestA", ran: "TestA+ PASS", want: "passed; TestA=passed; leaked-process",
			edit: func(_ *inv, o *obs) { o.Strays = map[string][]string{"p": {"sleep"}} }},
		{name: "teardown", tests: "TestA", ran: "TestA+ PASS", want: "failed; TestA=passed; teardown-failed",
			edit: func(_ *inv, o *obs) {
				o.Services = []observation.Service{{Name: "db", Teardown: []string{"it crashed"}}}
			}},
		{name: "canary", tests: "TestA", ran: "TestA+ PASS", want: "failed; TestA=passed; canary-found",
			edit: func(_ *inv, o *obs) { o.Canaries = &observation.Canaries{Hits: []observation.Hit{{Label: "KEY"}}} }},
		{name: "tree changes", tests: "TestA", ran: "TestA+ PASS", want: "failed; TestA=passed; leftover-file source-drift",
			edit: func(_ *inv, o *obs) {
				o.Rescans.AfterRun = []tree.Change{{Path: "a.go", Class: tree.GoSource}, {Path: "a.log", Class: tree.Other}}
			}},
		{name: "interrupt", tests: "TestA", want: "interrupted; TestA=not-run", edit: func(_ *inv, o *obs) { o.Signal = "interrupt" }},
		{name: "interrupt in a test", tests: "TestA TestB", ran: "TestA+ TestB? exit=2",
			want: "interrupted; TestA=passed TestB=unfinished; interrupted-test", edit: func(_ *inv, o *obs) {
				o.Signal = "interrupt"
				o.Executions[0].Exit.Stopped = true
			}},
		{name: "no cases", tests: "TestA", ran: "TestA+ PASS", want: "passed; TestA=passed; no-cases@TestA", edit: func(i *inv, _ *obs) {
			i.Tests[0].CaseLoops = []inventory.CaseLoop{{Line: 1}}
		}},
		{name: "link to a retired requirement as it runs", tests: "TestA", ran: "TestA( covers=R1 )+ PASS",
			edit: func(i *inv, _ *obs) { i.Requirements = []inventory.Requirement{{ID: "R1", Retired: true}} },
			want: "failed; TestA=passed; unknown-requirement@TestA; R1=retired"},
		{name: "refused", tests: "TestA", want: "refused; TestA=not-run", edit: func(i *inv, _ *obs) { i.Admitted = false }},
		{name: "blocked", tests: "TestA", want: "blocked; TestA=blocked; blocked", edit: func(i *inv, _ *obs) {
			i.Admitted = false
			i.Findings = []finding.Finding{{Code: inventory.BlockedCode, Severity: finding.Error}}
		}},
		{name: "shard", tests: "TestA TestB", ran: "TestA+ PASS", want: "passed; TestA=passed TestB=not-selected", edit: func(_ *inv, o *obs) {
			o.Shard = &observation.Shard{Spec: shard.Spec{Index: 1, Count: 2}}
			o.Plan = shard.Plan{"p": {Tests: map[string]int{"TestA": 1, "TestB": 2}}}
		}},
	}
}

func TestJoin(t *testing.T) {
	var all string
	for _, c := range joinCases() {
		all += c.want
		t.Run(c.name, func(t *testing.T) {
			if got := c.conclusion(t); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
	for _, rule := range Rules {
		// The scripts scale/changed-coverage and frameworks/godog-old have these, which need more than go's events.
		needsMore := rule.Code == LowCoverage.Code || rule.Code == UnreportedScenarios.Code
		if !needsMore && !strings.Contains(all, string(rule.Code)) {
			t.Errorf("no case gives %s", rule.Code)
		}
	}
}

func (c joinCase) conclusion(t *testing.T) string {
	t.Helper()
	declared := declareTests(c.tests)
	observed := &obs{Context: observation.Context{Flags: c.flags}}
	declared.Complete = c.flags.Run == ""
	observed.Flags.Profile = manifest.DefaultProfile
	run := fstest.MapFS{observation.EventsFile: {Data: execute(c.ran, observed)}}
	if c.manifest != "" {
		run[observation.ManifestFile] = &fstest.MapFile{Data: []byte(c.manifest)}
	}
	if c.edit != nil {
		c.edit(declared, observed)
	}
	record, err := ReplayObserved(run, declared, observed)
	if err != nil {
		t.Fatal(err)
	}
	var rows, found, states []string
	for _, row := range record.Traceability.Tests {
		var subtests []string
		for _, s := range row.Subtests {
			subtests = append(subtests, s.Name+"="+string(s.Outcome))
		}
		rows = append(rows, strings.TrimSuffix(fmt.Sprintf("%s=%s%s", row.Name, row.Outcome, subtests), "[]"))
	}
	for _, f := range record.Run.Findings {
		word := strings.TrimSuffix(string(f.Code)+"@"+strings.TrimPrefix(f.Test, "p."), "@")
		if f.Waiver != nil {
			word += "(waived)"
		}
		found = append(found, word)
	}
	for _, r := range record.Traceability.Requirements {
		states = append(states, r.ID+"="+string(r.State))
	}
	slices.Sort(found)
	parts := []string{string(record.Run.Verdict), strings.Join(rows, " "), strings.Join(found, " "), strings.Join(states, " ")}
	return strings.TrimRight(strings.Join(parts, "; "), "; ")
}

// declareTests reads joinCase.tests.
func declareTests(words string) *inv {
	declared := &inv{Admitted: true}
	for line, word := range strings.Fields(words) {
		word, link, linked := strings.Cut(word, ":")
		if linked {
			declared.Requirements = append(declared.Requirements, inventory.Requirement{ID: link})
		}
		if _, sub, ok := strings.Cut(word, "/"); ok {
			t := &declared.Tests[len(declared.Tests)-1]
			t.Subtests = append(t.Subtests, inventory.Subtest{Name: sub, Parent: sub[:max(0, strings.LastIndex(sub, "/"))], Owed: true})
			if linked {
				t.SubtestLinks = append(t.SubtestLinks, inventory.SubtestLink{Requirement: link, Subtest: sub})
			}
			continue
		}
		name, runner, isMethod := strings.Cut(word, "@")
		t := inventory.Test{ID: "p." + name, Package: "p", Name: name, Kind: inventory.KindTest, File: "p/a_test.go", Line: line + 1}
		t.Covers = strings.Fields(link)
		if isMethod {
			t.Kind = inventory.KindMethod
			t.Runners = strings.Split(runner, ",")
		}
		declared.Tests = append(declared.Tests, t)
	}
	return declared
}

// execute reads joinCase.ran: it adds the executions, and returns their events.
func execute(ran string, observed *obs) (stream []byte) {
	ends := map[byte]events.Action{'+': events.Pass, '-': events.Fail, '~': events.Skip}
	lines := 0
	for _, words := range strings.FieldsFunc(ran, func(r rune) bool { return r == '|' }) {
		x := observation.Execution{Package: "p", Dir: "p", FirstEvent: lines}
		var open []string
		emit := func(e events.Event) {
			e.Test = strings.Join(open, "/")
			line, _ := json.Marshal(e) // It has only strings and a zero.
			stream = append(append(stream, line...), '\n')
			lines++
			x.Events++
		}
		say := func(text string) { emit(events.Event{Action: events.Output, Output: text + "\n"}) }
		end := func(mark byte) {
			if mark != '?' {
				emit(events.Event{Action: ends[mark]})
			}
			open = open[:len(open)-1]
		}
		for word := range strings.FieldsSeq(words) {
			last := word[len(word)-1]
			switch key, value, _ := strings.Cut(word, "="); key {
			case "PASS":
				say(word)
				emit(events.Event{Action: events.Pass})
			case "FAIL":
				say(word)
				emit(events.Event{Action: events.Fail})
				x.Exit.Code = cmp.Or(x.Exit.Code, 1)
			case "exit":
				x.Exit.Code = int(last - '0')
			case "retry":
				x.Attempt = int(last - '0')
			case "covers":
				emit(events.Event{Action: events.Attr, Key: key, Value: value})
			case "pause":
				emit(events.Event{Action: events.Pause})
			case "panic":
				say("panic: boom")
			case "timeout":
				say("panic: test timed out after 1s")
			case "race":
				say("WARNING: DATA RACE")
			case ")+", ")-", ")~", ")?":
				end(last)
			default:
				if ends[word[0]] != "" {
					open = append(open, word[1:])
					end(word[0])
					continue
				}
				open = append(open, word[:len(word)-1])
				emit(events.Event{Action: events.Run})
				if last != '(' {
					end(last)
				}
			}
		}
		observed.Executions = append(observed.Executions, x)
	}
	return stream
}
