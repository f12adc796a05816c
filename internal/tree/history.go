package tree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/runner/proc"
)

// A Commit holds some files of one commit, as a Source. Reading it touches no working tree.
type Commit map[string][]byte

// Paths implements Source.
func (c Commit) Paths() []string { return slices.Sorted(maps.Keys(c)) }

// Read implements Source.
func (c Commit) Read(name string) ([]byte, error) {
	data, ok := c[name]
	if !ok {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return data, nil
}

// Resolve returns the commit that a ref names. Its error says what to fetch.
func (g Git) Resolve(ctx context.Context, ref string) (string, error) {
	if _, ok := g.prefix(); !ok {
		return "", fmt.Errorf("cannot look up %s: %s is not in a git checkout", ref, g.Dir)
	}
	out, err := g.run(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	failure, failed := errors.AsType[*proc.Failure](err)
	switch {
	case err == nil:
		return strings.TrimSpace(out), nil
	case errors.Is(err, exec.ErrNotFound) || failed && failure.Exit.Code != 1:
		return "", fmt.Errorf("cannot look up %s: %s", ref, gitProblem(err))
	case g.shallow(ctx):
		return "", fmt.Errorf("this shallow clone does not have %s: %s", ref, fetchAdvice(ref))
	}
	return "", fmt.Errorf("git knows no commit %s here: check the name, or fetch it with `git fetch origin`", ref)
}

// MergeBase returns the commit at which HEAD left the ref.
func (g Git) MergeBase(ctx context.Context, ref string) (string, error) {
	commit, err := g.Resolve(ctx, ref)
	if err != nil {
		return "", err
	}
	out, err := g.run(ctx, nil, "merge-base", commit, "HEAD")
	switch {
	case err == nil:
		return strings.TrimSpace(out), nil
	case g.shallow(ctx):
		return "", fmt.Errorf("this shallow clone does not reach the merge base of %s and HEAD: %s", ref, fetchAdvice(ref))
	}
	return "", fmt.Errorf("%s and HEAD have no commit in common: name the branch that this one will be merged into", ref)
}

func (g Git) shallow(ctx context.Context) bool {
	out, _ := g.run(ctx, nil, "rev-parse", "--is-shallow-repository")
	return strings.TrimSpace(out) == "true"
}

func fetchAdvice(ref string) string {
	command := "git fetch --unshallow origin"
	if branch, ok := strings.CutPrefix(ref, "origin/"); ok && !strings.ContainsAny(branch, "~^") {
		command += fmt.Sprintf(" +refs/heads/%s:refs/remotes/origin/%[1]s", branch)
	}
	return fmt.Sprintf("run `%s`, or check out with fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab)", command)
}

// LastChange returns the newest commit that touched a file, or "".
func (g Git) LastChange(ctx context.Context, name string) string {
	out, _ := g.run(ctx, nil, "rev-list", "-1", "HEAD", "--", name) // No history is an answer too.
	return strings.TrimSpace(out)
}

// A Message is that of one commit.
type Message struct{ Commit, Text string }

// Messages returns those of the commits that HEAD has and the ref has not, oldest first.
// cut says that a shallow clone may lack some of those commits.
func (g Git) Messages(ctx context.Context, ref string) (messages []Message, cut bool, err error) {
	commit, err := g.Resolve(ctx, ref)
	if err != nil {
		return nil, false, err
	}
	out, err := g.run(ctx, nil, "rev-list", "--reverse", "--encoding=UTF-8", "--format=%x00%H %P%n%B%x00", "HEAD", "^"+commit, "--")
	// git heads each record with a line of its own.
	for i, record := range strings.Split(out, "\x00") {
		if i%2 == 1 {
			commits, text, _ := strings.Cut(record, "\n")
			id, parents, _ := strings.Cut(commits, " ")
			messages = append(messages, Message{id, text})
			cut = cut || parents == "" && g.shallow(ctx)
		}
	}
	return messages, cut, err
}
