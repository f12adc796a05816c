package admission

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
)

// undefinedFlag matches what package flag prints before its list of the flags that there are.
var undefinedFlag = regexp.MustCompile(`(?m)^flag provided but not defined: (-\S+)$`)

// UnknownFlag returns the flag at which a binary with this output gave up, or "".
func UnknownFlag(output string) string {
	if m := undefinedFlag.FindStringSubmatch(output); m != nil {
		return m[1]
	}
	return ""
}

// LacksFlag reports a binary that was handed a flag which its tests do not define.
func LacksFlag(rule finding.Rule, importPath, name string) finding.Finding {
	f := rule.New(fmt.Sprintf("the tests of %s have no flag %s", importPath, name))
	f.UnknownFlag = name
	f.Firm = true
	return f.Fix(fmt.Sprintf("Name only the packages that define %s, or correct its spelling.", name))
}

// JoinUnknownFlags keeps the first finding about each such flag, and counts the other packages in it.
func JoinUnknownFlags(found []finding.Finding) []finding.Finding {
	others := map[string]int{}
	found = slices.DeleteFunc(found, func(f finding.Finding) bool {
		others[f.UnknownFlag]++
		return f.UnknownFlag != "" && others[f.UnknownFlag] > 1
	})
	for i, f := range found {
		if n := others[f.UnknownFlag] - 1; f.UnknownFlag != "" && n > 0 {
			found[i].Message += ", nor have those of " + finding.Count(n, "more package")
		}
	}
	return found
}
