package inputs

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/tree"
)

// Sources tells what the text of a binary's packages says about reads that the witness cannot see. It is safe for concurrent use.
type Sources struct {
	root string
	sums map[string]string
	// notes keeps the traits of other people's modules.
	notes  bincache.Notes
	traits memo[string, traits]
}

type traits struct{ UsesCgo, ListsEnvironment bool }

// NewSources takes the SHA-256 of the files under the root.
func NewSources(root string, sums map[string]string, notes bincache.Notes) *Sources {
	return &Sources{root: root, sums: sums, notes: notes}
}

// UsesCgo returns the import path of the first package that does, or "".
func (s *Sources) UsesCgo(closure []gotool.Source) string {
	return s.first(closure, func(t traits) bool { return t.UsesCgo })
}

// ListsEnvironment returns the import path of the first package that mentions a way to list the environment, or "".
func (s *Sources) ListsEnvironment(closure []gotool.Source) string {
	return s.first(closure, func(t traits) bool { return t.ListsEnvironment })
}

func (s *Sources) first(closure []gotool.Source, has func(traits) bool) string {
	for _, source := range closure {
		key, lasting := s.key(source)
		if has(s.traits.get(key, func() traits { return s.traitsOf(source, key, lasting) })) {
			return source.Path
		}
	}
	return ""
}

// key stands for the source's content if lasting is true, as for a downloaded or vendored module, and otherwise for its files' names.
func (s *Sources) key(source gotool.Source) (key string, lasting bool) {
	words := slices.Concat(waysToList(), source.Files)
	if source.Fixed {
		return digest(words...), true
	}

	lasting = true
	for _, file := range source.Files {
		name, _ := tree.Relative(s.root, file)
		words = append(words, s.sums[name])
		lasting = lasting && s.sums[name] != "" && tree.IsVendored(name)
	}
	return digest(words...), lasting
}

func (s *Sources) traitsOf(source gotool.Source, key string, lasting bool) traits {
	if !lasting {
		t, _ := readTraits(source.Files)
		return t
	}
	if t, known := bincache.Recall[traits](s.notes, "traits", key); known {
		return t
	}

	t, sure := readTraits(source.Files)
	if sure {
		bincache.Keep(s.notes, t, "traits", key)
	}
	return t
}

// readTraits takes the safe side for a file that cannot be read, and is then not sure.
func readTraits(files []string) (t traits, sure bool) {
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return traits{UsesCgo: true, ListsEnvironment: true}, false
		}
		t.UsesCgo = t.UsesCgo || gotool.ImportsC(text)
		t.ListsEnvironment = t.ListsEnvironment || mentionsListing(text) || renamesSyscall(text)
	}
	return t, true
}

// waysToList returns the ends of the words by which Go code gets at variables past the witness.
func waysToList() []string {
	return []string{
		"Environ",               // Of os, syscall, x/sys and exec.Cmd, under any import name.
		"/environ",              // In /proc.
		"net/http/cgi",          // Its Request lists the environment.
		"GetEnvironmentStrings", // On Windows.
		"syscall.Getenv",
	}
}

func mentionsListing(text []byte) bool {
	return slices.ContainsFunc(waysToList(), func(way string) bool {
		for rest := text; ; {
			_, after, found := bytes.Cut(rest, []byte(way))
			if next, _ := utf8.DecodeRune(after); !found || !unicode.IsLetter(next) {
				return found
			}
			rest = after
		}
	})
}

// renamesSyscall reports whether a file may call syscall.Getenv under another name.
func renamesSyscall(text []byte) bool {
	if !bytes.Contains(text, []byte("Getenv")) || !bytes.Contains(text, []byte("syscall")) {
		return false
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ImportsOnly)
	return err != nil || slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		imported, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
		return imported == "syscall" && spec.Name != nil && spec.Name.Name != "_"
	})
}
