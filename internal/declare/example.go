package declare

import (
	"fmt"
	"go/ast"
	"regexp"

	"github.com/canonrun/canonrun/internal/declare/typed"
	"github.com/canonrun/canonrun/internal/finding"
)

var UncheckedExample = finding.Rule{
	Code: "unchecked-example", Severity: finding.Error, Decided: finding.Statically,
	What:   "An example has an output comment that go does not recognise.",
	Why:    "go runs an example only if the last comment inside it starts with `Output:` or `Unordered output:`.",
	Remedy: "Correct the comment. If the example is not meant to run, word it otherwise, as in `Sample output:`.",
}

var nearOutput = regexp.MustCompile(`(?im)^(//|/\*)?[ \t]*(unordered\s*)?` +
	`(outputs?|o[ut]put|ouptut|outptu|outpt|oputput|outout|out put)[ \t]*(:|;|：|$)`)

// checkUnchecked is for an example that go only compiles.
func (f *sourceFile) checkUnchecked(fn *ast.FuncDecl) {
	report := func(at ast.Node, problem, remedy string) {
		message := fmt.Sprintf("%s is never run: its output comment %s", fn.Name.Name, problem)
		f.pkg.report(f.lookAlike(UncheckedExample, at, fn.Name.Name, message).Fix(remedy))
	}
	inside := typed.CommentsIn(f.code.Syntax, fn.Body)
	for i, group := range inside {
		for j, comment := range group.List {
			// Without a colon the word may be a heading over the code that prints.
			m := nearOutput.FindStringSubmatch(comment.Text)
			afterCode := len(fn.Body.List) > 0 && comment.Pos() > fn.Body.List[len(fn.Body.List)-1].End()
			switch exact := typed.IsOutput(group); {
			case m == nil || !afterCode && !exact:
				continue
			case exact && i < len(inside)-1:
				report(comment, "is followed by another comment", "Make the output comment the last one in the function.")
			case j > 0:
				report(comment, "does not start its block of comments", "Put a blank line before `// Output:`.")
			default:
				report(comment, "is misspelt", "Write exactly `// Output:` or `// Unordered output:`.")
			}
			return
		}
	}
	for _, group := range f.code.Syntax.Comments {
		if group.Pos() >= fn.End() && f.code.Line(group.Pos()) <= f.code.Line(fn.End())+1 && typed.IsOutput(group) {
			report(group, "stands after the closing brace", "Move the output comment inside the function.")
		}
	}
}
