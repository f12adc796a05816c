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

// rollUp gives each requirement that has children and no test the worst of their states. Retired ones do not count.
func rollUp(requirements []Requirement) {
	bestFirst := []RequirementState{StateVerified, StateNotExecuted, StateSuspect, StateUncovered, StateFailed}
	below := children(requirements)
	seen := make([]bool, len(requirements))

	var settle func(i int)
	settle = func(i int) {
		r := &requirements[i]
		if seen[i] || r.State != StateUncovered {
			return
		}
		seen[i] = true

		worst := -1
		simulated := true
		for _, c := range below[i] {
			settle(c)
			if child := &requirements[c]; child.State != StateRetired {
				worst = max(worst, slices.Index(bestFirst, child.State))
				simulated = simulated && child.OnlySimulated
			}
		}
		if worst >= 0 {
			r.State = bestFirst[worst]
			r.RolledUp = true
			r.OnlySimulated = simulated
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
