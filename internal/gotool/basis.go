package gotool

import (
	"bytes"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"

	"github.com/canonrun/canonrun/internal/tree"
)

// A basis is what go read to list some packages. It leaves out the toolchain and downloaded modules, for which versions stand.
// While it holds, go would give the same answer.
type basis struct {
	// Files count by their content, or their absence.
	Files []string
	// Folders count by the names of their sources and what go list reads of them.
	// Trees count likewise, with all the folders that ... finds below.
	Folders, Trees []string
	// Globs count by the names of all that lies in their matches.
	Globs []string
	// Generated holds files in go's cache, which must still be there.
	Generated []string
	Digest    string
}

// clockTick is how far the clock that stamps files may lag.
const clockTick = 20 * time.Millisecond

// basisOf returns nil if go found a fault, or if something was written after go began to list.
func (u *Unit) basisOf(roots []*packages.Package, began time.Time) *basis {
	main := u.abs(u.File)
	b := &basis{Files: []string{main, main + ".sum", filepath.Join(filepath.Dir(main), "vendor", "modules.txt"), u.Env["GOENV"]}}
	for _, pattern := range u.wanted() {
		if dir, wild := strings.CutSuffix(pattern, "..."); wild {
			b.Trees = append(b.Trees, u.abs(dir))
		}
	}
	b.Files = append(b.Files, otherModuleFiles(main)...)

	for p := range packages.Postorder(roots) {
		if len(p.Errors) > 0 {
			return nil
		}
		if !u.isStandard(p) && !u.isDownloaded(p.Module) {
			b.addPackage(p)
		}
	}
	for _, list := range []*[]string{&b.Files, &b.Folders, &b.Globs} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}

	now := b.look()
	if len(roots) == 0 || now.latest.After(began.Add(-clockTick)) {
		return nil
	}
	b.Digest = textSum(now.words...)
	return b
}

// otherModuleFiles returns the go.mod of each folder that a go.mod or go.work uses or puts in a module's place.
// Their requirements can choose versions, even where none of their packages is built.
func otherModuleFiles(main string) (files []string) {
	data, _ := os.ReadFile(main) // go has loaded it.
	file, err := modfile.ParseLax(main, data, nil)
	if err != nil {
		return nil
	}
	for _, word := range moduleWords(file.Syntax) {
		if !modfile.IsDirectoryPath(word) {
			continue
		}
		if !filepath.IsAbs(word) {
			word = filepath.Join(filepath.Dir(main), word)
		}
		files = append(files, filepath.Join(word, "go.mod"))
	}
	return files
}

func moduleWords(file *modfile.FileSyntax) (words []string) {
	for _, statement := range file.Stmt {
		switch statement := statement.(type) {
		case *modfile.Line:
			words = append(words, statement.Token...)
		case *modfile.LineBlock:
			for _, line := range statement.Line {
				words = append(words, line.Token...)
			}
		}
	}
	for i, word := range words {
		words[i] = strings.Trim(word, `"`)
	}
	return words
}

func (b *basis) addPackage(p *packages.Package) {
	b.Folders = append(b.Folders, p.Dir)
	for _, pattern := range p.EmbedPatterns {
		b.Globs = append(b.Globs, strings.Replace(pattern, string(filepath.Separator)+"all:", string(filepath.Separator), 1))
	}
	for _, file := range p.GoFiles {
		if filepath.Dir(file) != p.Dir {
			b.Generated = append(b.Generated, file)
		}
	}
	if p.Module == nil || p.Module.Dir == "" {
		return
	}

	// A go.mod that appears on the way to the package takes it out of its module.
	b.Files = append(b.Files, filepath.Join(p.Module.Dir, "go.mod"), filepath.Join(p.Module.Dir, "go.sum"))
	for dir := p.Dir; len(dir) > len(p.Module.Dir); dir = filepath.Dir(dir) {
		b.Files = append(b.Files, filepath.Join(dir, "go.mod"))
	}
}

func (b *basis) holds() bool {
	isGone := func(file string) bool {
		_, err := os.Stat(file)
		return err != nil
	}
	return !slices.ContainsFunc(b.Generated, isGone) && textSum(b.look().words...) == b.Digest
}

// A sighting is the state of a basis.
type sighting struct {
	words []string
	// latest is the last time at which some of it was written.
	latest time.Time
	seen   map[string]bool
}

func (b *basis) look() *sighting {
	s := &sighting{seen: map[string]bool{}}
	for _, file := range b.Files {
		s.file(file)
	}
	for _, dir := range b.Trees {
		s.folder(dir, true)
	}
	for _, dir := range b.Folders {
		s.folder(dir, false)
	}
	for _, glob := range b.Globs {
		s.glob(glob)
	}
	return s
}

func (s *sighting) noteTime(name string) {
	if info, err := os.Stat(name); err == nil && info.ModTime().After(s.latest) {
		s.latest = info.ModTime()
	}
}

func (s *sighting) file(name string) {
	sum, err := tree.FileQuickSum(name)
	s.words = append(s.words, name, fmt.Sprint(sum, err == nil))
	s.noteTime(name)
}

func (s *sighting) folder(dir string, below bool) {
	if s.seen[dir] {
		return
	}
	s.seen[dir] = true
	entries, _ := os.ReadDir(dir) // One that cannot be read differs from one that go could.
	s.noteTime(dir)
	var sources []string
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		switch {
		case !entry.IsDir() && tree.IsSourceName(entry.Name()):
			sources = append(sources, name)
		case entry.IsDir() && below && !tree.IsHiddenName(entry.Name()) && entry.Name() != "testdata":
			s.folder(name, true)
		}
	}
	s.sources(sources)
}

// sources takes those of one folder. An edit below a Go file's imports changes go's answer only in the table of tests,
// which is read only for a package with a TestMain.
func (s *sighting) sources(names []string) {
	var heads, tests []string
	hasMain := false
	for _, name := range names {
		data, err := tree.ReadRegular(name, tree.MaxSource)
		s.noteTime(name)
		heads = append(heads, name, fmt.Sprint(xxh3.Hash128(listedPart(name, data)), err == nil))
		if strings.HasSuffix(name, "_test.go") {
			tests = append(tests, fmt.Sprint(xxh3.Hash128(data)))
			hasMain = hasMain || bytes.Contains(data, []byte("TestMain"))
		}
	}

	s.words = append(s.words, heads...)
	if hasMain {
		s.words = append(s.words, tests...)
	}
}

// listedPart returns a Go file up to the end of its imports. It returns all of any other file, and of one that embeds files.
func listedPart(name string, data []byte) []byte {
	if filepath.Ext(name) != ".go" || bytes.Contains(data, []byte("//go:embed")) {
		return data
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", data, parser.ImportsOnly|parser.SkipObjectResolution)
	if err != nil {
		return data
	}
	return data[:min(len(data), int(file.End()-file.FileStart))]
}

func (s *sighting) glob(pattern string) {
	matches, _ := filepath.Glob(pattern)
	if len(matches) == 0 { // The folder's own name has a character that patterns give a meaning.
		s.latest = time.Now()
	}
	for _, match := range matches {
		s.noteTime(filepath.Dir(match))
		_ = filepath.WalkDir(match, func(name string, entry fs.DirEntry, err error) error { // What cannot be read is left out.
			s.words = append(s.words, name)
			if err == nil && entry.IsDir() {
				s.noteTime(name)
			}
			return nil
		})
	}
}
