package inputs

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// A kind says what a function reads.
type kind int

const (
	none kind = iota
	// These read what their first argument names.
	aVariable
	aFile
	aStatus
	aProgram
	// homeVariables reads those that name the user's folders.
	homeVariables
	everyVariable
	// aLink makes its first argument readable under another name.
	aLink
	anything
)

// A read describes a function of the standard library, or of golang.org/x/sys.
type read struct {
	kind kind
	// unlogged says that the log misses it even while tests run.
	unlogged bool
}

var readers = index(map[read]string{
	{kind: aVariable}:     "os.Getenv os.LookupEnv",
	{kind: aFile}:         "os.Open os.OpenFile os.ReadFile io/ioutil.ReadFile archive/zip.OpenReader",
	{kind: aStatus}:       "os.Stat os.Lstat",
	{kind: aProgram}:      "os/exec.LookPath os/exec.Command",
	{kind: homeVariables}: "os.UserHomeDir os.UserConfigDir os.UserCacheDir os/user.Current",
	{kind: everyVariable}: "os.ExpandEnv",
	{kind: anything}: `os.ReadDir os.DirFS os.OpenRoot os.OpenInRoot os.Chdir os.StartProcess os/exec.CommandContext io/ioutil.ReadDir
		path/filepath.Glob path/filepath.Walk path/filepath.WalkDir path/filepath.EvalSymlinks crypto/tls.LoadX509KeyPair
		text/template.ParseFiles text/template.ParseGlob html/template.ParseFiles html/template.ParseGlob
		go/parser.ParseFile go/parser.ParseDir go/build.Import go/build.ImportDir go/importer.Default go/importer.ForCompiler
		net/http.Dir net/http.ServeFile net/http.ListenAndServeTLS net/http.ServeTLS
		debug/elf.Open debug/macho.Open debug/pe.Open debug/buildinfo.ReadFile`,

	{aVariable, true}:     "syscall.Getenv",
	{everyVariable, true}: "os.Environ syscall.Environ",
	{aStatus, true}:       "os.Readlink syscall.Stat syscall.Lstat syscall.Access syscall.Readlink",
	{aFile, true}:         "syscall.Open",
	{aLink, true}:         "os.Symlink os.Link syscall.Symlink syscall.Link",
	{anything, true}: `plugin.Open syscall.Exec syscall.ForkExec syscall.StartProcess syscall.CreateProcess syscall.Chdir syscall.Fchdir
		syscall.Openat syscall.Openat2 syscall.Fstatat syscall.Statx syscall.Faccessat syscall.Faccessat2 syscall.Readlinkat
		syscall.Getxattr syscall.Lgetxattr syscall.Listxattr syscall.CreateFile syscall.FindFirstFile syscall.GetFileAttributes`,
})

var readersKey = sync.OnceValue(func() string { return fmt.Sprint(readers, rawCall) })

func index(names map[read]string) map[symbol]read {
	all := map[symbol]read{}
	for r, list := range names {
		for name := range strings.FieldsSeq(list) {
			dot := strings.LastIndexByte(name, '.')
			all[symbol{name[:dot], name[dot+1:]}] = r
		}
	}
	return all
}

// rawCall matches the numbers of the system calls that take a path to read.
var rawCall = regexp.MustCompile(`^SYS_(OPEN(AT2?)?|L?STAT(64|X)?|(NEW)?FSTATAT(64)?|F?ACCESS(AT2?)?|READLINK(AT)?|EXECVE(AT)?|F?CHDIR)$`)

// isSystem reports whether a package wraps system calls. Its functions are known by their names, and it is not scanned.
func isSystem(importPath string) bool {
	return importPath == "syscall" || importPath == "golang.org/x/sys/unix" || importPath == "golang.org/x/sys/windows"
}

func readOf(s symbol) read {
	if isSystem(s.Package) {
		if s.Package = "syscall"; rawCall.MatchString(s.Name) {
			return read{anything, true}
		}
	}
	return readers[s]
}

// readingMethods are the methods of the standard library that read files by name.
var readingMethods = []string{"ParseFiles", "ParseGlob", "ListenAndServeTLS", "ServeTLS", "ImportDir"}

// calledBack holds the methods that the standard library calls on what it is given.
var calledBack = strings.Fields(`String GoString Format Error Unwrap Is As Read ReadAt ReadFrom Write WriteString WriteTo Close Seek
	Open ReadFile ReadDir Stat Glob Len Less Swap Push Pop Set Scan Value ServeHTTP RoundTrip Handle Enabled LogValue Connect Accept
	MarshalJSON UnmarshalJSON MarshalText UnmarshalText MarshalBinary UnmarshalBinary MarshalXML UnmarshalXML GobEncode GobDecode`)

// harmless holds the calls in widely linked modules that hide no input, as their sources show.
var harmless = map[symbol]symbol{
	{"google.golang.org/protobuf/internal/detrand", "binaryHash"}: {"os", "Open"},     // It opens the running binary.
	{"k8s.io/klog/v2", "create"}:                                  {"os", "Symlink"},  // It links the log that it has just opened.
	{"github.com/docker/cli/cli/config/configfile", "ConfigFile"}: {"os", "Readlink"}, // It finds the file that it will replace.
}

var homes = strings.Fields("HOME USER USERPROFILE XDG_CONFIG_HOME XDG_CACHE_HOME AppData LocalAppData")
