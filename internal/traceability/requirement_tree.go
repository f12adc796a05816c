package traceability

import "slices"

// children returns, for each requirement, the indexes of those that name it as a parent.
func children(requirements []Requirement) [][]int {
	indexOf := make(map[string]int, len(requirements))
	below := make([][]int, len(requirements))
	for i := range requirements {
		indexOf[requirements[i].ID] = i
	}
	for i := range requirements {
		for _, id := range requirements[i].Parents {
			if parent, ok := indexOf[id]; ok {
				below[parent] = append(below[parent], i)
			}
		}
	}
	return below
}

// rollUp gives each requirement the worst of its own state and its children's. Retired ones do not count,
// and a parent needs no test of its own.
func rollUp(requirements []Requirement) {
	bestFirst := []RequirementState{StateVerified, StateNotExecuted, StateSuspect, StateUncovered, StateFailed}
	below := children(requirements)

	var settle func(i int)
	settle = func(i int) {
		r := &requirements[i]
		if r.own != "" {
			return
		}
		r.own = r.State
		if r.own == StateRetired {
			return
		}

		worst := -1
		simulated := true
		for _, c := range below[i] {
			settle(c)
			if child := &requirements[c]; child.State != StateRetired {
				worst = max(worst, slices.Index(bestFirst, child.State))
				simulated = simulated && child.OnlySimulated
			}
		}

		if r.own == StateUncovered && worst >= 0 {
			r.RolledUp = true
			r.OnlySimulated = simulated
		} else {
			r.RolledUp = worst > slices.Index(bestFirst, r.own)
		}
		if r.RolledUp {
			r.State = bestFirst[worst]
		}
	}

	for i := range requirements {
		settle(i)
	}
}

// An OutlineEntry is a requirement at its place in the tree.
type OutlineEntry struct {
	*Requirement
	Depth int
}

// Outline lists each requirement once, before its children. One with several parents stands under the first that is listed.
func Outline(requirements []Requirement) []OutlineEntry {
	below := children(requirements)
	seen := make([]bool, len(requirements))
	isChild := make([]bool, len(requirements))
	for _, c := range slices.Concat(below...) {
		isChild[c] = true
	}

	outline := make([]OutlineEntry, 0, len(requirements))
	var list func(i, depth int)
	list = func(i, depth int) {
		if seen[i] {
			return
		}
		seen[i] = true
		outline = append(outline, OutlineEntry{&requirements[i], depth})
		for _, c := range below[i] {
			list(c, depth+1)
		}
	}

	for i := range requirements {
		if !isChild[i] {
			list(i, 0)
		}
	}
	for i := range requirements { // A refused run can hold a cycle, which has no root.
		list(i, 0)
	}
	return outline
}
