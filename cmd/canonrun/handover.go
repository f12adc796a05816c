package main

import (
	"context"
	"errors"
	"os/exec"

	"github.com/canonrun/canonrun/internal/gotool/flags"
)

func runsNoTests(s flags.Setting) bool {
	f, _ := flags.Find(s.Name)
	return f.RunsNoTests()
}

// handToGo gives the command line of `canonrun test` to go test as it is. Editors and debuggers ask for a binary or a list that way.
func handToGo(ctx context.Context, p process) (status, error) {
	cmd := exec.CommandContext(ctx, "go", p.args...)
	cmd.Env = p.environ
	cmd.Stdin = p.stdin
	cmd.Stdout = p.stdout
	cmd.Stderr = p.stderr

	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return status(exit.ExitCode()), nil
	}
	return statusPassed, err
}
