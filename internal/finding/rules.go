package finding

var rules = []Rule{
	{
		Code: Symlink, Severity: Error,
		What:   "The tree holds a symbolic link.",
		Why:    "go follows a linked file but skips a linked folder, so a link can bring in code that no review saw, or hide a package of tests. Only a link from one document to another inside the root is merely recorded.",
		Remedy: "Replace the link with the file or folder that it stands for.",
	},
	{
		Code: SpecialFile, Severity: Error,
		What:   "The tree holds a pipe, socket or device.",
		Why:    "Such a file has no content to hash, and reading it can hang go for ever.",
		Remedy: "Remove the file, or have git ignore it if it is no Go source.",
	},
	{
		Code: SourceDrift, Severity: Error,
		What:   "A build input came, went or changed while canonrun was at work, or a fixture or tracked file went or changed.",
		Why:    "The evidence names the sources by their hashes. It would describe a tree other than the one that was tested.",
		Remedy: "Have tests write under t.TempDir(), and leave the tree alone during a run.",
	},
	{
		Code: LeftoverFile, Severity: Warn,
		What:   "A file that is no source came, went or changed during the run.",
		Why:    "What one run leaves behind can change the result of the next.",
		Remedy: "Have tests write under t.TempDir(), or have git ignore the file.",
	},
	{
		Code: DirtyTree, Severity: Error,
		What:   "--require-clean was given, and the tree is not exactly a commit.",
		Why:    "Evidence can vouch for a commit only if the tested files are that commit's files.",
		Remedy: "Commit, stash or ignore the changes.",
	},
	{
		Code: ParseError, Severity: Error,
		What:   "A test file is not valid Go.",
		Why:    "Its tests cannot be counted. Behind a build constraint, go itself would never mention the error.",
		Remedy: "Fix the syntax, or move the file under testdata if it is a fixture.",
	},
	{
		Code: NoTests, Severity: Error,
		What:   "There is no test to run.",
		Why:    "go test passes when a pattern matches nothing, which turns a typing slip into a green run.",
		Remedy: "Write a test, or check the packages and patterns on the command line.",
	},
	{
		Code: UnreachableTest, Severity: Error,
		What:   "Nothing would ever build this test.",
		Why:    "go silently leaves out files behind an unknown tag, files named for another platform, and files and folders that start with _ or a dot.",
		Remedy: "Fix the constraint or the name, or pass the tag with --tags.",
	},
	{
		Code: DuplicateTest, Severity: Error,
		What:   "One name is declared both in a package and in its external test package.",
		Why:    "Both run under one id, so the result of one can be taken for that of the other.",
		Remedy: "Rename one of the two.",
	},
	{
		Code: EmptyTestFile, Severity: Error,
		What:   "A test file declares nothing.",
		Why:    "A file whose tests were commented out or lost in a merge still looks like coverage.",
		Remedy: "Restore its tests, or delete the file.",
	},
	{
		Code: AmbientFlags, Severity: Error,
		What:   "A go setting in the environment can select, replace or skip tests.",
		Why:    "GOFLAGS and its kin apply without showing on any command line, and several of them turn a failing suite green.",
		Remedy: "Unset it (`go env -u` clears a stored value), and give canonrun its own flag where you mean it.",
	},
	{
		Code: BuildFailed, Severity: Error,
		What:   "A package does not load, compile, link or pass go test's vet checks.",
		Why:    "Its tests cannot run. Packages without tests must build too, as under go test.",
		Remedy: "Fix what go reports.",
	},
	{
		Code: ListingFailed, Severity: Error,
		What:   "A test binary failed or hung when asked to list its tests.",
		Why:    "Listing runs init and TestMain. Without it, nothing shows that the binary holds the tests that the source declares.",
		Remedy: "In TestMain, call flag.Parse and go straight to m.Run when flag.Lookup(\"test.list\") has a value.",
	},
	{
		Code: ListingMismatch, Severity: Error,
		What:   "A test binary lists other tests than its source declares.",
		Why:    "An init or TestMain that exits early makes go test report ok with nothing run.",
		Remedy: "Let every path through TestMain reach m.Run exactly once, and skip in the tests themselves.",
	},
	{
		Code: TestFailed, Severity: Error,
		What:   "A test failed.",
		Why:    "A failure counts whatever the binary's exit status says.",
		Remedy: "Fix the test or the code.",
	},
	{
		Code: PackageFailed, Severity: Error,
		What:   "A test binary did not finish properly.",
		Why:    "A crash, a timeout, a failing TestMain or a child that keeps the output open is a failure, even if every test reported a pass.",
		Remedy: "Read the binary's last output for the cause.",
	},
	{
		Code: MissingOutcome, Severity: Error,
		What:   "A test that was owed an outcome has none.",
		Why:    "A test that never starts or never ends proves nothing, and go test can still exit 0.",
		Remedy: "Look for an exit, a crash, a replaced os.Stdout, or a TestMain that sets -test flags.",
	},
	{
		Code: UnexpectedOutcome, Severity: Error,
		What:   "A binary reported an outcome that no declared test accounts for.",
		Why:    "Each test has exactly one outcome. With more, a pass can hide a failure.",
		Remedy: "Call m.Run once, and keep the output of nested test runs out of stdout.",
	},
	{
		Code: SkippedTest, Severity: Warn,
		What:   "A test or subtest skipped itself.",
		Why:    "A skip verifies nothing, and go test shows it only under -v.",
		Remedy: "Give the test what it needs, or put it behind a build constraint.",
	},
	{
		Code: LeakedProcess, Severity: Warn,
		What:   "A process outlived the test binary that started it, and canonrun ended it.",
		Why:    "A survivor holds ports and files, and the next run may talk to it.",
		Remedy: "Stop the process and wait for it in t.Cleanup.",
	},
}
