package tree

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/runner/proc"
)

const gitDeadline = 5 * time.Minute

// A Checkout is what git says of the root.
type Checkout struct {
	// Commit is empty without git, and before the first commit.
	Commit string   `json:"commit"`
	Branch string   `json:"branch"`
	Dirty  []string `json:"dirty"`
	// Prefix is the root's path in the checkout, or empty at its top.
	Prefix string `json:"prefix"`
	// Problem says why git could not be asked, although there is a checkout.
	Problem string `json:"problem,omitempty"`
}

// Attested is the commit, with "-dirty" if the tree differs from it.
func (c Checkout) Attested() string {
	if c.Commit != "" && len(c.Dirty) > 0 {
		return c.Commit + "-dirty"
	}
	return c.Commit
}

// Git runs git in one folder, without ever writing to the checkout.
type Git struct {
	Dir string
	Env []string
}

func (g Git) run(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	out, err := proc.Output(ctx, g.command(stdin, args...))
	return string(out), err
}

func (g Git) command(stdin io.Reader, args ...string) proc.Command {
	// A git hook exports these for the top of the checkout; elsewhere they mislead.
	env := slices.DeleteFunc(slices.Clone(g.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"}, name)
	})
	return proc.Command{
		Args: append([]string{"git", "-c", "core.fsmonitor=false"}, args...),
		Dir:  g.Dir, Env: append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"), Stdin: stdin, Deadline: gitDeadline,
	}
}

// prefix is the folder's path in its checkout, ending in a slash unless it is the top.
func (g Git) prefix() (string, bool) {
	for dir := g.Dir; ; dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			rel, _ := Relative(dir, g.Dir)
			return strings.TrimPrefix(rel+"/", "./"), true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// status holds paths relative to the folder that git ran in.
type status struct {
	Checkout
	index                  []indexEntry
	ignored, hiddenChanges []string
	// answered is false where there is no checkout, or git failed.
	answered bool
}

func (g Git) status(ctx context.Context) status {
	prefix, ok := g.prefix()
	if !ok {
		return status{}
	}
	out, err := g.run(ctx, nil, "status", "--porcelain=v2", "--branch", "-z", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty", "--", ".")
	s := status{Checkout: Checkout{Prefix: strings.TrimSuffix(prefix, "/")}, answered: true}
	if err == nil {
		s.index, err = g.index(ctx)
	}
	if err == nil {
		s.hiddenChanges, err = g.hiddenChanges(ctx, prefix, s.index)
	}
	if err != nil {
		return status{Checkout: Checkout{Problem: gitProblem(err)}}
	}
	for _, record := range splitNUL(out) {
		// A record's first byte says how many fields it has. The last is the path.
		switch width := map[byte]int{'1': 9, 'u': 11, '?': 2, '!': 2}[record[0]]; {
		case strings.HasPrefix(record, "# branch.oid ") && !strings.HasSuffix(record, "(initial)"):
			s.Commit = strings.TrimPrefix(record, "# branch.oid ")
		case strings.HasPrefix(record, "# branch.head ") && !strings.HasSuffix(record, "(detached)"):
			s.Branch = strings.TrimPrefix(record, "# branch.head ")
		case width > 0:
			parts := strings.SplitN(record, " ", width)
			name, inside := strings.CutPrefix(parts[len(parts)-1], prefix)
			switch {
			case record[0] != '!':
				s.Dirty = append(s.Dirty, strings.TrimSuffix(name, "/"))
			case !inside || name == "":
				return status{} // The folder itself is ignored: this checkout says nothing of it.
			default:
				s.ignored = append(s.ignored, strings.TrimSuffix(name, "/"))
			}
		}
	}
	return s
}

func gitProblem(err error) string {
	if errors.Is(err, exec.ErrNotFound) {
		return "git is not installed"
	}
	message := err.Error()
	if failure, ok := errors.AsType[*proc.Failure](err); ok && failure.Stderr != "" {
		message = failure.Stderr
	}
	first, rest, _ := strings.Cut(message, "\n")
	// In any language, git ends this refusal with the command that lifts it.
	if _, dir, ok := strings.Cut(rest, "--add safe.directory "); ok {
		return "git refuses a checkout that another user owns, as is usual in a container; if you trust it, run " +
			"`git config --global --add safe.directory " + strings.TrimSpace(dir) + "`"
	}
	return first
}

func splitNUL(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
