// Package witness sees what a test binary reads. It holds the code that is linked into the binary, and reads the log that this
// code writes from before the first initialiser until the process ends.
package witness

// A Log is what one process was seen to read. Its lists are sorted and hold nothing twice.
//
// The witness sees what package os reports to go's own test cache. It does not see:
//   - os.Environ, syscall.Getenv, or the variables that the runtime and package time read (GODEBUG, GOMAXPROCS, TZ);
//   - os.Readlink, os.Executable, os.Hostname, or the target of a link on the way to a path;
//   - Stat on an open file, which counts as part of opening it; Root.Readlink;
//   - on Windows, DirEntry.Info and File.Readdir, which count as part of opening the folder;
//   - that Mkdir, Remove, RemoveAll, Rename, Link, Symlink, Chmod or Truncate failed or succeeded because of what was there;
//   - raw system calls, syscall.ForkExec, C code, sockets, or what another process reads.
//
// Outside Windows, os.Getwd shows as a read of PWD and nothing else, and os.Chdir calls it. A path within an os.Root that was
// opened by a relative name is listed under each working folder that the process used.
type Log struct {
	// Whole says that the lists hold all that the witness can see. If not, they are empty, and Gap says why.
	Whole bool
	// Gap is a clause such as "its log of reads is damaged".
	Gap string

	// Variables holds the names that were given to os.Getenv or os.LookupEnv.
	Variables []string
	// Opened holds the files and folders that were opened, to read or to write, with or without success. A path is absolute:
	// a relative one is joined to the real working folder of that moment, in which links are resolved. It is not cleaned of
	// "..", which means something else after a link.
	Opened []string
	// Looked holds the paths that were never opened, but given to os.Stat, os.Lstat or os.Chdir.
	Looked []string
	// Started says that os.StartProcess was called, as os/exec does, or that the binary ran a second time.
	Started bool
}
