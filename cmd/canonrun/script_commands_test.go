package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
)

type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

// scriptCommands are what scripts have besides testscript's own. Those that
// read a result take it from the last `exits` command: from $RUN if that sealed
// a run, else from the JSON that it printed.
func scriptCommands() map[string]scriptCommand {
	commands := map[string]scriptCommand{}
	for name, command := range map[string]func(*testscript.TestScript, []string){
		"exits": exits, "findings": findings, "outcomes": outcomes, "json": jsonField, "replace": replace, "commit": commit,
	} {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated {
				ts.Fatalf("%s asserts exactly, so it cannot be negated", name)
			}
			command(ts, args)
		}
	}
	return commands
}

var evidenceLine = regexp.MustCompile(`(?m)^  evidence +(.+)$`)

// exits STATUS PROGRAM ARGS... runs a program, and sets $RUN to the folder that it
// sealed. Every document that it sealed or printed must conform to its schema.
func exits(ts *testscript.TestScript, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
	ts.Setenv("RUN", "")
	if run := sealedBy(ts, args[1:]); run != "" {
		ts.Setenv("RUN", run)
		for _, pattern := range []string{"*.json", "raw/observations.json"} {
			names, _ := fs.Glob(os.DirFS(run), pattern)
			for _, name := range names {
				ts.Check(conforms([]byte(ts.ReadFile(filepath.Join(run, name)))))
			}
		}
	}
	if out := ts.ReadFile("stdout"); args[1] == "canonrun" && strings.HasPrefix(out, "{\n  \"schema\": \"canonrun-") {
		ts.Check(conforms([]byte(out)))
	}
}

// sealedBy returns the folder of the run that the last command sealed, or "". `canonrun test` does not name it.
func sealedBy(ts *testscript.TestScript, command []string) string {
	if m := evidenceLine.FindStringSubmatch(ts.ReadFile("stderr")); m != nil {
		return ts.MkAbs(m[1])
	}
	if len(command) < 2 || command[1] != "test" {
		return ""
	}
	runs, _ := filepath.Glob(filepath.Join(ts.Getenv("CANONRUN_CACHE"), "runs-v1", "*", "run.json"))
	if len(runs) == 0 {
		return ""
	}
	return filepath.Dir(runs[len(runs)-1])
}

func result(ts *testscript.TestScript, file string) []byte {
	if run := ts.Getenv("RUN"); run != "" {
		return []byte(ts.ReadFile(filepath.Join(run, file)))
	}
	return []byte(ts.ReadFile("stdout"))
}

// findings CODE[@FILE[:LINE]]... asserts the exact set of findings. A waived one is written waived:CODE.
func findings(ts *testscript.TestScript, want []string) {
	var document struct {
		Findings []struct {
			Code, File string
			Line       int
			Waiver     *json.RawMessage
		}
	}
	ts.Check(json.Unmarshal(result(ts, "run.json"), &document))
	got := []string{}
	for _, f := range document.Findings {
		text := strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%s@%s:%d", f.Code, f.File, f.Line), ":0"), "@")
		if f.Waiver != nil {
			text = "waived:" + text
		}
		got = append(got, text)
	}
	assertSame(ts, want, got)
}

// outcomes NAME=OUTCOME... asserts every row of traceability.json.
func outcomes(ts *testscript.TestScript, want []string) {
	var document struct {
		Tests []struct{ Name, Outcome string }
	}
	ts.Check(json.Unmarshal(result(ts, "traceability.json"), &document))
	got := []string{}
	for _, row := range document.Tests {
		got = append(got, row.Name+"="+row.Outcome)
	}
	assertSame(ts, want, got)
}

func assertSame(ts *testscript.TestScript, want, got []string) {
	slices.Sort(got)
	if diff := cmp.Diff(strings.Join(slices.Sorted(slices.Values(want)), "\n"), strings.Join(got, "\n")); diff != "" {
		ts.Fatalf("got: %s\n(-want +got)\n%s", strings.Join(got, " "), diff)
	}
}

// json FILE PATH VALUE asserts a field, as compact JSON with sorted keys. The
// steps of PATH are parted by dots; * maps over a list.
func jsonField(ts *testscript.TestScript, args []string) {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &document))
	var got strings.Builder
	encoder := json.NewEncoder(&got)
	encoder.SetEscapeHTML(false)
	ts.Check(encoder.Encode(follow(document, strings.Split(args[1], "."))))
	if strings.TrimSpace(got.String()) != args[2] {
		ts.Fatalf("got: %swant: %s", got.String(), args[2])
	}
}

func follow(value any, path []string) any {
	if len(path) == 0 {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		return follow(value[path[0]], path[1:])
	case []any:
		if i, err := strconv.Atoi(path[0]); err == nil && i < len(value) {
			return follow(value[i], path[1:])
		} else if path[0] == "*" {
			each := []any{}
			for _, item := range value {
				each = append(each, follow(item, path[1:]))
			}
			return each
		}
	}
	return nil
}

// replace FILE OLD NEW edits a file, which must hold OLD. \n stands for a newline.
func replace(ts *testscript.TestScript, args []string) {
	text := ts.ReadFile(args[0])
	old := strings.ReplaceAll(args[1], `\n`, "\n")
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(writeFile(ts.MkAbs(args[0]), strings.ReplaceAll(text, old, strings.ReplaceAll(args[2], `\n`, "\n"))))
}

// commit commits everything, on main in a new repository if there is none.
func commit(ts *testscript.TestScript, _ []string) {
	ts.Check(ts.Exec("git", "-c", "init.defaultBranch=main", "init", "-q"))
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "step"))
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o666)
}
