package main

import (
	"fmt"
	"testing/fstest"
)

// linkHeavyModule returns a module shaped like a command-line project: many
// small packages with quick tests, each of which links one large library.
func linkHeavyModule(packages int) fstest.MapFS {
	files := fstest.MapFS{
		"go.mod":       {Data: []byte("module example.com/linkheavy\n\ngo 1.24\n")},
		"core/core.go": {Data: []byte(coreSource)},
	}
	for i := range packages {
		name := fmt.Sprintf("command%03d", i)
		files[name+"/command.go"] = &fstest.MapFile{Data: fmt.Appendf(nil, commandSource, name)}
		files[name+"/command_test.go"] = &fstest.MapFile{Data: fmt.Appendf(nil, commandTestSource, name)}
	}
	return files
}

// An import is not enough to slow the linker, which drops what is unreachable.
// Run therefore refers to every subcommand, although the tests call only greet.
const coreSource = `package core

import (
	"archive/zip"
	"crypto/tls"
	"database/sql"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"go/format"
	"go/importer"
	"go/types"
	"net/http"
	"strings"
	"text/template"
)

func Run(subcommand, arg string) (any, error) {
	switch subcommand {
	case "greet":
		var b strings.Builder
		err := template.Must(template.New("").Parse("hello, {{.}}")).Execute(&b, arg)
		return b.String(), err
	case "fetch":
		return http.Get(arg)
	case "serve":
		server := http.Server{Addr: arg, TLSConfig: &tls.Config{MinVersion: tls.VersionTLS13}}
		return nil, server.ListenAndServeTLS("cert.pem", "key.pem")
	case "check":
		config := types.Config{Importer: importer.Default()}
		return config.Check(arg, nil, nil, nil)
	case "format":
		return format.Source([]byte(arg))
	case "json":
		return json.Marshal(arg)
	case "xml":
		return xml.Marshal(arg)
	case "unzip":
		return zip.OpenReader(arg)
	case "query":
		return sql.Open("main", arg)
	}
	return nil, fmt.Errorf("unknown subcommand %q", subcommand)
}
`

const commandSource = `package %[1]s

import "example.com/linkheavy/core"

func Run(subcommand, arg string) (any, error) {
	return core.Run(subcommand, arg+" from %[1]s")
}
`

const commandTestSource = `package %[1]s

import (
	"fmt"
	"testing"
)

func TestGreet(t *testing.T) {
	for _, name := range []string{"Ada", "Grace", "Ken"} {
		t.Run(name, func(t *testing.T) {
			got, err := Run("greet", name)
			if want := "hello, " + name + " from %[1]s"; err != nil || got != want {
				t.Errorf("got %%q, %%v; want %%q", got, err, want)
			}
		})
	}
}

func TestUnknownSubcommand(t *testing.T) {
	if _, err := Run("dance", ""); err == nil {
		t.Error("no error")
	}
}

func ExampleRun() {
	fmt.Println(Run("greet", "Rob"))
	// Output: hello, Rob from %[1]s <nil>
}
`
