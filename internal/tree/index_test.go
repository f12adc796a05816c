//go:build unix

package tree

import (
	"os"
	"strings"
	"testing"
)

func TestMarksHideNoChange(t *testing.T) {
	for _, mark := range []string{"--assume-unchanged", "--skip-worktree"} {
		p := newProject(t, files{"sub/same": "1", "sub/crlf": "1\r\n", "sub/link": "-> same", "sub/edited": "1", "sub/gone": "1"})
		p.commit()
		p.git("config", "core.autocrlf", "true")
		p.git("config", "core.ignoreStat", "true")
		p.Dir = p.path("sub")
		p.git("update-index", mark, "same", "crlf", "link", "edited", "gone")
		equal(t, nil, p.scan().Checkout.Dirty)
		p.write(files{"edited": "2"})
		check(t, os.Remove(p.path("gone")))
		equal(t, []string{"edited", "gone"}, p.scan().Checkout.Dirty)
	}
}

func TestSparseCheckoutLacksItsFolders(t *testing.T) {
	p := newProject(t, files{"in/a": "", "out/a": "", "out/deep/b": "", "excluded/a": ""})
	p.commit()
	p.git("sparse-checkout", "set", "--cone", "--sparse-index", "in")
	equal(t, []string{"out"}, p.scan().Checkout.Dirty)
}

func TestSubmodulesAnswerForThemselves(t *testing.T) {
	p := newProject(t, files{"lib/inner/a": "1", "absent/a": "", "excluded/a": ""})
	at := func(dir string) project { return project{t: t, Git: Git{Dir: p.path(dir), Env: p.Env}} }
	ignoreAll := func(dir string) string { return "[submodule \"s\"]\npath = " + dir + "\nignore = all\n" }
	p.write(files{".gitmodules": ignoreAll("lib"), "lib/.gitmodules": ignoreAll("inner")})
	for _, dir := range []string{"lib/inner", "lib", "absent", "excluded", "."} {
		at(dir).commit()
	}
	equal(t, nil, p.scan().Checkout.Dirty)
	for _, dir := range []string{"absent", "excluded"} {
		check(t, os.RemoveAll(p.path(dir)))
		check(t, os.Mkdir(p.path(dir), 0o777))
	}
	p.write(files{"lib/inner/a": "2"})
	equal(t, []string{"absent", "lib/inner/a"}, p.scan().Checkout.Dirty)
	at("lib/inner").commit()
	equal(t, []string{"absent", "lib/inner"}, p.scan().Checkout.Dirty)
}

func TestAnotherUsersCheckoutNamesTheRemedy(t *testing.T) {
	p := newProject(t, files{"a": ""})
	p.commit()
	p.Env = append(p.Env, "GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
	s := p.scan()
	if problem := s.GitProblems["."]; s.Checkout.Commit != "" || !strings.Contains(problem, "--add safe.directory "+p.Dir) {
		t.Errorf("commit %q, problem %q", s.Checkout.Commit, problem)
	}
}
