package main

import (
	_ "embed"
	"fmt"
	"strings"
	"testing/fstest"

	"golang.org/x/tools/txtar"
)

//go:embed testdata/linkheavy.txtar
var linkHeavy string

// linkHeavyModule returns a module shaped like a command-line project: many
// small packages with quick tests, each of which links one large library.
func linkHeavyModule(packages int) fstest.MapFS {
	files := fstest.MapFS{}
	for i := range packages {
		text := strings.ReplaceAll(linkHeavy, "COMMAND", fmt.Sprintf("command%03d", i))
		for _, file := range txtar.Parse([]byte(text)).Files {
			files[file.Name] = &fstest.MapFile{Data: file.Data}
		}
	}
	return files
}

// A suiteSize is that of a wide module.
type suiteSize struct{ packages, testsEach int }

func (s suiteSize) tests() int { return s.packages * s.testsEach }

const (
	testsPerFile        = 100
	testsPerRequirement = 10
)

// wideModule returns a module of trivial tests, each with a subtest and a link to a requirement.
func wideModule(size suiteSize) fstest.MapFS {
	files := fstest.MapFS{
		"go.mod":          {Data: []byte("module example.com/wide\n\ngo 1.24\n")},
		"canonrun.toml":   {Data: []byte("version = 1\nrequirements = [\"requirements.md\"]\n")},
		"requirements.md": {},
	}
	for i := range size.tests() {
		name := fmt.Sprintf("p%03d/f%04d_test.go", i/size.testsEach, i/testsPerFile)
		if files[name] == nil {
			files[name] = &fstest.MapFile{Data: []byte("package p\n\nimport \"testing\"\n")}
		}
		file := files[name]
		id := i / testsPerRequirement
		if list := files["requirements.md"]; i%testsPerRequirement == 0 {
			list.Data = fmt.Appendf(list.Data, "## REQ-%d Holds\n\nIt holds in case %[1]d.\n\n", id)
		}
		file.Data = fmt.Appendf(file.Data, "\n//canonrun:covers REQ-%d\nfunc Test%d(t *testing.T) { t.Run(\"sub\", log) }\n", id, i)
		if i%size.testsEach == 0 {
			file.Data = append(file.Data, "\nfunc log(t *testing.T) { t.Log(t.Name()) }\n"...)
		}
	}
	return files
}
