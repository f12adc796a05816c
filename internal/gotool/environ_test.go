//go:build unix

package gotool

import (
	"slices"
	"strings"
	"testing"
)

func TestGOROOTFollowsTheToolchain(t *testing.T) {
	const downloaded = "/mod/golang.org/toolchain@v1"
	for _, c := range []struct{ given, inUse, want string }{
		{"", "/go", ""},
		{"GOROOT=/go/", "/go", "GOROOT=/go/"},
		{"", downloaded, "GOROOT=" + downloaded},
		{"GOROOT=/go", downloaded, "GOROOT=" + downloaded},
		{"GOROOT=/go", "/sdk", ""},
	} {
		u := Unit{Root: "/m", Settings: Settings{Environ: strings.Fields(c.given)}, Env: Env{"GOROOT": c.inUse, "GOMODCACHE": "/mod"}}
		want := append(strings.Fields(c.want), "PATH="+c.inUse+"/bin", "PWD=/m")
		if got := u.TestEnviron("."); !slices.Equal(got, want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
