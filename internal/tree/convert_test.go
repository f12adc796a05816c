//go:build unix

package tree

import (
	"strings"
	"testing"
)

func TestPastReadsAsACheckout(t *testing.T) {
	before := files{"secret.md": "plain\n", "dos.txt": "a\r\n", "wide.txt": "a\x00\n\x00", "lost.md": "kept\n", "a.go": "a\n"}
	p := newProject(t, files{
		".gitattributes": "secret.md filter=rot\nlost.md filter=absent\ndos.txt eol=crlf\nwide.txt working-tree-encoding=UTF-16LE\nid.go ident\n",
		"sub/link.md":    "-> secret.md", "sub/id.go": "$Id$",
	})
	p.git("-c", "init.defaultBranch=main", "init", "-q")
	p.git("config", "filter.rot.clean", "tr a-z n-za-m")
	p.git("config", "filter.rot.smudge", "tr a-z n-za-m")
	sub := p
	sub.Dir = p.path("sub")
	sub.write(before)
	base := p.commit()
	before["id.go"] = "$Id: " + p.git("rev-parse", "HEAD:sub/id.go") + " $"
	for name := range before {
		sub.write(files{name: "b\x00"})
	}
	before["link.md"] = "plain\n"

	readsAsBefore := func() {
		t.Helper()
		past, err := sub.scan().Past(t.Context(), base)
		check(t, err)
		check(t, past.Fetch(past.Paths()))
		for name, want := range before {
			got, err := past.Read(name)
			check(t, err)
			equal(t, want, string(got))
			equal(t, name == "lost.md", past.Unfiltered(name))
		}
	}
	readsAsBefore()
	p.write(files{".gitattributes": "a.go filter=rot\n"}) // The commit's attributes count, not today's.
	readsAsBefore()

	p.git("config", "filter.rot.smudge", "false")
	past, err := sub.scan().Past(t.Context(), base)
	check(t, err)
	if _, err := past.Read("secret.md"); err == nil || !strings.Contains(err.Error(), "mend the filter") {
		t.Errorf("a filter that fails gave %v", err)
	}
}
