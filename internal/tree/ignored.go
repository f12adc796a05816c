package tree

import (
	"context"
	"os"
	"path"
	"strings"
)

// askIgnored returns those of the paths that git ignores. Each is put to the innermost checkout that the scan found around it.
func (s *Snapshot) askIgnored(ctx context.Context, names []string) (ignored []string) {
	byCheckout := map[string][]string{}
	for _, name := range names {
		if dir, ok := s.checkoutOf(name); ok && !s.tracked[name] {
			// The leading dot keeps git from reading a colon as the start of a pathspec's options.
			byCheckout[dir] = append(byCheckout[dir], "./"+strings.TrimPrefix(name, dir+"/"))
		}
	}

	for dir, paths := range byCheckout {
		// With the index, git would give up at a path in a submodule that is not checked out.
		// It exits 1 if it ignores none, and what it has not named counts as not ignored.
		stdin := strings.NewReader(strings.Join(paths, "\x00"))
		out, _ := Git{Dir: s.abs(dir), Env: s.Env}.run(ctx, stdin, "check-ignore", "--no-index", "-z", "--stdin")
		for _, name := range splitNUL(out) {
			ignored = append(ignored, path.Join(dir, name))
		}
	}
	return ignored
}

// checkoutOf returns the folder in which git can be asked about a path. There is none for a path beyond a link.
func (s *Snapshot) checkoutOf(name string) (string, bool) {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if answered, asked := s.answered[dir]; asked || dir == "." {
			return dir, answered
		}
		if info, err := os.Lstat(s.abs(dir)); err == nil && info.Mode()&os.ModeSymlink != 0 {
			return "", false
		}
	}
}

// dropIgnoredSpecials applies git's ignore rules to pipes, sockets and devices, which git status never lists.
func (s *Snapshot) dropIgnoredSpecials(ctx context.Context) {
	var specials []string
	for name, e := range s.entries {
		if e.Kind == Special && !e.Hangs {
			specials = append(specials, name)
		}
	}
	for _, name := range s.askIgnored(ctx, specials) {
		s.ignored[name] = true
		delete(s.entries, name)
	}
}
