package witness

// This file is compiled twice: into canonrun, and into each test binary. It may import nothing.
//
// A log is a file of fixed size beside the binary, which maps it into memory. So the binary needs no descriptor, buffer or lock.
// The file holds a header, then a hash table of the positions of records, then the records. A record counts once the table has it.

const (
	logSuffix = ".witness"
	logSize   = 4 << 20
)

// These are the positions of the header's 32-bit words, and of the parts that follow it.
const (
	stateAt   = 0  // one of the states below
	troubleAt = 4  // one of the troubles below, or 0
	startedAt = 8  // 1 once another process was started
	usedAt    = 12 // the bytes taken by records
	countAt   = 16 // the records in the table, or a few less if the process ended while it added some

	callersAt = 64 // 64-bit words in which the binary remembers what it found out about its callers
	callers   = 248
	tableAt   = callersAt + 8*callers
	slots     = 1 << 16
	recordsAt = tableAt + 4*slots
)

const (
	unclaimed = iota
	running
	exited
)

const (
	overflowed = iota + 1
	lostFolder
)

// A record is four words, then a working folder, which is empty unless the name is relative, and then the name.
const (
	sumAt          = 0
	kindAt         = 4
	folderLengthAt = 8
	nameLengthAt   = 12
	textAt         = 16
)

// These are the kinds of record.
const (
	variable = iota
	opened
	looked
	// byHandle is added for a name that starts with that of an os.Root or an open folder, as it was spelled when that was opened.
	byHandle = 4
)

// checksum is FNV-1a.
func checksum(kind uint32, folder []byte, name string) uint32 {
	const prime = 16777619
	sum := (2166136261 ^ kind) * prime
	for _, b := range folder {
		sum = (sum ^ uint32(b)) * prime
	}
	for i := range len(name) {
		sum = (sum ^ uint32(name[i])) * prime
	}
	return sum
}
