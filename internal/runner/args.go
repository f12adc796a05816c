package runner

import (
	"fmt"
	"strings"

	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/runner/framework"
)

// CheckArgs checks the arguments that go straight to the binaries: they may not select tests.
func CheckArgs(args []string) error {
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			continue
		}

		name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		own, isTest := strings.CutPrefix(name, "test.")
		switch bypass := flags.AfterArgs(own); {
		case isTest && bypass == flags.Hides:
			return fmt.Errorf("%s may not follow --: use canonrun's own --%s, so that the evidence shows it", arg, own)
		case isTest && bypass == flags.Alters, framework.Refuses(name):
			return fmt.Errorf("%s may not follow --: it changes which tests run, or how often; choose tests with --run", arg)
		}
	}
	return nil
}
