package drift

import "testing"

func TestATestSplitOverOppositeConstraintsNeedsNoReason(t *testing.T) {
	for tree, want := range map[string]string{
		"p/b_test.go TestA build=go1.21; p/c_test.go TestA build=!go1.21": "",
		"p/a_test.go TestA build=!unix; p/c_test.go TestA build=unix":     "",
		"p/a_test.go TestA build=!unix; p/c_test.go TestA build=linux":    "package-drift",
		"p/a_test.go TestA build=!unix; p/c_js_test.go TestA build=unix":  "package-drift",
		"p/a_test.go TestA build=!x&&y; p/c_test.go TestA build=x&&y":     "package-drift",
		"p/a_test.go TestA build=!unix; p/c_test.go TestB build=unix":     "package-drift",
	} {
		base := baseOf(stateOf("p/a_test.go TestA"), nil)
		if got := codes(since(t, stateOf(tree), base, nil).Check(everywhere)); got != want {
			t.Errorf("%s: %q, want %q", tree, got, want)
		}
	}
}
