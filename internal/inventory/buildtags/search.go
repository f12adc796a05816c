// Package buildtags finds the tags, experiments and platforms that a repository hands to go in its makefiles, scripts,
// workflows and docs. It searches text, and runs nothing.
package buildtags

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/inventory"
)

// MaxFile is the size of the largest file worth searching, and maxTotal what one search reads in all.
const (
	MaxFile  = 1 << 20
	maxTotal = 32 << 20
)

// A kind is a sort of file. An earlier one makes the better citation.
type kind int

const (
	taskFile kind = iota
	workflow
	script
	bare // It has no extension, and is a script if it starts with #!.
	document
	other
)

var (
	foreign = regexp.MustCompile(`(^|/)(testdata|vendor|node_modules|third_party|_*fixtures?_*|test[-_]?fixtures)/`)
	history = regexp.MustCompile(`(^|/)(change(s|log)|history|news|release[-_]?notes)([-_./]|$)`)
	kinds   = [other]*regexp.Regexp{
		taskFile: regexp.MustCompile(`(^|/)((gnu)?makefile(\.[\w-]+)?|\.?justfile|taskfile[\w.-]*\.ya?ml|magefile\.go|\.?mise\.toml|` +
			`package\.json)$|\.(mk|mak|make|just)$|(^|/)magefiles/.*\.go$`),
		script: regexp.MustCompile(`\.(sh|bash|zsh|ps1|bat|cmd|dockerfile)$|(^|/)(docker|container|earth|jenkins)file(\.[\w-]+)?$`),
		workflow: regexp.MustCompile(`(^|/)(\.|ci\b|taskfiles?/).*\.ya?ml$|` +
			`(pipeline|workflow|compose|cloudbuild|buildspec|appveyor|action).*\.ya?ml$`),
		bare:     regexp.MustCompile(`(^|/)[^./]+$`),
		document: regexp.MustCompile(`\.(md|mdx|markdown|rst|adoc)$|(^|/)(readme|contributing|hacking|testing)(\.txt)?$|^docs?/.*\.txt$`),
	}
)

func kindOf(name string) kind {
	if name = strings.ToLower(name); path.Ext(name) == ".go" && !strings.Contains(name, "magefile") || foreign.MatchString(name) {
		return other
	}
	for _, k := range []kind{document, taskFile, script, workflow, bare} {
		if kinds[k].MatchString(name) && (k != document || !history.MatchString(name)) {
			return k
		}
	}
	return other
}

// Search reads those of the sorted paths that can hold commands. read returns nil for a file that is to be passed over.
func Search(paths []string, read func(name string) []byte) inventory.SettingSources {
	var byKind [other + 1][]string
	for _, name := range paths {
		k := kindOf(name)
		if k == taskFile && strings.Contains(name, "/") { // It speaks for less of the repository than a workflow does.
			k = script
		}
		byKind[k] = append(byKind[k], name)
	}
	handed := inventory.SettingSources{}
	total := 0
	for k, names := range byKind[:other] {
		slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
		for _, name := range names {
			data := bytes.TrimPrefix(read(name), []byte("\uFEFF"))
			if total += len(data); total > maxTotal {
				return handed
			}
			if !mayHand(data) || kind(k) == bare && !bytes.HasPrefix(data, []byte("#!")) {
				continue
			}
			parse(string(data), kind(k)).settings(func(s inventory.BuildSetting, line int) {
				if handed[s] == "" {
					handed[s] = fmt.Sprintf("%s:%d", name, line)
				}
			})
		}
	}
	return handed
}

func mayHand(data []byte) bool {
	return slices.ContainsFunc(settingNames, func(name string) bool { return bytes.Contains(data, []byte(name)) })
}
