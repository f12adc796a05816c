package traceability

import "slices"

// children returns, for each requirement, the places of those that name it as a parent.
func children(requirements []Requirement) [][]int {
	place, below := make(map[string]int, len(requirements)), make([][]int, len(requirements))
	for i := range requirements {
		place[requirements[i].ID] = i
	}
	for i := range requirements {
		for _, id := range requirements[i].Parents {
			if parent, ok := place[id]; ok {
				below[parent] = append(below[parent], i)
			}
		}
	}
	return below
}

// rollUp gives each requirement that has children and no test the worst of their states. Retired ones do not count.
func rollUp(requirements []Requirement) {
	bestFirst := []State{Verified, NotExecuted, Suspect, Uncovered, RequirementFailed}
	below, seen := children(requirements), make([]bool, len(requirements))
	var settle func(i int)
	settle = func(i int) {
		r := &requirements[i]
		if seen[i] || r.State != Uncovered {
			return
		}
		seen[i] = true
		worst, simulated := -1, true
		for _, c := range below[i] {
			settle(c)
			if child := &requirements[c]; child.State != Retired {
				worst, simulated = max(worst, slices.Index(bestFirst, child.State)), simulated && child.OnlySimulated
			}
		}
		if worst >= 0 {
			r.State, r.RolledUp, r.OnlySimulated = bestFirst[worst], true, simulated
		}
	}
	for i := range requirements {
		settle(i)
	}
}

// A Branch is a requirement at its place in the tree.
type Branch struct {
	*Requirement
	Depth int
}

// Outline lists each requirement once, before its children. One with several parents stands under the first that is listed.
func Outline(requirements []Requirement) []Branch {
	below, seen, isChild := children(requirements), make([]bool, len(requirements)), make([]bool, len(requirements))
	for _, c := range slices.Concat(below...) {
		isChild[c] = true
	}
	outline := make([]Branch, 0, len(requirements))
	var list func(i, depth int)
	list = func(i, depth int) {
		if seen[i] {
			return
		}
		seen[i], outline = true, append(outline, Branch{&requirements[i], depth})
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
