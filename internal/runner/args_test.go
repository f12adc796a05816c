package runner

import "testing"

func TestArgsMayNotSelect(t *testing.T) {
	for arg, allowed := range map[string]bool{
		"-update": true, "test.run": true, "-run=A": true, "-test.benchmem": true, "-ginkgo.v": true,
		"-test.run=A": false, "--test.skip": false, "-test.count=0": false, "-test.list=.": false,
		"-testify.m=A": false, "-ginkgo.focus": true, "-ginkgo.dry-run": false, "-check.list": false, "-test.fuzzworker": false,
	} {
		if err := CheckArgs([]string{"-first", arg}); (err == nil) != allowed {
			t.Errorf("%s: got %v", arg, err)
		}
	}
}
