package manifest

import "testing"

func TestNormalLevel(t *testing.T) {
	for text, want := range map[string]string{
		"Unit": "unit", "e2e": "e2e", "load": "load", "docs": "docs", "integration-db": "integration-db", "interaction": "interaction",
		"integraton": "", "integraton-db": "", "unti": "", "end to end": "", "": "",
	} {
		if got, err := NormalLevel(text); got != want || (err != nil) != (want == "") {
			t.Errorf("NormalLevel(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}
