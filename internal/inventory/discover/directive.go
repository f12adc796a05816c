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

// readDirective returns the zero directive for any other comment, with a problem if that was meant as a directive.
func readDirective(comment string) (d directive, problem string) {
	// Most comments are ruled out without the regular expression.
	if rest := strings.TrimLeft(comment[2:], " \t"); !syntax.HasAnyPrefix(rest, "ca", "Ca", "CA", "cn", "conon") {
		return d, ""
	}
	if plain, ok := plainDirective(comment); ok {
		return plain, ""
	}

	match := directiveLike.FindStringSubmatch(comment)
	if match == nil {
		return d, ""
	}
	leadingSpace := match[1]
	tool := match[2]
	separator := match[3]
	name := match[4]
	argument := match[5]
	if finding.Nearest(tool, []string{"canonrun"}) == "" {
		return d, ""
	}

	known := slices.Contains(directiveNames, name)
	if known && strings.HasPrefix(comment, "//canonrun:"+name) {
		if len(inventory.SplitIDs(argument)) == 0 {
			return d, "//canonrun:" + name + " says nothing"
		}
		return directive{name, strings.Join(strings.Fields(argument), " ")}, ""
	}

	// What is left is a mistyped directive, or a sentence such as "// canonrun covers this": one with a leading space and no colon.
	hasColon := strings.Contains(separator, ":")
	if known && (leadingSpace == "" || hasColon) {
		return d, "this is no directive until it starts exactly //canonrun:" + name
	}
	onlyNameIsWrong := leadingSpace == "" && tool == "canonrun" && hasColon
	nameIsNear := separator == ":" && finding.Nearest(name, directiveNames) != "" // As in "// canonrun:cover".
	if onlyNameIsWrong || nameIsNear {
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

// directives holds what the directives of one file or test say together.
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

// directivesOf reads the directives in some comments, and reports those that are invalid or contradict another.
func (f *sourceFile) directivesOf(groups ...*ast.CommentGroup) (all directives) {
	for _, group := range groups {
		if group == nil {
			continue
		}
		for _, comment := range group.List {
			d, _ := readDirective(comment.Text) // readFileDirectives reports the mistyped ones.
			if d.name == "" {
				continue
			}
			line := f.code.Line(comment.Pos())
			all.lines = append(all.lines, line)
			if problem := all.add(d); problem != "" {
				f.badDirective(line, problem)
			}
		}
	}
	return all
}

func (s *directives) add(d directive) (problem string) {
	switch d.name {
	case "covers":
		s.covers = append(s.covers, inventory.SplitIDs(d.argument)...)
	case "scope":
		s.Scope = strings.TrimSpace(s.Scope + " " + d.argument)
	case "real":
		s.Real = addParts(s.Real, d.argument)
	case "simulated":
		s.Simulated = addParts(s.Simulated, d.argument)
	case "level":
		level, err := manifest.NormalLevel(d.argument)
		if err != nil {
			return fmt.Sprintf("the level %q %v", d.argument, err)
		}
		if s.Level != "" && s.Level != level {
			return fmt.Sprintf("a test has one level, and this one is already %s", s.Level)
		}
		s.Level = level
	}
	if part := s.Contradiction(); part != "" && (d.name == "real" || d.name == "simulated") {
		return fmt.Sprintf("%q is both real and simulated", part)
	}
	return ""
}

// addParts adds the items of a comma-separated list to a sorted set.
func addParts(parts []string, list string) []string {
	for part := range strings.SplitSeq(list, ",") {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return syntax.SortedSet(parts)
}

// readFileDirectives makes the directives above the package clause the file's defaults. It notes the lines
// of the others, each of which a test must claim, and reports those that are mistyped.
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

// inherit applies the defaults of the test's file and role. A test that is only compiled does not
// cover its file's requirements: it never passes, so they could never be verified.
func (f *sourceFile) inherit(t *inventory.Test) {
	if t.Runs() {
		t.Covers = slices.Concat(t.Covers, f.defaults.covers)
	}
	t.Class = t.Over(f.defaults.Class)
	t.Covers = syntax.SortedSet(t.Covers)
}

// claim notes that the directives on these lines belong to a test.
func (f *sourceFile) claim(lines []int) {
	f.unclaimed = slices.DeleteFunc(f.unclaimed, func(line int) bool { return slices.Contains(lines, line) })
}

// reportStrayDirectives reports the directives that no test has claimed, which would silently say nothing.
func (r *sourcePackage) reportStrayDirectives() {
	for _, f := range r.testFiles {
		for _, line := range f.unclaimed {
			r.report(BadDirective.New("this directive belongs to no test").At(f.Path, line).
				Fix("Put it directly above a test, with no blank line between, or above the package clause."))
		}
	}
}
