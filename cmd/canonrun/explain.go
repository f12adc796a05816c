package main

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/reuse"
	"github.com/canonrun/canonrun/internal/traceability"
)

func explainCommand(cmd *cobra.Command) action {
	newRequest := requestFlags(cmd, "C", "profile", "tags", "race", "reuse")
	cmd.ValidArgs = rulebook.All.Names()
	return func(ctx context.Context, args []string, p process) (status, error) {
		var text string
		var err error
		if len(args) == 0 {
			text = report.Rules()
		} else if rule, ok := ruleNamed(args[0]); ok {
			text = report.Rule(rule)
		} else {
			text, err = explainName(ctx, p, newRequest(p), args[0])
		}
		if err == nil {
			_, err = io.WriteString(p.stdout, text)
		}
		return statusPassed, err
	}
}

// ruleNamed also takes a code in the brackets that findings print around it.
func ruleNamed(name string) (finding.Rule, bool) {
	return rulebook.All.Lookup(finding.Code(strings.Trim(name, "[]")))
}

// explainName explains the requirement that has this id, or else the tests that it names.
func explainName(ctx context.Context, p process, request load.Request, name string) (string, error) {
	given, _ := flags.Read(request.Settings...) // The collection checks them.
	request.Settings = append(request.Settings, flags.ParseWord("-collect-only", ""), flags.ParseWord("-static", ""))
	collection, err := gate.Collect(ctx, request)

	known := rulebook.All.Names()
	if err == nil {
		for _, r := range collection.Inventory.Requirements {
			if r.ID == name {
				return report.Requirement(r, collection.Inventory, lastRecord(p, given.Dir)), nil
			}
			known = append(known, r.ID)
		}
	}
	looksLikeCode := strings.Contains(name, "-") && !strings.ContainsAny(name, "./ ")
	noSuchCode := flags.Usagef("there is no code %q%s; `canonrun explain` lists them", name, finding.Suggest(name, known))
	if err != nil && looksLikeCode {
		return "", noSuchCode
	} else if err != nil {
		return "", err
	}

	inv := collection.Inventory
	var tests []inventory.Test
	for _, t := range inv.Tests {
		known = append(known, t.Name)
		if namesTest(name, t.ID) {
			tests = append(tests, t)
		}
	}
	var related []finding.Finding
	for _, f := range inv.Findings {
		if namesTest(name, f.Test) {
			related = append(related, f)
		}
	}
	if len(tests)+len(related) > 0 {
		return report.Why(tests, related, inv, testNotes(p, request, collection.Reuse)), nil
	}

	if looksLikeCode {
		return "", noSuchCode
	}
	hint := finding.Suggest(name, known)
	if hint == "" && !inv.Admitted {
		hint = "; the suite is refused, and `canonrun --collect-only --static` says why"
	}
	return "", flags.Usagef("%q is neither a code nor a test under %s%s", name, collection.Root, hint)
}

// lastRecord returns nil if there is no last run that can be read.
func lastRecord(p process, dir string) *traceability.Record {
	run, err := p.runFolder(dir, nil)
	if err != nil {
		return nil
	}
	trace, err := verify.Rebuild(run)
	if err != nil {
		return nil
	}
	return trace.Record
}

// testNotes returns a function that gives up to three notes for a test: its recent outcomes, what became of its package
// in the run that --reuse names (by default the last), and what --reuse would do with that now.
func testNotes(p process, request load.Request, plan *reuse.Plan) func(inventory.Test) []string {
	given, _ := flags.Read(request.Settings...) // The collection has checked them.
	account := reuse.Account(cmp.Or(given.Reuse, verify.Last), given.Dir, request.Environ)
	recent := recentOutcomes(p, given.Dir)
	return func(t inventory.Test) []string {
		notes := []string{recent[t.ID], account[t.Dir()], plan.Outlook(t.Dir())}
		return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	}
}

// namesTest reports whether the user's words name the id: all of it, or its end, or a subtest of it.
func namesTest(words, id string) bool {
	for {
		if inventory.Names(words, id) {
			return true
		}
		cut := strings.LastIndexByte(words, '/')
		if cut < 0 {
			return false
		}
		words = words[:cut]
	}
}
