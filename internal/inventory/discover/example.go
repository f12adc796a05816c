package discover

import (
	"go/ast"
	"go/doc"
	"regexp"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

var UncheckedExample = finding.Rule{
	Code: "unchecked-example", Severity: finding.Error, Decided: finding.Statically,
	What:   "An example has an output comment that go does not recognise.",
	Why:    "go runs an example only if the last comment inside it starts with `Output:` or `Unordered output:`.",
	Remedy: "Correct the comment. If the example is not meant to run, word it otherwise, as in `Sample output:`.",
}

// ExampleOutputs maps each example to what its output comment demands, or to "" if it has none.
func (f File) ExampleOutputs() map[string]string {
	// go/doc assembles a playground program for each example of a _test package,
	// which is costly and of no use here.
	plain := &ast.File{Name: ast.NewIdent("p"), Decls: f.Syntax.Decls, Comments: f.Syntax.Comments}
	outputs := map[string]string{}
	for _, example := range doc.Examples(plain) {
		outputs["Example"+example.Name] = ""
		if example.Output != "" || example.EmptyOutput {
			outputs["Example"+example.Name] = strconv.FormatBool(example.Unordered) + strings.TrimSpace(example.Output)
		}
	}
	return outputs
}

var nearOutput = regexp.MustCompile(`(?im)^(//|/\*)?[ \t]*(unordered\s*)?` +
	`(outputs?|o[ut]put|ouptut|outptu|outpt|oputput|outout|out put)[ \t]*(:|;|：|$)`)

// NearOutputs finds what was meant as the output comment of an example that go only compiles. Each message continues its name.
func (f File) NearOutputs(fn *ast.FuncDecl) (found []finding.Finding) {
	report := func(at ast.Node, problem, remedy string) {
		found = append(found, f.finding(UncheckedExample, at, "is never run: its output comment "+problem, remedy))
	}
	inside := syntax.CommentsIn(f.Syntax, fn.Body)
	for i, group := range inside {
		for j, comment := range group.List {
			// Without a colon the word may be a heading over the code that prints.
			m := nearOutput.FindStringSubmatch(comment.Text)
			afterCode := len(fn.Body.List) > 0 && comment.Pos() > fn.Body.List[len(fn.Body.List)-1].End()
			switch exact := syntax.IsOutput(group); {
			case m == nil || !afterCode && !exact:
				continue
			case exact && i < len(inside)-1:
				report(comment, "is followed by another comment", "Make the output comment the last one in the function.")
			case j > 0:
				report(comment, "does not start its block of comments", "Put a blank line before `// Output:`.")
			default:
				report(comment, "is misspelt", "Write exactly `// Output:` or `// Unordered output:`.")
			}
			return found
		}
	}
	for _, group := range f.Syntax.Comments {
		if group.Pos() >= fn.End() && f.Line(group.Pos()) <= f.Line(fn.End())+1 && syntax.IsOutput(group) {
			report(group, "stands after the closing brace", "Move the output comment inside the function.")
		}
	}
	return found
}
