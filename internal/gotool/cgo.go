package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/canonrun/canonrun/internal/inventory/syntax"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

// readsUnlistedFiles reports whether compiling the package can read files besides its own and the toolchain's, as C can.
func readsUnlistedFiles(p *packages.Package) bool {
	files := ownFiles(p, p.GoFiles, p.OtherFiles)
	return slices.ContainsFunc(files, func(file string) bool {
		switch filepath.Ext(file) {
		case ".go":
			return !strings.HasSuffix(file, "_test.go") && importsC(file) // go allows no cgo in a test.
		case ".s", ".h":
			return includesOthers(file, files)
		case ".swig", ".swigcxx":
			return true
		}
		return false // go compiles a C file only beside a Go file that imports "C".
	})
}

func importsC(file string) bool {
	data, err := os.ReadFile(file)
	return err != nil || ImportsC(data)
}

// ImportsC reports whether the text of a Go file uses cgo, or may do so.
func ImportsC(data []byte) bool {
	if !bytes.Contains(data, []byte(`"C"`)) && !bytes.Contains(data, []byte("`C`")) {
		return false
	}
	imports, err := syntax.ParseImports(data)
	return err != nil || slices.ContainsFunc(imports, func(imported syntax.Import) bool { return imported.Path == "C" })
}

var includes = regexp.MustCompile(`#\s*include\s*"([^"]*)"`)

// includesOthers reports whether assembly or its header includes a file that is neither the toolchain's nor among the siblings.
func includesOthers(file string, siblings []string) bool {
	data, err := os.ReadFile(file)
	return err != nil || slices.ContainsFunc(includes.FindAllSubmatch(data, -1), func(match [][]byte) bool {
		name := string(match[1])
		ofToolchain := slices.Contains([]string{"textflag.h", "funcdata.h", "go_asm.h"}, name)
		return !ofToolchain && !slices.Contains(siblings, filepath.Join(filepath.Dir(file), name))
	})
}

// compileC has go compile packages whose sources do not tell what they are made of, and returns go's hash of each result by
// import path. It leaves out a package that does not compile, or that links a library, which go reads again at every link.
func (u *Unit) compileC(ctx context.Context, importPaths []string) (map[string]string, error) {
	if len(importPaths) == 0 {
		return nil, nil
	}
	ambient, err := proc.Output(ctx, u.command("env", "CGO_LDFLAGS"))
	if err != nil || namesLibraries(strings.Fields(string(ambient))) {
		return nil, ctx.Err()
	}

	slices.Sort(importPaths)
	// Without -buildvcs=false, go list would stamp the commit into a main package.
	command := u.command(slices.Concat([]string{"list", "-e", "-export", "-json=ImportPath,BuildID,CgoLDFLAGS,CgoPkgConfig"},
		u.buildFlags(), []string{"-buildvcs=false"}, slices.Compact(importPaths))...)
	command.Deadline = buildDeadline
	out, err := proc.Output(ctx, command)
	if _, failed := errors.AsType[*proc.Failure](err); failed {
		return nil, nil // The build says why.
	} else if err != nil {
		return nil, err
	}

	hashes := map[string]string{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p struct {
			ImportPath, BuildID      string
			CgoLDFLAGS, CgoPkgConfig []string
		}
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("reading go list: %w", err)
		}
		if len(p.CgoPkgConfig) == 0 && !namesLibraries(p.CgoLDFLAGS) {
			hashes[p.ImportPath] = p.BuildID
		}
	}
	return hashes, nil
}

// systemFlag matches the linker flags that reach only the operating system's own libraries.
var systemFlag = regexp.MustCompile(
	`^(-O\d?|-g|-pthread|-l(m|c|dl|rt|pthread|resolv|util|stdc\+\+|c\+\+|objc)|-framework|[A-Z][A-Za-z]+)$`)

// namesLibraries reports whether linker flags may pull in a library that is not the system's.
func namesLibraries(flags []string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return !systemFlag.MatchString(flag) })
}
