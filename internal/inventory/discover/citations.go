package discover

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// citations holds the manifest's patterns for the ids that tests name.
type citations []*regexp.Regexp

func compileCitations(patterns []string) (c citations, err error) {
	for _, pattern := range patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, err
		}
		c = append(c, compiled)
	}
	return c, nil
}

// in returns the ids that a text cites. Each result is the template with an ID and a Prefix filled in.
func (c citations) in(text string, template inventory.Citation) (found []inventory.Citation) {
	for _, pattern := range c {
		found = append(found, citedBy(pattern, text, template)...)
	}
	return found
}

// citedBy is citations.in for one pattern. The last group of a match lists the ids. A group before it gives their prefix.
func citedBy(pattern *regexp.Regexp, text string, template inventory.Citation) (found []inventory.Citation) {
	isSeparator := func(r rune) bool { return r == ',' || unicode.IsSpace(r) }
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		groups := match
		if len(match) > 1 {
			groups = match[1:]
		}
		// The groups of the alternatives that did not match are empty.
		groups = slices.DeleteFunc(groups, func(group string) bool { return group == "" })
		if len(groups) == 0 {
			continue
		}

		cited := template
		if len(groups) > 1 {
			cited.Prefix = groups[0]
		}
		// The name of a function cannot hold a comma, so two underscores stand for one.
		list := strings.ReplaceAll(groups[len(groups)-1], "__", ",")
		for id := range strings.FieldsFuncSeq(list, isSeparator) {
			cited.ID = strings.TrimRight(id, "._")
			if cited.ID != "" {
				found = append(found, cited)
			}
		}
	}
	return found
}

// citedInComments reads a function's doc comment, and those in its body.
func (f *sourceFile) citedInComments(doc *ast.CommentGroup, body *ast.BlockStmt) (found []inventory.Citation) {
	if len(f.pkg.citations) == 0 {
		return nil
	}
	for _, group := range append([]*ast.CommentGroup{doc}, syntax.CommentsIn(f.code.Syntax, body)...) {
		found = append(found, f.pkg.citations.in(strings.TrimSpace(group.Text()), inventory.Citation{})...)
	}
	return found
}

// inNames reads the name of a test, and those of its subtests.
func (c citations) inNames(t *inventory.Test) []inventory.Citation {
	if len(c) == 0 {
		return nil
	}
	name := t.Name
	if t.Kind == inventory.KindMethod {
		_, name, _ = strings.Cut(name, ".")
	}
	found := c.in(name, inventory.Citation{InName: true})

	for _, sub := range t.Subtests {
		own := strings.TrimPrefix(sub.Name, sub.Parent+"/")
		template := inventory.Citation{InName: true, Subtest: sub.Name}
		for _, pattern := range c {
			cited := citedBy(pattern, own, template)
			if len(cited) == 0 { // go writes an underscore for each space.
				cited = citedBy(pattern, strings.ReplaceAll(own, "_", " "), template)
			}
			found = append(found, cited...)
		}
	}
	return found
}
