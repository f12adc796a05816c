package witness

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func goOutput(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("go", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// build links testdata/subject with the witness.
func build(t *testing.T, flags ...string) string {
	t.Helper()
	dir := t.TempDir()
	root := goOutput(t, "env", "GOROOT")
	replace := map[string]string{}
	for name, source := range Sources() {
		file := filepath.Join(dir, fmt.Sprint(len(replace), ".go"))
		must(t, os.WriteFile(file, []byte(source), 0o666))
		replace[filepath.Join(root, "src", name)] = file
	}
	data, err := json.Marshal(struct{ Replace map[string]string }{replace})
	must(t, err)
	overlay := filepath.Join(dir, "overlay.json")
	must(t, os.WriteFile(overlay, data, 0o666))

	program := filepath.Join(dir, "subject.exe")
	args := []string{"test", "-c", "-vet=off", "-overlay", overlay, "-o", program}
	goOutput(t, slices.Concat(args, flags, []string{"./testdata/subject"})...)
	return program
}

// An outcome is that of one of the subject's tests, which started in dir.
type outcome struct {
	Log
	dir, output string
	status      int
}

func run(t *testing.T, program, test string, env ...string) outcome {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	command := exec.Command(program, "-test.run=^"+test+"$")
	command.Dir = dir
	command.Env = append(command.Environ(), env...)

	var out []byte
	log := Watch(program, func() { out, _ = command.CombinedOutput() })
	return outcome{Log: log, dir: dir, output: string(out), status: command.ProcessState.ExitCode()}
}

func TestWitness(t *testing.T) {
	program := build(t)

	t.Run("reads", func(t *testing.T) {
		got := run(t, program, "TestReads")
		in := func(name string) string { return got.dir + filepath.FromSlash("/"+name) }
		opened := []string{got.dir, in("odd\n\xff"), in("opened"), in("rooted"), in("sub/rooted")}
		looked := []string{in("looked"), in("sub"), in("sub/") + "../up", in("sub/full"), in("sub/full") + "/of"}
		if !got.Whole || !slices.Equal(got.Opened, opened) || !slices.Equal(got.Looked, looked) {
			t.Errorf("got %+v, want opened %q and looked %q", got, opened, looked)
		}
	})

	for _, c := range []struct {
		test    string
		env     []string
		unix    bool
		status  int
		gap     error
		started bool
		read    []string
	}{
		{test: "TestInChild", read: []string{"BEFORE", "CHILD", "AFTER"}},
		{test: "TestConcurrent", read: []string{"V0", "V1999"}},
		{test: "TestChild", started: true, read: []string{"AFTER"}},
		{test: "TestStartsNothing", unix: true, started: true},
		{test: "TestReads", env: []string{"OWN_LOG=own"}, read: []string{"AFTER"}},
		{test: "TestExit", status: 3, read: []string{"BEFORE"}},
		{test: "TestNoDescriptors", unix: true, read: []string{"AFTER"}},
		{test: "TestCrash", status: 2, gap: errCutShort},
		{test: "TestKill", unix: true, status: -1, gap: errCutShort},
		{test: "TestExec", unix: true, gap: errCutShort},
		{test: "TestOverflow", gap: errOverflowed},
		{test: "TestLostFolder", unix: true, gap: errLostFolder},
	} {
		if c.unix && runtime.GOOS == "windows" {
			continue
		}
		t.Run(c.test, func(t *testing.T) {
			got := run(t, program, c.test, c.env...)
			sameGap := c.gap == nil && got.Whole || c.gap != nil && !got.Whole && got.Gap == c.gap.Error()
			if !sameGap || got.status != c.status || got.Started != c.started {
				t.Errorf("got gap %q, status %d, started %t: %s", got.Gap, got.status, got.Started, got.output)
			}
			for _, name := range c.read {
				if !slices.Contains(got.Variables, name) {
					t.Errorf("%s is not in %q", name, got.Variables)
				}
			}
			if c.started && slices.Contains(got.Variables, "CHILD") {
				t.Error("the child wrote to the log")
			}
		})
	}

	t.Run("unnoticed", func(t *testing.T) {
		alone, err := exec.Command(program, "-test.run=TestUnnoticed").CombinedOutput()
		must(t, err)
		lines := func(s string) []string { return slices.Sorted(strings.Lines(s)) }
		if got := run(t, program, "TestUnnoticed"); !got.Whole || !slices.Equal(lines(got.output), lines(string(alone))) {
			t.Errorf("with a log: %+v\nwithout:\n%s", got, alone)
		}
	})

	t.Run("no room for the log", func(t *testing.T) {
		ran := false
		log := Watch(filepath.Join(t.TempDir(), "missing", "program"), func() { ran = true })
		if !ran || log.Whole || !strings.Contains(log.Gap, "could not be made") {
			t.Errorf("ran %t, with %+v", ran, log)
		}
	})

	t.Run("damage", func(t *testing.T) {
		var healthy []byte
		want := Watch(program, func() {
			must(t, exec.Command(program, "-test.run=TestInChild").Run())
			healthy, _ = os.ReadFile(program + logSuffix)
		})
		checkDamage(t, healthy, want)
	})
}

// checkDamage changes words that are in use. The log must then be refused, or list what it did before.
func checkDamage(t *testing.T, data []byte, want Log) {
	var inUse []int
	for at := 0; at < len(data); at += 4 {
		if wordAt(data, at) != 0 {
			inUse = append(inUse, at)
		}
	}

	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		at := inUse[random.IntN(len(inUse))]
		before := wordAt(data, at)
		after := random.Uint32() >> random.IntN(33)
		binary.NativeEndian.PutUint32(data[at:], after)
		if got, err := parse(data); err == nil && !slices.Equal(got.Variables, want.Variables) {
			t.Fatalf("with %d at %d: got %q, want %q", after, at, got.Variables, want.Variables)
		}
		binary.NativeEndian.PutUint32(data[at:], before)
	}
}

func TestAProgramWithoutTheWitnessLeavesNoWholeLog(t *testing.T) {
	if log := Watch(filepath.Join(t.TempDir(), "program"), func() {}); log.Whole || log.Gap != errAbsent.Error() {
		t.Errorf("got %+v", log)
	}
}

func TestRacesAreNeitherMadeNorHidden(t *testing.T) {
	if testing.Short() || goOutput(t, "env", "CGO_ENABLED") != "1" {
		t.Skip("builds with -race, which needs cgo")
	}
	program := build(t, "-race")
	const noWait = "GORACE=atexit_sleep_ms=0"
	if got := run(t, program, "TestConcurrent", noWait); !got.Whole || got.status != 0 {
		t.Errorf("without a race: %s %s", got.Gap, got.output)
	}
	if got := run(t, program, "TestRace", noWait); !strings.Contains(got.output, "DATA RACE") {
		t.Errorf("with a race: %s", got.output)
	}
}
