package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/report"
)

// TestTrace holds directives, requirements, their review, and the audit of a sealed run.
func TestTrace(t *testing.T) { runScripts(t, "trace") }

// outputOf runs canonrun with exactly this environment, and requires an exit status.
func outputOf(t *testing.T, environ []string, want int, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(binary(t), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = environ
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != want {
		t.Fatalf("canonrun %s: %v, want status %d\n%s%s", strings.Join(args, " "), err, want, out, &stderr)
	}
	return string(out)
}

func copyOf(t *testing.T, files fs.FS) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

// movedRun locks and runs a copy of a module, and returns a copy of the evidence.
func movedRun(t *testing.T, module fs.FS, want int) string {
	t.Helper()
	root := copyOf(t, module)
	out := filepath.Join(t.TempDir(), "run")
	environ := append(cleanEnviron(t)(t.TempDir()), "TZ=America/St_Johns")
	outputOf(t, environ, 0, "-C", root, "lock")
	outputOf(t, environ, want, "-C", root, "--out", out)
	moved := copyOf(t, os.DirFS(out))
	if err := errors.Join(os.RemoveAll(root), os.RemoveAll(out)); err != nil {
		t.Fatal(err)
	}
	return moved
}

func auditorsEnviron() []string { return []string{"PATH=", "TZ=Asia/Kathmandu"} }

func TestExampleVerifiesAnywhereAndNoByteCanChange(t *testing.T) {
	t.Parallel()
	example := os.DirFS("../../testdata/example")
	run := movedRun(t, example, 0)
	outputOf(t, auditorsEnviron(), 0, "verify", run, "--source", copyOf(t, example))

	sealed, err := evidence.Open(run)
	if err != nil {
		t.Fatal(err)
	}
	defer sealed.Close()
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range append(sealed.Names(), evidence.SumsFile) {
		path := filepath.Join(run, name)
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		withChangedByte := func(at int, check func()) {
			changed := slices.Clone(data)
			changed[at] ^= 1 << random.IntN(8)
			err := os.WriteFile(path, changed, 0o666)
			check()
			if err := errors.Join(err, os.WriteFile(path, data, 0o666)); err != nil {
				t.Fatal(err)
			}
		}
		for _, at := range []int{0, random.IntN(len(data)), random.IntN(len(data)), len(data) - 1} {
			withChangedByte(at, func() { outputOf(t, auditorsEnviron(), 2, "verify", run) })
		}
		// No checksum guards this one file, so each of its bytes is tried.
		for at := 0; name == evidence.SumsFile && at < len(data); at++ {
			withChangedByte(at, func() {
				v, err := verify.Verify(t.Context(), run, verify.Request{})
				if _, unsound := errors.AsType[verify.Unsound](err); !unsound && (err != nil || v.Sound()) {
					t.Errorf("byte %d of %s: %v\n%s", at, name, err, v.Text())
				}
			})
		}
	}
	outputOf(t, auditorsEnviron(), 0, "verify", run)
}

// hostileModule has markup, formulas and control characters wherever a user's text enters a report.
func hostileModule() fs.FS {
	const cell = "=cmd() <script>alert(1)</script> | ``` ]]> [x](http://evil.test) @evil;=cmd() \x1b]0;x\a \x00 \u202e"
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"go.mod": "module example.test/m\n\ngo 1.26\n",
		"canonrun.toml": "version = 1\nrequirements = ['r.csv']\n[[waiver]]\nrule = 'skipped-test'\n" +
			`reason = "=cmd() <script> | \u001b[2J\u0000"`,
		"r.csv": "id,title,tests\n=cmd()<script>|\x1b," + cell + ",TestFails\nA-2," + cell + ",\n",
		"a_test.go": `package p

import "testing"

const text = "=cmd() <script>alert(1)</script> | ]]> \x1b]0;x\a \x00 \xff \uffff\r\n\x60\x60\x60\n<script>\n"

//canonrun:scope =cmd() <script>
//canonrun:simulated @cmd(), +cmd()
func TestFails(t *testing.T) {
	t.Run(text, func(t *testing.T) {
		t.Attr("covers", "A-2")
		print("\x60\x60\x1b[0m\x60\x60\n# evil\n")
		t.Error(text)
	})
}

func TestSkips(t *testing.T) { t.Skip(text) }
`,
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	run := movedRun(t, hostileModule(), 1)
	outputOf(t, auditorsEnviron(), 1, "verify", run)
	for format := range report.Formats() {
		t.Run(format, func(t *testing.T) {
			out := outputOf(t, auditorsEnviron(), 0, "trace", run, "--format", format)
			if !utf8.ValidString(out) || strings.ContainsFunc(out, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
				t.Error("it holds a control character or invalid UTF-8")
			}
			if format != "in-toto" && !strings.Contains(out, "cmd()") {
				t.Error("the text is gone")
			}
			if err := staysText(format, out); err != nil {
				t.Errorf("%v\n%.5000s", err, out)
			}
		})
	}
}

// staysText reads an export as its consumers do.
func staysText(format, out string) error {
	forbid := func(pattern, text string) error {
		if found := regexp.MustCompile(pattern).FindString(text); found != "" {
			return errors.New("it holds " + found)
		}
		return nil
	}
	switch format {
	case "json", "sarif", "in-toto":
		return json.Unmarshal([]byte(out), new(any))
	case "junit":
		return errors.Join(xml.Unmarshal([]byte(out), new(struct{})), forbid(`<script`, out))
	case "html":
		return forbid(`<script>alert`, out)
	case "markdown":
		var page strings.Builder
		err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(out), &page)
		// The last column of the requirements survives only if no pipe has moved it.
		if !strings.Contains(page.String(), "<td>example.test/m.TestFails (failed)</td>") {
			return errors.New("a table has lost a cell")
		}
		return errors.Join(err, forbid(`raw HTML omitted|<a |<h1|<td>[^<]*@evil`, page.String()))
	case "csv":
		rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
		return errors.Join(err, forbid(`(?m)(^|;) *[=+@-].*`, strings.Join(slices.Concat(rows...), "\n")))
	}
	return nil
}
