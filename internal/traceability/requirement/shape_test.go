package requirement

import (
	"fmt"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// readOne returns the ids of a document's requirements, each with its parent after a <, and then its findings.
func readOne(t *testing.T, name string, data []byte) string {
	t.Helper()
	set, err := Read(tree.Commit{name: data}, &manifest.Manifest{Requirements: []string{name}}, func(*Set) {})
	must(t, err)
	var words []string
	for _, r := range set.All {
		words = append(words, strings.Join(append([]string{r.ID}, r.Parents...), "<"))
	}
	for _, f := range append(set.Problems, set.Warnings...) {
		words = append(words, fmt.Sprintf("%s:%d", f.Code, f.Line))
	}
	return strings.Join(words, " ")
}

func TestShapes(t *testing.T) {
	const (
		kiro    = ".kiro/specs/a/requirements.md"
		english = "### Requirement 1\n#### Acceptance Criteria\n"
		german  = "### Anforderung 1: Korb\n#### Kriterien\n1. a\n2. b\n"
		one     = "## A-1 One\n## More\n"
		rows    = "id,text,priority\nA-1,a,1\n"
	)
	for _, c := range []struct{ name, file, text, want string }{
		{"criteria with dots", "r.md", english + "1.1. a\n\n1.2. b\n1.3 c\nmore\n\n- **1.4** d\n", "1 1.1<1 1.2<1 1.3<1 1.4<1"},
		{"translated label", "r.md", "### Requirement 1\n#### 验收标准\n1. a\n#### 备注\n1. no\n2. no\n", "1 1.1<1"},
		{"translated bold label", "r.md", "### Requirement 1\n**Critères :**\n1. a\n", "1 1.1<1"},
		{"notes", "r.md", english + "1. a\n#### Notes\n1. no\n### Requirement 2\n#### Notes\n1. no\n", "1 1.1<1 2"},
		{"translated", "r.md", german + "### Anforderung 2\ntext\n### Anhang 3\n", "1 1.1<1 1.2<1 2"},
		{"the usual label", "r.md", german + "### Anforderung 2\n#### Notizen\n1. no\n2. no\n#### Kriterien\n1. a\n", "1 1.1<1 1.2<1 2 2.1<2"},
		{"no spaces", "r.md", "### 要件1：かご\n#### 受入基準\n1. a\n", "1 1.1<1"},
		{"translated beside a bullet", kiro, german + "## Mehr\n- **NFR-1**: a\n", "1 1.1<1 1.2<1 NFR-1"},
		{"a second numbering", kiro, german + "### Qualität 1\n#### Kriterien\n1. a\n", "1 1.1<1 1.2<1 unread-requirement:5"},
		{"steps", "r.md", one + german, "A-1 unread-requirement:3"},
		{"user stories", "r.md", "### User Story 1 - Cart\n**Acceptance Scenarios**:\n1. a\n## More\n- **FR-1**: a\n", "FR-1"},
		{"criteria without numbers", "r.md", english + "- a\n", "1 unread-requirement:2"},
		{"bugfix", "r.md", "### Now\n1.1 a\n1.2 b\n### Then\n2.1 c\n\n3.26 is the version.\n", "1.1 1.2 2.1"},
		{"brackets", "r.md", "- **[FR-1]** a\n- [x] [FR-2]: b\n\n**[FR-3]** c\n\n- [FR-1](#a) a\n", "FR-1 FR-2 FR-3"},
		{"a line of a known series", "r.md", one + "A-2 The shop must.\n", "A-1 unread-requirement:3"},
		{"a line with a colon", "r.md", one + "B-2: The shop must.\n", "A-1 unread-requirement:3"},
		{"a numbered heading", "r.md", one + "### 3.1 A-2 Two\n", "A-1 unread-requirement:3"},
		{"a table without an id column", "r.md", one + "|No|Text|\n|-|-|\n|B-1|a|\n|B-2|b|\n", "A-1 unread-requirement:5"},
		{"HTML", "r.md", one + "<p><b>A-2</b> Two</p>\n", "A-1 unread-requirement:3"},
		{"mentions", "r.md", one + "A-1: said\n\nP-256 is a curve, as\nA-7 says.\n\nSHA-256: a sum\n```\nA-2: no\n```\n", "A-1"},
		{"totals", "r.csv", rows + "Summe,,1\nGrand total,,1\n,,1\n", "A-1"},
		{"totals in Markdown", "r.md", "|id|text|n|\n|-|-|-|\n|A-1|a|1|\n|**Total**||1|\n", "A-1"},
		{"words for ids", "r.csv", "id,limit\ntimeout,30\n", "timeout"},
		{"a word with a text", "r.csv", rows + "login,Users log in,1\n", "A-1 login"},
		{"a parent without a text", "r.csv", "id,text,parent,priority\nPay,,,1\nA-1,a,Pay,1\n", "A-1<Pay Pay"},
		{"captions", "r.csv", rows + "Payment rules,,high\nShipping,,low\n", "A-1"},
		{"a caption with a remark", "r.csv", rows + "Payment rules,see chapter 3,\n", "A-1 unread-requirement:3"},
		{"mistyped ids", "r.csv", rows + "A 2,b,\nA-3 x,c,\n", "A-1 bad-manifest:3 bad-manifest:4"},
		{"a row above the header", "r.csv", "A-2,b\n" + rows, "A-1 unread-requirement:1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := readOne(t, c.file, []byte(c.text)); got != c.want {
				t.Errorf("read %q, want %q", got, c.want)
			}
		})
	}
}

func TestASheetWithoutAnIDColumn(t *testing.T) {
	book := workbookOf(t, [][]any{{"id", "text"}, {"A-1", "a"}}, [][]any{{"No", "text"}, {"A-2", "b"}})
	if got, want := readOne(t, "r.xlsx", book), "A-1 unread-requirement:2"; got != want {
		t.Errorf("read %q, want %q", got, want)
	}
}
