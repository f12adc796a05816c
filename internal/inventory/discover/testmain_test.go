package discover

import (
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

func TestWhatATestMainMayDo(t *testing.T) {
	const helpers = `
func filtered() bool { return other.Lookup(runFlag) }
const runFlag = "test.run"
func TestChild(t *testing.T) { exec.Command(os.Args[0], "-test.run=X") }`
	for want, bodies := range map[inventory.Main][]string{
		inventory.MainPrepares: {
			``, `m.Run()`, `_ = m.Run()`, `setUp(); os.Exit(m.Run())`, `code := m.Run(); os.Exit(code)`,
			`defer neverRuns(); os.Exit(m.Run())`, `if short { m.Run(); return }; setUp(); m.Run()`,
			`if ready { m.Run() }`, `if short { skip() } else if ready { m.Run() }`,
		},
		inventory.MainJudges: {
			`m.Run(); check()`, `defer check(); m.Run()`, `code := m.Run(); check(); os.Exit(code)`, `other.VerifyTestMain(m)`,
			`os.Exit(run(m))`, `os.Exit(check(m.Run()))`, `os.Exit(m.Run() + leaks())`, `code := m.Run(); os.Exit(code + leaks())`,
			`for range 2 { m.Run() }`, `with(func() { m.Run(); return })`, `with(m.Run)`, `if m.Run() == 0 { check() }`,
			`if short { os.Exit(m.Run()) }; m.Run(); check()`, `defer os.Exit(m.Run()); check()`, `if ready { m.Run() }; check()`,
			`if m.Run(); ready { check() }`, `defer check(); if ready { m.Run() }`,
		},
		inventory.MainReadsFilter: {
			`strict = other.Lookup("test.skip"); m.Run()`, `strict = !filtered(); os.Exit(m.Run())`, `m.Run(); if !filtered() { check() }`,
		},
	} {
		for _, body := range bodies {
			suite := parseFiles(t, filesOf("func TestMain(m *testing.M) { "+body+" }"+helpers))
			if got := suite.Packages[0].Files[0].Main; got != want {
				t.Errorf("%s: %q, want %q", body, got, want)
			}
			tearsDown := want == inventory.MainJudges || strings.Contains(body, "check()")
			if got := suite.Packages[0].Files[0].TearsDown; got != tearsDown {
				t.Errorf("%s: tears down: %v, want %v", body, got, tearsDown)
			}
		}
	}
}
