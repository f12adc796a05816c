package weakening

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
)

// mostSteps and deepest bound the reading of one test. What a larger test seems to lose is only a doubt.
const (
	mostSteps = 2_000_000
	deepest   = 12
)

// A walker reads one test as if it ran: it enters the helpers, and goes through a table once for each row.
type walker struct {
	*reader
	*test
	globals map[ast.Node]*value
	steps   int
	scopes  []scope
	// guards holds the conditions under which the current statement is reached.
	guards []guard
	frames []*frame
	row    *row
	// repeated counts the open loops whose rounds are not known.
	repeated int
	// failed says that the test has failed already on this path.
	failed bool
	// recovers counts the calls of recover.
	recovers int
	// checked holds the texts of the values that some check has looked at.
	checked map[string]bool
}

// step counts one step of the walk, and reports whether it is within the bound.
func (w *walker) step() bool {
	w.steps++
	return w.steps <= mostSteps
}

type scopeKind int

const (
	inBranch scopeKind = iota
	inRound
	inBreakable
	inFunction
	inTest
)

// A scope is something that control can leave.
type scope struct {
	kind scopeKind
	// checks is the number of checks that came before it.
	checks int
}

// in runs walk in a new scope, and drops the guards that end with it.
func (w *walker) in(kind scopeKind, walk func()) {
	failed := w.failed
	w.scopes = append(w.scopes, scope{kind, len(w.checks)})
	walk()
	w.scopes = w.scopes[:len(w.scopes)-1]
	w.guards = slices.DeleteFunc(w.guards, func(g guard) bool { return g.until >= len(w.scopes) })
	if kind != inFunction {
		w.failed = failed
	}
}

// branch runs walk under a condition.
func (w *walker) branch(holds *value, at site, walk func()) {
	w.in(inBranch, func() {
		for _, part := range holds.split(token.LAND) {
			w.guards = append(w.guards, guard{holds: part, at: at, until: len(w.scopes) - 1, sure: part.fromEnvironment})
		}
		walk()
	})
}

// innermost returns the index of the nearest open scope of a kind.
func (w *walker) innermost(kind scopeKind) int {
	for i, s := range slices.Backward(w.scopes) {
		if s.kind == kind {
			return i
		}
	}
	return 0
}

// leave is for a return, skip, break or continue, which ends the target scope.
// The rest of that scope gets a guard: it runs only if the conditions that lead to this exit do not hold.
func (w *walker) leave(target int, how string, at site) {
	if w.failed || w.blocked() != nil {
		return
	}

	taken := boolean(true)
	sure := true
	cause := at
	for _, g := range w.guards {
		if g.until <= target {
			continue
		}
		taken = logical(taken, token.LAND, g.holds)
		if g.isBranch() {
			cause = g.at
			sure = w.onlyBypasses(g, target)
		}
	}

	// A helper that returns a value under some condition is choosing its result.
	if stmt, ok := at.node.(*ast.ReturnStmt); ok && len(stmt.Results) > 0 && taken.known == nil {
		sure = false
	}
	for _, part := range not(taken).split(token.LAND) {
		w.guards = append(w.guards, guard{holds: part, at: cause, how: how, until: target, sure: sure || how == "skip" || part.fromEnvironment})
	}
}

// onlyBypasses reports whether an exit in a branch does nothing but avoid the later checks. It does more if the branch has
// checks of its own, or if it follows up a check, as "if tt.wantErr { return }" does once the error has been checked.
func (w *walker) onlyBypasses(branch guard, target int) bool {
	if len(w.checks) > w.scopes[branch.until].checks {
		return false
	}

	isConstant := branch.holds.known != nil
	followsCheck := isConstant && len(w.checks) > w.scopes[target].checks
	testsChecked := slices.ContainsFunc(branch.holds.subjects(), func(v *value) bool { return w.checked[v.text] })
	stmt, isIf := branch.at.node.(*ast.IfStmt)
	if (followsCheck || testsChecked) && isIf && asksIfSet(stmt.Cond) {
		return false
	}
	return isConstant || isIf
}

// asksIfSet reports whether a condition reads a flag, or compares something with nil or "".
func asksIfSet(cond ast.Expr) bool {
	switch x := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		return asksIfSet(x.X)
	case *ast.BinaryExpr:
		if x.Op == token.LAND || x.Op == token.LOR {
			return asksIfSet(x.X) && asksIfSet(x.Y)
		}
		return slices.Contains([]string{"nil", `""`}, types.ExprString(x.Y))
	}
	return !syntax.Is[*ast.CallExpr](cond) && syntax.NameOf(cond) != "true"
}

func (w *walker) skip(at site) { w.leave(w.innermost(inTest), "skip", at) }

// blocked returns the first guard that is never true, which makes the current statement unreachable, or nil.
func (w *walker) blocked() *guard { return firstClosed(w.guards) }
