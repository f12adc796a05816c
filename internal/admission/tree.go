// Package admission holds the rules that decide whether a suite may run. Each
// is a pure function from facts to findings.
package admission

import (
	"fmt"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/tree"
)

// Irregular refuses links and special files.
func Irregular(entries []tree.Entry) []finding.Finding {
	var found []finding.Finding
	for _, e := range entries {
		switch {
		case e.Kind == tree.Special:
			f := finding.New(finding.SpecialFile, "this is a pipe, socket or device, not a file").At(e.Path, 0)
			f.Firm = e.Hangs
			found = append(found, f)
		case e.Document:
		case e.Inside:
			found = append(found, finding.New(finding.Symlink, "this is a symbolic link to "+e.Target).At(e.Path, 0))
		default:
			f := finding.New(finding.Symlink, fmt.Sprintf("this is a symbolic link to %s, which is no file or folder under the root", e.Target)).
				At(e.Path, 0).Fix("Remove the link, have git ignore it, or exclude it in canonrun.toml. No waiver can excuse it.")
			f.Firm = true
			found = append(found, f)
		}
	}
	return found
}

// Drift judges what a rescan found.
func Drift(changes []tree.Change) []finding.Finding {
	var found []finding.Finding
	for _, c := range changes {
		code := finding.SourceDrift
		if c.Class == tree.Other || c.Verb == tree.Came && (c.Class == tree.Fixture || c.Class == tree.Tracked) {
			code = finding.LeftoverFile
		}
		noun := map[tree.Class]string{
			tree.GoSource: "Go source", tree.BuildInput: "build input", tree.Fixture: "fixture", tree.Tracked: "tracked file", tree.Other: "file",
		}[c.Class]
		verb := map[tree.Verb]string{tree.Came: "appeared", tree.Went: "disappeared", tree.Changed: "changed"}[c.Verb]
		f := finding.New(code, fmt.Sprintf("this %s %s after the tree was scanned", noun, verb)).At(c.Path, 0)
		f.Firm = c.Class == tree.GoSource
		found = append(found, f)
	}
	return found
}

// Clean requires the tree to be exactly a commit.
func Clean(checkout tree.Checkout) []finding.Finding {
	if checkout.Commit == "" {
		message := "there is no commit to compare the tree with"
		if checkout.Problem != "" {
			message += ": " + checkout.Problem
		}
		return []finding.Finding{finding.New(finding.DirtyTree, message).Fix("Run in a git checkout that has a commit, or drop --require-clean.")}
	}
	var found []finding.Finding
	for _, name := range checkout.Dirty {
		found = append(found, finding.New(finding.DirtyTree, "this file is not as it is in the commit").At(name, 0))
	}
	return found
}
