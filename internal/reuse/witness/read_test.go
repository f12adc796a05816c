package witness

import (
	"encoding/binary"
	"slices"
	"testing"
)

// encode returns a record as a binary would write it.
func encode(kind uint32, folder, name string) []byte {
	var data []byte
	for _, word := range []uint32{checksum(kind, []byte(folder), name), kind, uint32(len(folder)), uint32(len(name))} {
		data = binary.NativeEndian.AppendUint32(data, word)
	}
	return append(data, folder+name...)
}

// FuzzParse lays out a log from its three parts, since a whole one is too large to mutate well.
func FuzzParse(f *testing.F) {
	finished := binary.NativeEndian.AppendUint32(nil, exited)
	first := binary.NativeEndian.AppendUint32(nil, recordsAt)
	f.Add(finished, first, encode(variable, "", "HOME"))
	f.Add(finished, slices.Repeat(first, 2), encode(opened|byHandle, "/src", "../data"))
	f.Add(finished, first, encode(looked, "/src", "cut")[:textAt+1])
	f.Add(finished, binary.NativeEndian.AppendUint32(nil, logSize-1), []byte{})

	f.Fuzz(func(t *testing.T, header, table, records []byte) {
		data := make([]byte, logSize)
		copy(data[:tableAt], header)
		copy(data[tableAt:recordsAt], table)
		copy(data[recordsAt:], records)

		log, err := parse(data)
		if log.Whole != (err == nil) {
			t.Fatalf("got %+v with the error %v", log, err)
		}
		if log.Whole && (wordAt(data, stateAt) != exited || wordAt(data, troubleAt) != 0) {
			t.Fatalf("the log of a process that did not end well counts as whole: %+v", log)
		}
		for _, names := range [][]string{log.Variables, log.Opened, log.Looked} {
			if len(names) > 0 && !log.Whole || !slices.IsSorted(names) {
				t.Fatalf("got %+v", log)
			}
		}
	})
}
