package framework

import (
	"encoding/json"
	"fmt"
	"os"
)

// A request is what one execution asks of a framework. It does not travel in arguments or variables, which the code under test
// may read too. It lies in a file beside the binary, where the framework's hook finds it.
type request struct {
	// Flags holds values for the framework's own flags, by name.
	Flags map[string]string
	// Report names the file for a report that the hook writes.
	Report string
}

// A hook is the code that makes a framework report its cases: imports, the end of an init function, and what follows that.
type hook struct{ imports, body, declarations string }

// hookSource is a test file that sets a request's flags, and then does a framework's own part.
//
// It joins a package of the user's, so it uses only names that cannot clash, and needs no recent go
// line. It acts only in a process whose output goes to test2json. That holds for a TestMain that starts itself again with
// all of its arguments, and not for a listing, or for a test that starts the binary as a helper.
const hookSource = `package %s

import (
	canonrun_json "encoding/json"
	canonrun_flag "flag"
	canonrun_os "os"
	%s
)

func init() {
	converted := false
	for _, arg := range canonrun_os.Args {
		if arg == "-test.v=test2json" {
			converted = true
		}
	}
	if !converted {
		return
	}

	var request struct {
		Flags  map[string]string
		Report string
	}
	self, _ := canonrun_os.Executable()
	for _, binary := range []string{self, canonrun_os.Args[0]} {
		if data, err := canonrun_os.ReadFile(binary + %q); err == nil {
			canonrun_json.Unmarshal(data, &request)
			break
		}
	}

	// Unlike flag.Set, this does not make flag.Visit show the flag as given.
	set := func(name, value string) {
		if f := canonrun_flag.Lookup(name); f != nil {
			f.Value.Set(value)
		}
	}
	for name, value := range request.Flags {
		set(name, value)
	}
	%s
}
%s`

// Hook returns the name and source of a test file that makes a binary heed requests. pkg is the name of the package that
// starts the framework: there the file is initialised after the framework has declared its flags.
// links reports whether the binary holds a package.
func (f Framework) Hook(pkg string, links func(importPath string) bool) (name, source string) {
	h := f.hook(links)
	return "zz_canonrun_" + f.Name + "_test.go", fmt.Sprintf(hookSource, pkg, h.imports, f.requestSuffix(), h.body, h.declarations)
}

func (f Framework) requestSuffix() string { return "." + f.Name + "-request" }

// Ask leaves a request for the binary's next execution: to run at least the selected cases, and to report them,
// perhaps in the named file.
func (f Framework) Ask(binary, report string, s Selection) error {
	r := request{Report: report}
	if f.filter != nil {
		r.Flags = f.filter(s)
	}
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return os.WriteFile(binary+f.requestSuffix(), data, 0o666)
}
