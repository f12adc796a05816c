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

// in returns what a text cites, each as a copy of like. A match's last group lists ids, and of two the first starts their prefix.
func (c citations) in(text string, like inventory.Citation) (found []inventory.Citation) {
	for _, pattern := range c {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			groups := match[min(1, len(match)-1):]
			// The groups of the alternatives that did not match are empty.
			if groups = slices.DeleteFunc(groups, func(group string) bool { return group == "" }); len(groups) == 0 {
				continue
			}
			cited := like
			if len(groups) > 1 {
				cited.Prefix = groups[0]
			}
			list := strings.ReplaceAll(groups[len(groups)-1], "__", ",")
			for id := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
				if cited.ID = strings.TrimRight(id, "._"); cited.ID != "" {
					found = append(found, cited)
				}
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
		like := inventory.Citation{InName: true, Subtest: sub.Name}
		for i := range c {
			cited := c[i:i+1].in(own, like)
			if len(cited) == 0 { // go writes an underscore for each space.
				cited = c[i:i+1].in(strings.ReplaceAll(own, "_", " "), like)
			}
			found = append(found, cited...)
		}
	}
	return found
}
