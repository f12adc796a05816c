package discover

import (
	"fmt"
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
	"github.com/canonrun/canonrun/internal/manifest"
)

var BadDirective = finding.Rule{
	Code: "bad-directive", Severity: finding.Error, Decided: finding.Statically,
	What:   "A //canonrun: directive is mistyped, contradicts another, or belongs to no test.",
	Why:    "It would silently say nothing, and a link or a level would be missing from the evidence.",
	Remedy: "Write //canonrun:covers, level, scope, real or simulated, with no space after the slashes, directly above the test.",
}

var (
	directiveNames = []string{"covers", "level", "real", "scope", "simulated"}
	// directiveLike matches a directive, and the ways to mistype one.
	directiveLike = regexp.MustCompile(`^(?://|/\*)(\s*)([Cc][A-Za-z-]{4,9})(\s*:\s*|\s+)([\w-]*):?\s*(?s:(.*?))\s*(?:\*/)?$`)
)

// A directive is one //canonrun: line.
type directive struct{ name, argument string }

// readDirective returns a problem for a comment that was meant as a directive and is not one.
func readDirective(comment string) (d directive, problem string) {
	if rest := strings.TrimLeft(comment[2:], " \t"); !syntax.HasAnyPrefix(rest, "ca", "Ca", "CA", "cn", "conon") {
		return d, ""
	}
	if plain, ok := plainDirective(comment); ok {
		return plain, ""
	}

	m := directiveLike.FindStringSubmatch(comment)
	if m == nil || finding.Nearest(m[2], []string{"canonrun"}) == "" {
		return d, ""
	}
	name := m[4]
	known := slices.Contains(directiveNames, m[4])
	switch {
	case strings.HasPrefix(comment, "//canonrun:"+name) && known && len(inventory.SplitIDs(m[5])) == 0:
		return d, "//canonrun:" + name + " says nothing"
	case strings.HasPrefix(comment, "//canonrun:"+name) && known:
		return directive{name, strings.Join(strings.Fields(m[5]), " ")}, ""
	// With a space before it and no colon, it is a sentence about canonrun.
	case known && (m[1] == "" || strings.Contains(m[3], ":")):
		return d, "this is no directive until it starts exactly //canonrun:" + name
	// Two slips at once, as in "// canonrun:cover", are still no sentence.
	case m[1] == "" && m[2] == "canonrun" && strings.Contains(m[3], ":"), m[3] == ":" && finding.Nearest(name, directiveNames) != "":
		return d, fmt.Sprintf("there is no directive %q%s", name, finding.Suggest(name, directiveNames))
	}
	return d, ""
}

// plainDirective reads one that is written just as the manual shows. Nearly all are, and directiveLike is slow.
func plainDirective(comment string) (directive, bool) {
	head, argument, _ := strings.Cut(comment, " ")
	name, ok := strings.CutPrefix(head, "//canonrun:")
	argument = strings.Join(strings.Fields(argument), " ")
	known := ok && slices.Contains(directiveNames, name)
	if !known || strings.HasSuffix(argument, "*/") || len(inventory.SplitIDs(argument)) == 0 {
		return directive{}, false
	}
	return directive{name, argument}, true
}

// directives holds what those of a file or a test say.
type directives struct {
	manifest.Class
	covers []string
	// lines holds where they stand.
	lines []int
}

func (f *sourceFile) badDirective(line int, problem string) {
	if inventory.IsTestFile(f.Path) {
		f.pkg.report(BadDirective.New(problem).At(f.Path, line))
	}
}

func (f *sourceFile) directivesOf(groups ...*ast.CommentGroup) (s directives) {
	for _, group := range groups {
		if group == nil {
			continue
		}
		for _, comment := range group.List {
			if d, _ := readDirective(comment.Text); d.name != "" {
				s.lines = append(s.lines, f.code.Line(comment.Pos()))
				if problem := s.add(d); problem != "" {
					f.badDirective(f.code.Line(comment.Pos()), problem)
				}
			}
		}
	}
	return s
}

func (s *directives) add(d directive) (problem string) {
	parts := func(have []string) []string {
		for part := range strings.SplitSeq(d.argument, ",") {
			part = strings.TrimSpace(part)
			if part != "" {
				have = append(have, part)
			}
		}
		return syntax.SortedSet(have)
	}
	switch d.name {
	case "covers":
		s.covers = append(s.covers, inventory.SplitIDs(d.argument)...)
	case "scope":
		s.Scope = strings.TrimSpace(s.Scope + " " + d.argument)
	case "real":
		s.Real = parts(s.Real)
	case "simulated":
		s.Simulated = parts(s.Simulated)
	case "level":
		level, err := manifest.NormalLevel(d.argument)
		if err != nil {
			return fmt.Sprintf("the level %q %v", d.argument, err)
		} else if s.Level != "" && s.Level != level {
			return fmt.Sprintf("a test has one level, and this one is already %s", s.Level)
		}
		s.Level = level
	}
	if part := s.Contradiction(); part != "" && (d.name == "real" || d.name == "simulated") {
		return fmt.Sprintf("%q is both real and simulated", part)
	}
	return ""
}

// readFileDirectives takes those above the package clause, and notes where the others stand.
func (f *sourceFile) readFileDirectives(role manifest.Class) {
	var above []*ast.CommentGroup
	for _, group := range f.code.Syntax.Comments {
		if group.Pos() < f.code.Syntax.Package {
			above = append(above, group)
		}
		for _, comment := range group.List {
			if d, problem := readDirective(comment.Text); problem != "" {
				f.badDirective(f.code.Line(comment.Pos()), problem)
			} else if d.name != "" && group.Pos() > f.code.Syntax.Package {
				f.unclaimed = append(f.unclaimed, f.code.Line(comment.Pos()))
			}
		}
	}
	f.defaults = f.directivesOf(above...)
	f.defaults.Class = f.defaults.Over(role)
}

// inherit applies the defaults of the test's file and role. What is only compiled
// takes no link from its file: it would keep the requirement from being verified.
func (file *sourceFile) inherit(t *inventory.Test) {
	if t.Runs() {
		t.Covers = slices.Concat(t.Covers, file.defaults.covers)
	}
	t.Class = t.Over(file.defaults.Class)
	t.Covers = syntax.SortedSet(t.Covers)
}

// claim notes that the directives on these lines belong to a test.
func (f *sourceFile) claim(lines []int) {
	f.unclaimed = slices.DeleteFunc(f.unclaimed, func(line int) bool { return slices.Contains(lines, line) })
}

// reportStrayDirectives finds those that belong to no test, and so would silently say nothing.
func (r *sourcePackage) reportStrayDirectives() {
	for _, f := range r.testFiles {
		for _, line := range f.unclaimed {
			r.report(BadDirective.New("this directive belongs to no test").At(f.Path, line).
				Fix("Put it directly above a test, with no blank line between, or above the package clause."))
		}
	}
}
