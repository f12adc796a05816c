package manifest

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Specification says how to find the ids in some files of requirements, where the defaults do not serve.
type Specification struct {
	Paths       Globs    `json:"paths"`
	Prefix      string   `json:"prefix,omitempty"`
	IDColumn    string   `json:"id_column,omitempty"`
	TextColumns []string `json:"text_columns,omitempty"`
	Sheet       string   `json:"sheet,omitempty"`
}

// PrefixOf returns what stands before each id of a file.
func (s Specification) PrefixOf(file string) string {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	oneWord := func(name string) string { return strings.Join(strings.FieldsFunc(name, separatesIDs), "-") }
	return strings.NewReplacer("{dir}", oneWord(path.Base(path.Dir(file))), "{file}", oneWord(stem)).Replace(s.Prefix)
}

func separatesIDs(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }

// RequirementPaths returns the patterns of requirements and of every specification.
func (m *Manifest) RequirementPaths() Globs {
	all := slices.Clone(m.Requirements)
	for _, s := range m.Specifications {
		all = append(all, s.Paths...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// SpecificationOf returns the first specification that matches a file, or the zero one.
func (m *Manifest) SpecificationOf(file string) Specification {
	if i := slices.IndexFunc(m.Specifications, func(s Specification) bool { return s.Paths.Match(file) }); i >= 0 {
		return m.Specifications[i]
	}
	return Specification{}
}

func readSpecification(t *table) Specification {
	defer t.rejectUnknownKeys(topKeys...)
	t.need("paths")
	s := Specification{
		Paths:       t.globs("paths"),
		Prefix:      t.text("prefix"),
		IDColumn:    t.text("id_column"),
		TextColumns: t.list("text_columns", nil),
		Sheet:       t.text("sheet"),
	}
	if t.isEmptyList("paths") {
		t.fail("paths", "paths is empty: name the files, or remove the [[specification]]")
	}
	if strings.ContainsAny(s.PrefixOf("dir/file"), "{}") || strings.ContainsFunc(s.Prefix, separatesIDs) {
		t.fail("prefix", "a prefix may hold {dir} and {file}, but no other braces, and no space, comma or semicolon")
	}
	return s
}

func checkCitation(pattern string) (string, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return "", fmt.Errorf("is no regular expression: %w", err)
	}
	if n := compiled.NumSubexp(); n < 1 || n > 2 {
		return "", errors.New("needs a group in ( ) around the ids, and at most one before it for the prefix: write any other as (?: )")
	}
	return pattern, nil
}
