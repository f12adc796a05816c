package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/report"
	"github.com/canonrun/canonrun/internal/traceability"
)

// A step is canonrun's part in a GitHub Actions job. Elsewhere it does nothing.
//
// GitHub obeys workflow commands, such as ::error::, in whatever a job prints, and tests must not be able to give them.
// One switch stops and resumes commands for both streams, but GitHub reads the two in no fixed order. So every command,
// the switch included, goes to standard error, and tests' text on standard output is disarmed instead.
type step struct {
	process
	// token is set while commands are stopped.
	token string
}

func (p process) onGitHub() bool { return p.getenv("GITHUB_ACTIONS") == "true" }

// beginStep keeps what is printed to standard error from now on from being a workflow command.
func (p process) beginStep() *step {
	s := &step{process: p}
	if p.onGitHub() {
		s.token = rand.Text()
		// setup-go's matcher makes an error of any line with a Go position, even while commands are stopped.
		fmt.Fprintf(p.stderr, "::remove-matcher owner=go::\n::stop-commands::%s\n", s.token)
	}
	return s
}

// resume lets commands work again, for canonrun's own and for the rest of the job.
func (s *step) resume() {
	if s.token != "" {
		fmt.Fprintf(s.stderr, "\n::%s::\n", s.token)
	}
	s.token = ""
}

// disarmed returns tests' text for standard output, changed so that GitHub finds no workflow command in it.
func (p process) disarmed(text string) string {
	if !p.onGitHub() {
		return text
	}
	return report.Disarm(text)
}

// disarmedJSON is a line of JSON with the same value, and no command in it.
func (p process) disarmedJSON(line []byte) []byte {
	if !p.onGitHub() {
		return line
	}
	return bytes.ReplaceAll(line, []byte("##["), []byte(`##\u005b`))
}

func (s *step) annotate(findings []finding.Finding, prefix string) {
	s.resume()
	if s.onGitHub() {
		fmt.Fprint(s.stderr, report.Annotations(findings, prefix))
	}
}

// finish annotates, and adds to the step summary. The status never depends on either.
func (s *step) finish(record *traceability.Record) {
	s.annotate(record.Run.Findings, record.Run.Prefix)
	if s.onGitHub() {
		fmt.Fprint(s.stderr, report.UncoveredAnnotations(record.Run.Review, record.Run.Prefix))
	}
	s.summarize(func() ([]byte, error) { return report.Markdown(record) })
}

// finishCollected is finish for --collect-only.
func (s *step) finishCollected(c gate.Collection) {
	s.annotate(c.Inventory.Findings, c.Prefix)
	s.summarize(func() ([]byte, error) { return report.CollectedMarkdown(c.Inventory, c.Root), nil })
}

func (s *step) summarize(render func() ([]byte, error)) {
	name := s.getenv("GITHUB_STEP_SUMMARY")
	if !s.onGitHub() || name == "" {
		return
	}
	if err := appendSummary(name, render); err != nil {
		fmt.Fprintln(s.stderr, "canonrun: cannot write the step summary:", report.SafeLine(err.Error()))
	}
}

func appendSummary(name string, render func() ([]byte, error)) error {
	summary, err := render()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(append(summary, '\n'))
	return errors.Join(err, file.Close())
}
