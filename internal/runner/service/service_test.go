//go:build unix

package service

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/manifest"
)

// TestMain lets the test binary stand in for a service: `serve REPLY` answers on $PORT.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		reply := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, os.Args[2]) }
		fmt.Println(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(reply)))
		os.Exit(1)
	}
	m.Run()
}

func server(t *testing.T, reply string) manifest.Service {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return manifest.Service{Name: "api", Start: []string{self, "serve", reply}, HealthURL: "http://127.0.0.1:$PORT/", Timeout: "1m"}
}

func sh(script string) []string { return []string{"sh", "-c", script} }

func newGroup(t *testing.T) *Group {
	t.Helper()
	g := &Group{
		Root: t.TempDir(), Logs: t.TempDir(), Mark: "SERVICE_TEST_" + rand.Text(),
		Environ: []string{"PATH=" + os.Getenv("PATH"), "CANONRUN_COMMIT=abc"},
	}
	t.Cleanup(func() { g.Teardown(t.Context()) })
	return g
}

// boot requires a state, and one finding for any state but healthy. It returns the finding's output.
func boot(t *testing.T, g *Group, declared manifest.Service, want observation.ServiceState) (observation.Service, string) {
	t.Helper()
	got, findings, err := g.Boot(t.Context(), declared)
	if err != nil || got.State != want {
		t.Fatalf("state %s, want %s; error %v, findings %v", got.State, want, err, findings)
	}
	if want == observation.Healthy && len(findings) == 0 {
		return got, ""
	}
	if want == observation.Healthy || len(findings) != 1 || findings[0].Code != Blocked.Code {
		t.Fatalf("findings %v", findings)
	}
	return got, findings[0].Output
}

// listen takes a free port on loopback until the test ends.
func listen(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener.Addr().(*net.TCPAddr).Port
}

func TestServiceAvoidsATakenPortAndLeavesNothing(t *testing.T) {
	t.Parallel()
	g := newGroup(t)
	api := server(t, `{"commit": "$CANONRUN_COMMIT"}`)
	api.Port = listen(t)
	api.Attest = "commit"
	api.Export = map[string]string{"API": "127.0.0.1:${PORT}"}
	got, _ := boot(t, g, api, observation.Healthy)
	if got.Port == api.Port || !portAnswers(t.Context(), got.Port) {
		t.Errorf("it has port %d, and %d was taken", got.Port, api.Port)
	}
	if diff := cmp.Diff([]string{"API=" + loopback(got.Port)}, g.Exports()); diff != "" {
		t.Errorf("exports (-want +got)\n%s", diff)
	}
	want := []observation.Service{{Name: "api", State: observation.Healthy, Port: got.Port, Attested: "abc"}}
	if diff := cmp.Diff(want, g.Teardown(t.Context())); diff != "" {
		t.Errorf("teardown (-want +got)\n%s", diff)
	}
}

func TestOnlyThisCommitIsAttested(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name, field, reply string
		want               observation.ServiceState
	}{
		{"nested", "build.commit", `{"build": {"commit": "abc"}}`, observation.Healthy},
		{"dot in a name", "git.sha", `{"git.sha": "abc"}`, observation.Healthy},
		{"longer", "commit", `{"commit": "abcd"}`, observation.Unattested},
		{"other field", "commit", `{"version": "abc"}`, observation.Unattested},
		{"null", "commit", `{"commit": null}`, observation.Unattested},
		{"not JSON", "commit", `abc`, observation.Unattested},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			api := server(t, tc.reply)
			api.Attest = tc.field
			boot(t, newGroup(t), api, tc.want)
		})
	}
}

func TestServiceThatDoesNotComeUp(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name    string
		service manifest.Service
		want    observation.ServiceState
		log     string
	}{
		{"no program", manifest.Service{Start: []string{"./missing"}}, observation.NotStarted, ""},
		{"crash", manifest.Service{Start: sh("echo no database; exit 3")}, observation.Crashed, "no database"},
		{"exit without a stop command", manifest.Service{Start: sh("true")}, observation.Crashed, ""},
		{"never healthy", manifest.Service{Start: sh("exec sleep 300"), Timeout: "200ms"}, observation.Unhealthy, ""},
		{"another listens", manifest.Service{Start: sh("echo ran"), HealthURL: "tcp://" + loopback(listen(t))}, observation.NotStarted, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			tc.service.Name = "s"
			tc.service.HealthCommand = sh("false")
			if _, log := boot(t, newGroup(t), tc.service, tc.want); strings.TrimSpace(log) != tc.log {
				t.Errorf("log %q, want %q", log, tc.log)
			}
		})
	}
}

func detached(name string) manifest.Service {
	return manifest.Service{
		Name: name, Start: sh("touch " + name), HealthCommand: sh("test -e " + name),
		Logs: sh("echo logs " + name + " >>order"), Stop: sh("rm " + name + "; echo stop " + name + " >>order"),
		Survivors: sh("test -e " + name + " && echo " + name),
	}
}

func TestTeardownTakesTheLastFirstAndLogsBeforeStop(t *testing.T) {
	t.Parallel()
	g := newGroup(t)
	boot(t, g, detached("db"), observation.Healthy)
	boot(t, g, detached("api"), observation.Healthy)
	want := []observation.Service{{Name: "db", State: observation.Healthy}, {Name: "api", State: observation.Healthy}}
	if diff := cmp.Diff(want, g.Teardown(t.Context())); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	if order, err := os.ReadFile(filepath.Join(g.Root, "order")); string(order) != "logs api\nstop api\nlogs db\nstop db\n" {
		t.Errorf("order %q, error %v", order, err)
	}
}

func TestTeardownReportsWhatWentWrong(t *testing.T) {
	t.Parallel()
	g := newGroup(t)
	stopFails := detached("a")
	cannotTell := detached("b")
	stopFails.Stop = sh("rm a; exit 1")
	cannotTell.Survivors = sh("exit 2")
	for _, s := range []manifest.Service{stopFails, cannotTell, detached("ended")} {
		boot(t, g, s, observation.Healthy)
	}
	if err := os.Remove(filepath.Join(g.Root, "ended")); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range g.Teardown(t.Context()) {
		got = append(got, fmt.Sprintf("%s is %s, problems: %d", s.Name, s.State, len(s.Teardown)))
	}
	want := []string{"a is healthy, problems: 1", "b is healthy, problems: 1", "ended is crashed, problems: 1"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestPreflight(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	environ := []string{"PATH=" + os.Getenv("PATH"), "KEY=hunter2", "BLANK= ", "HERE=" + root, "THERE=" + t.TempDir(), "DOT=."}
	for name, tc := range map[string]struct {
		requires manifest.Requires
		unmet    int
	}{
		"all met":         {manifest.Requires{Env: []string{"KEY"}, Tools: []string{"sh"}, Root: "HERE"}, 0},
		"match":           {manifest.Requires{Match: map[string]string{"KEY": "^h"}}, 0},
		"no match":        {manifest.Requires{Match: map[string]string{"KEY": "^test"}}, 1},
		"unset and blank": {manifest.Requires{Env: []string{"UNSET", "BLANK"}, Match: map[string]string{"UNSET": "x"}}, 2},
		"no tool":         {manifest.Requires{Tools: []string{"no-such-tool"}}, 1},
		"another root":    {manifest.Requires{Root: "THERE"}, 1},
		"relative root":   {manifest.Requires{Root: "DOT"}, 1},
	} {
		found := Preflight(manifest.Profile{Name: "live", Requires: &tc.requires}, root, environ)
		if len(found) != tc.unmet || strings.Contains(fmt.Sprint(found), "hunter2") {
			t.Errorf("%s: want %d findings that show no value, got %v", name, tc.unmet, found)
		}
	}
}

func TestDetachedStartEndsBeforeHealthIsAsked(t *testing.T) {
	t.Parallel()
	for start, want := range map[string]observation.ServiceState{
		"true": observation.Healthy, "exit 3": observation.Crashed, "sleep 300": observation.Unhealthy,
	} {
		g := newGroup(t)
		if want == observation.Unhealthy {
			g.Timeout = "50ms"
		}
		boot(t, g, manifest.Service{Name: "db", Start: sh(start), HealthCommand: sh("true"), Detached: true, Timeout: "1h"}, want)
		if got := g.Teardown(t.Context()); len(got[0].Teardown) > 0 {
			t.Errorf("%s: teardown %q", start, got[0].Teardown)
		}
	}
}

func TestAnExternalInstanceIsOnlyChecked(t *testing.T) {
	t.Parallel()
	g := newGroup(t)
	address := loopback(listen(t))
	g.Environ = append(g.Environ, "DB="+address)
	db := manifest.Service{
		Name: "db", External: "DB", Start: sh("false"), Stop: sh("false"), HealthURL: "tcp://127.0.0.1:$PORT",
		Export: map[string]string{"DB": "elsewhere"},
	}
	got, _ := boot(t, g, db, observation.Healthy)
	if !got.External || !cmp.Equal(g.Exports(), []string{"DB=" + address}) || len(g.Teardown(t.Context())[0].Teardown) > 0 {
		t.Errorf("got %+v, with the exports %q", got, g.Exports())
	}
	db.HealthURL = ""
	db.HealthCommand = sh(`echo '{"commit": "old"}'`)
	db.Attest = "commit"
	boot(t, g, db, observation.Unattested)
}

func TestSurvivorsKnowsWhetherStopHasRun(t *testing.T) {
	t.Parallel()
	g := newGroup(t)
	boot(t, g, manifest.Service{
		Name: "db", Start: sh("true"), Stop: sh("true"), HealthCommand: sh("true"), Detached: true,
		Survivors: sh(`echo "ps${CANONRUN_STOPPED:+ --all}" >>asked`),
	}, observation.Healthy)
	g.Teardown(t.Context())
	if got, err := os.ReadFile(filepath.Join(g.Root, "asked")); string(got) != "ps\nps --all\n" {
		t.Errorf("asked %q, %v", got, err)
	}
}
