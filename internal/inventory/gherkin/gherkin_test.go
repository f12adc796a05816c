package gherkin

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParse(t *testing.T) {
	scenarios, err := Parse([]byte(`@a
Feature: Cart
  Scenario: pen
    Given a pen
    Then it costs 3
    And it writes
  Scenario: pen
  Scenario: pen #2
  @b
  Rule: Bulk
    Scenario Outline: <n> pens
      Then <n> are there
      Examples:
        | n |
        | 1 |
      @c
      Examples:
        | n |
        | 2 |
`), "")
	var got []string
	for _, s := range scenarios {
		got = append(got, fmt.Sprintf("%s @%d %v %d", s.Name, s.Line, s.Tags, s.Checks))
	}
	want := []string{
		"Cart: pen @3 [a] 2", "Cart: pen #2 @7 [a] 0", "Cart: pen #2 #1 @8 [a] 0",
		"Cart: Bulk: <n> pens #1 @15 [a b] 1", "Cart: Bulk: <n> pens #2 @19 [a b c] 1",
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got)\n%s", err, diff)
	}
}

func TestParseRefusesWhatIsNoGherkin(t *testing.T) {
	for text, dialect := range map[string]string{"Scenario: alone": "", "Feature: A": "nowhere"} {
		if scenarios, err := Parse([]byte(text), dialect); err == nil {
			t.Errorf("%q gave %v", text, scenarios)
		}
	}
}

// Locks hold fingerprints, so this one may never change.
func TestFingerprintIsOfTheStepsAlone(t *testing.T) {
	for text, dialect := range map[string]string{
		"Feature: A\nScenario: b\nGiven x\n| 1 |\n":                         "",
		"Funktionalität: C\nGrundlage:\n@t\nSzenario: d\n  Wenn x\n  |1|\n": "de",
	} {
		scenarios, err := Parse([]byte(text), dialect)
		if err != nil || len(scenarios) != 1 || scenarios[0].Fingerprint != "c964245a20ed81df788981106c88d0a0" {
			t.Errorf("%q gave %+v, %v", text, scenarios, err)
		}
	}
}
