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
