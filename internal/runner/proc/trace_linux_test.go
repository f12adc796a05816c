//go:build amd64 || arm64

package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// The test binary is its own tracee: with this variable, it acts as it is initialised.
var _ = act(os.Getenv("TRACED_ACT"))

func act(name string) bool {
	switch name {
	case "":
		return false
	case "read":
		done := make(chan struct{})
		go func() { _, _ = os.ReadFile("absent"); close(done) }()
		<-done
		_, _ = os.Stat(strings.Repeat("long/", 100) + "name")
		_ = os.WriteFile("written", nil, 0o666)
		if root, err := os.OpenRoot("."); err == nil {
			_, _ = root.Open("below")
		}
	case "start":
		_ = exec.Command("/bin/sh", "-c", "sleep 60").Run()
	case "move":
		_ = os.Chdir("..")
	case "hang":
		time.Sleep(time.Hour)
	case "fail":
		os.Exit(1)
	}
	os.Exit(0)
	return true
}

func TestTracedStart(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	const failed = "it fails when no test is selected"
	for name, want := range map[string]string{
		"read": "<nil>", "start": "it starts a process", "move": "it changes its folder", "fail": failed, "hang": failed,
	} {
		c := Command{Args: []string{self}, Dir: t.TempDir(), Env: []string{"TRACED_ACT=" + name}, Deadline: time.Minute}
		if name == "hang" {
			c.Deadline = 100 * time.Millisecond
		}
		got, err := Trace(t.Context(), c)
		if fmt.Sprint(err) != want {
			t.Errorf("%s: got the error %v, want %s", name, err, want)
		}
		if name != "read" {
			continue
		}
		folder, _ := filepath.EvalSymlinks(c.Dir)
		got = slices.DeleteFunc(got, func(a Access) bool { return filepath.IsAbs(a.Path) && !strings.HasPrefix(a.Path, folder) })
		read := []Access{{"absent", true}, {strings.Repeat("long/", 100) + "name", false}, {".", true}, {folder + "/below", true}}
		if diff := cmp.Diff(read, got); diff != "" {
			t.Errorf("(-want +got)\n%s", diff)
		}
	}
}
