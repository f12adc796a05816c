package admission

import (
	"fmt"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/tree"
)

var Symlink = finding.Rule{
	Code: "symlink", Severity: finding.Error, Yields: finding.ToNamedWaiver, Decided: finding.Statically,
	What: "A symbolic link is compiled, leads to Go source, or lies in testdata or beside test files.",
	Why: "go follows a linked file but skips a linked folder, so a link can bring in code that no review saw, or hide a package " +
		"of tests. Any other link, and one between documents inside the root, is merely recorded.",
	Remedy: "Replace the link with the file or folder that it stands for. One that stays inside the root can be waived by its path.",
}

var SpecialFile = finding.Rule{
	Code: "special-file", Severity: finding.Error, Decided: finding.Statically,
	What:   "A pipe, socket or device is named like a file that go reads, or lies in testdata or beside test files.",
	Why:    "Such a file has no content to hash, and reading it can hang go for ever. Any other is merely recorded.",
	Remedy: "Remove the file, or have git ignore it if it is no Go source.",
}

var SourceDrift = finding.Rule{
	Code: "source-drift", Severity: finding.Error,
	What: "A build input came, went or changed while canonrun was at work, or a fixture or tracked file went or changed.",
	Why: "The evidence names the sources by their hashes. It would describe a tree other than the one that was tested. Drift of a " +
		"Go source is an exception to policy: no rule or waiver excuses it.",
	Remedy: "Have tests write under t.TempDir(), and leave the tree alone during a run. To update golden files, add --allow-writes.",
}

var LeftoverFile = finding.Rule{
	Code: "leftover-file", Severity: finding.Warn,
	What:   "A file that is no source came, went or changed during the run.",
	Why:    "What one run leaves behind can change the result of the next.",
	Remedy: "Have tests write under t.TempDir(), or have git ignore the file.",
}

var DirtyTree = finding.Rule{
	Code: "dirty-tree", Severity: finding.Error,
	What: "--require-clean was given, and the tree is not exactly a commit.",
	Why:  "Evidence can vouch for a commit only if the tested files are that commit's files.",
	Remedy: "Commit, stash or ignore the changes; `git status` does not show those to files marked assume-unchanged or " +
		"skip-worktree. Check out what is absent (`git submodule update --init --recursive`, `git sparse-checkout disable`), " +
		"or exclude it in canonrun.toml.",
}

// Irregular refuses special files and links where tests live.
func Irregular(entries []tree.Entry) []finding.Finding {
	var found []finding.Finding
	for _, e := range entries {
		switch {
		case e.Document, e.Apart: // These cannot affect a test.
		case e.Kind == tree.Special:
			f := SpecialFile.New("this is a pipe, socket or device, not a file").At(e.Path, 0)
			f.Firm = e.Hangs
			found = append(found, f)
		case e.Inside:
			found = append(found, Symlink.New("this is a symbolic link to "+e.Target).At(e.Path, 0))
		default:
			f := Symlink.New(fmt.Sprintf("this is a symbolic link to %s, which is no file or folder under the root", e.Target)).
				At(e.Path, 0).Fix("Remove the link, have git ignore it, or exclude it in canonrun.toml. No waiver can excuse it.")
			found = append(found, f.Firmly())
		}
	}
	return found
}

// Drift reports the files that changed while canonrun was at work.
func Drift(changes []tree.Change) []finding.Finding {
	nouns := map[tree.Class]string{
		tree.GoSource: "Go source", tree.BuildInput: "build input", tree.Fixture: "fixture",
		tree.Tracked: "tracked file", tree.Other: "file",
	}
	verbs := map[tree.Verb]string{tree.Came: "appeared", tree.Went: "disappeared", tree.Changed: "changed"}

	var found []finding.Finding
	for _, c := range changes {
		if c.Allowed {
			continue
		}
		rule := SourceDrift
		if isLeftover(c) {
			rule = LeftoverFile
		}
		f := rule.New(fmt.Sprintf("this %s %s after the tree was scanned", nouns[c.Class], verbs[c.Verb])).At(c.Path, 0)
		f.Firm = c.Class == tree.GoSource
		f.Eased = c.Unrelated
		found = append(found, f)
	}
	return found
}

// isLeftover reports whether a change leaves the sources as they were scanned.
func isLeftover(c tree.Change) bool {
	if c.Class == tree.Fixture || c.Class == tree.Tracked {
		return c.Verb == tree.Came
	}
	return c.Class == tree.Other
}

// Clean requires the tree to be exactly a commit.
func Clean(checkout tree.Checkout) []finding.Finding {
	const message = "there is no commit to compare the tree with"
	if checkout.Problem != "" {
		return []finding.Finding{DirtyTree.New(message + ": " + checkout.Problem).Fix("Let git read the checkout, or drop --require-clean.")}
	}
	if checkout.Commit == "" {
		return []finding.Finding{DirtyTree.New(message).Fix("Run in a git checkout that has a commit, or drop --require-clean.")}
	}
	var found []finding.Finding
	for _, name := range checkout.Dirty {
		found = append(found, DirtyTree.New("this file was edited, added or deleted since the commit").At(tree.Recorded(name), 0))
	}
	return found
}
