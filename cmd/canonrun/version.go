package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

func versionCommand(*cobra.Command) action {
	return func(_ context.Context, _ []string, p process) (status, error) {
		_, err := fmt.Fprintf(p.stdout, "canonrun %s (%s, %s/%s)\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return statusPassed, err
	}
}

// archivedCommit is filled in by `git archive`, as .gitattributes asks. GitHub hands an action its source in such an archive.
const archivedCommit = "$Format:%H$"

// version is what go stamped into the binary: a tag or a pseudo-version, with +dirty where that is true.
// Source that came without git's history gives its commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	if !strings.HasPrefix(archivedCommit, "$") {
		return "commit-" + archivedCommit
	}
	return "devel"
}
