package drift

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// stateOf builds a tree from declarations such as "p/a_test.go TestA role=pinned code=2; p/b_test.go TestB".
// A file with no test's name is a support file. The one requirement, R-1, says the value of text.
func stateOf(declarations string) State {
	m := &manifest.Manifest{Roles: []manifest.Role{{Name: "pinned", Pinned: true}, {Name: "unit"}}}
	suite := new(inventory.Suite)
	requirement := inventory.Requirement{ID: "R-1"}
	for declaration := range strings.SplitSeq(declarations, ";") {
		words := strings.Fields(declaration)
		settings := map[string]string{}
		if len(words) == 0 {
			continue
		}
		for _, word := range words {
			key, value, _ := strings.Cut(word, "=")
			settings[key] = cmp.Or(value, "yes")
		}
		dir := path.Dir(words[0])
		f := &inventory.File{Path: words[0], Role: cmp.Or(settings["role"], "unit"), Constraint: settings["build"]}
		f.Main = inventory.Main(settings["main"])
		if len(words) > 1 && strings.HasPrefix(words[1], "Test") {
			test := &inventory.Test{
				ID: "m/" + dir + "." + words[1], Package: "m/" + dir, Name: words[1], File: f.Path, Role: f.Role, Constraint: f.Constraint,
				Fingerprint: cmp.Or(settings["code"], words[1]), Covers: strings.Fields(settings["covers"]), Inert: settings["inert"] != "",
			}
			for _, name := range strings.Fields(settings["subtest"]) {
				test.Subtests = append(test.Subtests, inventory.Subtest{Name: name})
			}
			f.Tests = append(f.Tests, test)
		}
		if suite.Package(dir) == nil {
			suite.Packages = append(suite.Packages, &inventory.Package{Dir: dir})
		}
		suite.Package(dir).Files = append(suite.Package(dir).Files, f)
		requirement.Text += settings["text"]
		m.Exclude = append(m.Exclude, strings.Fields(settings["exclude"])...)
	}
	return NewState(m, tree.Modules{{Dir: ".", Path: "m"}}, suite, nil, []inventory.Requirement{requirement})
}

func since(t *testing.T, s State, base Base, lock *manifest.Lock) *Branch {
	t.Helper()
	b, err := s.Since(base, lock, nil)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func everywhere(string) bool { return true }

func codes(findings []finding.Finding) string {
	var names []string
	for _, f := range findings {
		names = append(names, string(f.Code))
	}
	return strings.Join(slices.Sorted(slices.Values(names)), " ")
}

func check(s State, lock *manifest.Lock) string {
	s.MarkSuspects(lock)
	return codes(s.Check(lock, everywhere))
}

// listed names the list of each entry of a diff.
func listed(d *Diff) string {
	var names []string
	for name, entries := range map[string][]Entry{
		"added": d.Added, "removed": d.Removed, "renamed": d.Renamed, "moved": d.Moved, "edited": d.Edited, "reassigned": d.Reassigned,
		"constrained": d.Constrained, "unlinked": d.Unlinked, "silenced": d.Silenced, "subtest": d.RemovedSubtests,
	} {
		names = append(names, slices.Repeat([]string{name}, len(entries))...)
	}
	return strings.Join(slices.Sorted(slices.Values(names)), " ")
}

// TestEachChange follows a change through Check, Diff, Update and Since.
func TestEachChange(t *testing.T) {
	const a, other = "p/a_test.go TestA", "p/z_test.go TestZ;"
	for _, c := range []struct {
		name, before, after string
		findings, diff      string
		// needsReason is the fate that the lock must record with a reason, if any.
		needsReason manifest.Fate
	}{
		{"nothing", a, a, "", "", ""},
		{"added", "", a, "test-added", "added", ""},
		{"removed", a, "", "test-removed", "removed", manifest.Removed},
		{"renamed", a, "p/a_test.go TestB code=TestA", "test-added test-removed", "renamed", manifest.Renamed},
		{"replaced", a, "p/a_test.go TestB", "test-added test-removed", "added removed", manifest.Removed},
		{"another file", a, "p/b_test.go TestA", "package-drift", "moved", ""},
		{"another package", a, "q/a_test.go TestA", "package-drift test-added test-removed", "moved", manifest.Moved},
		{"edited", a, a + " code=2", "", "edited", ""},
		{"edited while pinned", a + " role=pinned", a + " role=pinned code=2", "test-changed", "edited", manifest.Edited},
		{"another role", a, a + " role=pinned", "role-drift", "reassigned", manifest.Reassigned},
		{"a new constraint", a, a + " build=slow", "package-drift", "constrained", manifest.Constrained},
		{"a lifted constraint", a + " build=slow", a, "package-drift", "constrained", ""},
		{"silenced", a, a + " inert", "test-removed", "silenced", manifest.Silenced},
		{"no longer inert", a + " inert", a, "test-added", "", ""},
		{"linked", a, a + " covers=R-1", "test-changed", "", ""},
		{"unlinked", a + " covers=R-1", a, "test-changed", "unlinked", manifest.Unlinked},
		{"a subtest is gone", a + " subtest=x", a, "", "subtest", ""},
		{"a new TestMain", a, a + " main", "package-drift", "", ""},
		{"a new support file", "", "p/s_test.go", "package-drift", "", ""},
		{"a support file's role", "p/s_test.go", "p/s_test.go role=pinned", "role-drift", "", ""},
		{"the manifest", a + " exclude=gen", a, "manifest-drift", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			before := stateOf(other + c.before)
			after := stateOf(other + c.after)
			base := Base{Name: "main", Tests: copies(before.Tests), Manifest: before.Manifest, Lock: before.Lock}
			if got := check(after, before.Lock); got != c.findings {
				t.Errorf("Check found %q, want %q", got, c.findings)
			}
			if got := listed(since(t, after, base, nil).Diff()); got != c.diff {
				t.Errorf("Diff lists %q, want %q", got, c.diff)
			}
			if found := since(t, after, base, after.Lock).Check(everywhere); (len(found) > 0) != (c.needsReason != "") {
				t.Errorf("with a lock written from nothing, the branch has %q", codes(found))
			}
			request := Request{History: func() []inventory.Test { return copies(before.Tests) }}
			u, err := after.Update(before.Lock, request)
			if err != nil || (u.Lock == nil) != (c.needsReason != "") {
				t.Fatalf("without a reason, Update gave %+v, %v", u, err)
			}
			if c.needsReason != "" {
				request.Reason = "why"
				u, err = after.Update(before.Lock, request)
				if err != nil || len(u.Lock.Dispositions) != 1 || u.Lock.Dispositions[0].Fate != c.needsReason {
					t.Fatalf("Update gave %+v, %v; want one test %s", u.Lock, err, c.needsReason)
				}
			}
			if got := check(after, u.Lock) + codes(since(t, after, base, u.Lock).Check(everywhere)); got != "" {
				t.Errorf("the new lock leaves %q", got)
			}
		})
	}
}

func TestCheckPassesOverFoldersThatAreNotSelected(t *testing.T) {
	lock := stateOf("p/a_test.go TestA; q/a_test.go TestA").Lock
	found := stateOf("p/a_test.go TestA; p/b_test.go TestB").Check(lock, func(dir string) bool { return dir == "p" })
	if got := codes(found); got != "test-added" {
		t.Errorf("found %q, want test-added alone", got)
	}
}

func TestOnlyAReviewClearsASuspectLink(t *testing.T) {
	const test = "p/a_test.go TestA covers=R-1 text="
	for reviewed, want := range map[string]string{"": "suspect-link", "R-1": ""} {
		u, err := stateOf(test+"new").Update(stateOf(test+"old").Lock, Request{Reviewed: strings.Fields(reviewed)})
		if err != nil {
			t.Fatal(err)
		}
		if got := check(stateOf(test+"new"), u.Lock); got != want {
			t.Errorf("after a review of %q: found %q, want %q", reviewed, got, want)
		}
	}
}

func TestDeclaredRenames(t *testing.T) {
	before := stateOf("p/a_test.go TestA")
	after := stateOf("p/a_test.go TestB")
	for renamed, valid := range map[string]bool{"TestA=TestB": true, "m/p.TestA=p.TestB": true, "TestA": false, "TestX=TestB": false} {
		u, err := after.Update(before.Lock, Request{Reason: "why", Renamed: []string{renamed}, History: func() []inventory.Test { return nil }})
		if (err == nil) != valid {
			t.Fatalf("%s: error %v", renamed, err)
		} else if !valid {
			continue
		}
		got := since(t, after, Base{Tests: copies(before.Tests), Manifest: before.Manifest}, u.Lock).Diff().Renamed
		if len(got) != 1 || got[0].ID != "m/p.TestB" || got[0].OldID != "m/p.TestA" || got[0].Reason != "why" {
			t.Errorf("%s: renamed %+v", renamed, got)
		}
	}
}

func TestLoosened(t *testing.T) {
	const profile, waiver = "[[profile]]\nname = 'p'\n", "[[waiver]]\nrule = 'test-added'\nreason = 'x'\n"
	const role = "[[role]]\nname = 'r'\npaths = ['**']\n"
	parse := func(text string) *manifest.Manifest {
		m, problems := manifest.Parse(fmt.Appendf(nil, "version = 1\n%s", text), Rules)
		if m == nil {
			t.Fatalf("%q: %v", text, problems)
		}
		return m
	}
	// Going from strict to loose loosens one thing, whose sentence holds names. The way back loosens nothing.
	for _, c := range []struct{ strict, loose, names string }{
		{"exclude = ['gen/a']", "exclude = ['gen']", "gen"},
		{"requirements = ['r.md']", "", "r.md"},
		{"support_files = []", "", "support_files"},
		{"support_files = []", "support_files = ['s_test.go']", "s_test.go"},
		{"reuse.ignore_paths = ['web/a']", "reuse.ignore_paths = ['web/**']", "ignore_paths now covers web"},
		{"reuse.ignore_env = ['A']", "reuse.ignore_env = ['A', 'BUILD']", "ignore_env now names BUILD"},
		{role + "pinned = true", role, "pinned"},
		{"", "[rules]\ntest-added = 'warn'", "test-added"},
		{role, role + "rules = { test-added = 'off' }", "role r"},
		{profile, profile + "rules = { test-added = 'off' }", "profile p"},
		{profile, "", "profile p"},
		{profile + "race = true", profile, "race"},
		{profile, profile + "short = true", "short"},
		{profile + "tags = ['db']", profile, "db"},
		{"", waiver + "tests = ['m.TestA']", "m.TestA"},
		{waiver + "paths = ['p']", waiver, "everything"},
		{waiver + "expires = 2030-01-01", waiver + "expires = 2031-01-01", "test-added"},
	} {
		strict := parse(c.strict)
		loose := parse(c.loose)
		if got := loosened(strict, loose, Rules); len(got) != 1 || !strings.Contains(got[0], c.names) {
			t.Errorf("%q to %q: got %q, want one that names %s", c.strict, c.loose, got, c.names)
		}
		if got := loosened(loose, strict, Rules); len(got) > 0 {
			t.Errorf("%q to %q: got %q, want nothing", c.loose, c.strict, got)
		}
	}
}

func copies(tests []*inventory.Test) (all []inventory.Test) {
	for _, t := range tests {
		all = append(all, *t)
	}
	return all
}
