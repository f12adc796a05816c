package lock

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/manifest"
)

// renderManifest writes a proposed manifest, with comments for whoever maintains it.
func renderManifest(m *manifest.Manifest, rules finding.Rules) []byte {
	var out strings.Builder
	out.WriteString("# What canonrun holds this repository's tests to. After an edit, run `canonrun lock`.\n")
	fmt.Fprintf(&out, "version = %d\n", manifest.Version)
	if len(m.Exclude) > 0 {
		out.WriteString("\n# go cannot load these modules, which are taken for fixtures.\n" + list("exclude", m.Exclude))
	}
	if len(m.Citations) > 0 {
		out.WriteString("\n# A test is linked to the requirements that these patterns find in its name or comments.\n")
		out.WriteString("citations = [\n  '" + strings.Join(m.Citations, "',\n  '") + "',\n]\n")
	}
	for _, s := range m.Specifications {
		out.WriteString("\n[[specification]]\n" + list("paths", s.Paths))
		if s.Prefix != "" {
			fmt.Fprintf(&out, "prefix = %s\n", Quote(s.Prefix))
		}
	}
	for i, role := range m.Roles {
		out.WriteString("\n")
		if i == 0 {
			out.WriteString("# A test file takes the first role that matches. With `pinned = true`, even\n" +
				"# an edit to one of a role's tests needs a recorded reason.\n")
		}
		fmt.Fprintf(&out, "[[role]]\nname = %s\n%slevel = %[1]s\n", Quote(role.Name), list("paths", role.Paths))
	}
	for i, p := range m.Profiles {
		out.WriteString("\n")
		if i == 0 {
			out.WriteString("# Some tests are built only with these tags or on these platforms. Run a\n" +
				"# profile with `canonrun --profile NAME`.\n")
		}
		fmt.Fprintf(&out, "[[profile]]\nname = %s\n%s%s", Quote(p.Name), list("tags", p.Tags), list("platforms", p.Platforms))
		for _, name := range slices.Sorted(maps.Keys(p.Env)) {
			fmt.Fprintf(&out, "env.%s = %s\n", name, Quote(p.Env[name]))
		}
	}
	for _, w := range m.Waivers {
		rule, _ := rules.Lookup(w.Rule)
		fmt.Fprintf(&out, "\n# %s\n# Better fixed than waived: see `canonrun explain %s`.\n[[waiver]]\nrule = %s\nreason = %s\n%s%s",
			rule.What, w.Rule, Quote(string(w.Rule)), Quote(w.Reason), list("tests", w.Tests), list("paths", w.Paths))
	}
	return []byte(out.String())
}

// list is empty for no items, and has an item a line if they do not fit on one.
func list(key string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = Quote(item)
	}
	if line := fmt.Sprintf("%s = [%s]\n", key, strings.Join(quoted, ", ")); len(line) <= 100 {
		return line
	}
	return fmt.Sprintf("%s = [\n  %s,\n]\n", key, strings.Join(quoted, ",\n  "))
}

// Quote writes a TOML string. A pattern cannot hold a control character, so one becomes a wildcard.
func Quote(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == unicode.ReplacementChar {
			return '*'
		}
		return r
	}, text)
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

// withMergeAttribute returns .gitattributes with the line that lets git join two locks.
func withMergeAttribute(existing []byte) []byte {
	const line = manifest.LockName + " merge=union"
	text := string(existing)
	end := "\n"
	if strings.Contains(text, "\r\n") {
		end = "\r\n"
	}
	for have := range strings.Lines(text) {
		if strings.Join(strings.Fields(have), " ") == line {
			return existing
		}
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += end
	}
	return []byte(text + line + end)
}
