package witness

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	errAbsent     = errors.New("its binary has no witness of what it reads")
	errCutShort   = errors.New("its process crashed, was killed or became another program")
	errOverflowed = errors.New("it reads more files and variables than its log can hold")
	errLostFolder = errors.New("it used a relative path whose folder cannot be told")
	errDamaged    = errors.New("its log of reads is damaged")
)

// Watch has the program write a log during run, which must start it by this very path, and returns that log.
// Whatever goes wrong with the log, run is called, and the program works as it would without.
func Watch(program string, run func()) Log {
	file := program + logSuffix
	defer os.Remove(file)

	// Every byte is written now, so that a disk that fills up later has room for the log.
	data := make([]byte, logSize)
	if err := os.WriteFile(file, data, 0o600); err != nil {
		_ = os.Remove(file) // The program ignores a file of the wrong size anyway.
		run()
		return Log{Gap: fmt.Sprintf("its log of reads could not be made (%v)", errors.Unwrap(err))}
	}
	run()

	if err := readInto(data, file); err != nil {
		return Log{Gap: errDamaged.Error()}
	}
	log, err := parse(data)
	if err != nil {
		return Log{Gap: err.Error()}
	}
	return log
}

func readInto(data []byte, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()

	_, err = io.ReadFull(file, data)
	return err
}

// A record is one read, as the binary logged it.
type record struct {
	kind         uint32
	folder, name string
}

func wordAt(data []byte, at int) uint32 { return binary.NativeEndian.Uint32(data[at:]) }

// parse takes any logSize bytes.
func parse(data []byte) (Log, error) {
	switch state, trouble := wordAt(data, stateAt), wordAt(data, troubleAt); {
	case state == unclaimed:
		return Log{}, errAbsent
	case state == running:
		return Log{}, errCutShort
	case trouble == overflowed:
		return Log{}, errOverflowed
	case trouble == lostFolder:
		return Log{}, errLostFolder
	case state != exited || trouble != 0:
		return Log{}, errDamaged
	}

	records, err := recordsOf(data)
	if err != nil {
		return Log{}, err
	}
	names, err := namesByKind(records)
	if err != nil {
		return Log{}, err
	}
	maps.DeleteFunc(names[looked], func(path string, _ bool) bool { return names[opened][path] })
	return Log{
		Whole:     true,
		Variables: slices.Sorted(maps.Keys(names[variable])),
		Opened:    slices.Sorted(maps.Keys(names[opened])),
		Looked:    slices.Sorted(maps.Keys(names[looked])),
		Started:   wordAt(data, startedAt) != 0,
	}, nil
}

func recordsOf(data []byte) ([]record, error) {
	var records []record
	room := uint64(logSize) // Records do not overlap, so their texts fit into this together.
	for slot := range slots {
		at := wordAt(data, tableAt+4*slot)
		if at == 0 {
			continue
		}
		if at < recordsAt || at > logSize-textAt {
			return nil, errDamaged
		}

		head := data[at:]
		text := head[textAt:]
		split := uint64(wordAt(head, folderLengthAt))
		end := split + uint64(wordAt(head, nameLengthAt))
		if end > min(room, uint64(len(text))) {
			return nil, errDamaged
		}
		room -= end

		r := record{kind: wordAt(head, kindAt), folder: string(text[:split]), name: string(text[split:end])}
		if r.kind&^byHandle > looked || checksum(r.kind, text[:split], r.name) != wordAt(head, sumAt) {
			return nil, errDamaged
		}
		records = append(records, r)
	}

	if uint32(len(records)) < wordAt(data, countAt) {
		return nil, errDamaged
	}
	return records, nil
}

// namesByKind makes the paths absolute. A handle may have been opened in an earlier working folder, so a name
// that starts from one counts in each of them.
func namesByKind(records []record) (map[uint32]map[string]bool, error) {
	seen := map[string]bool{}
	for _, r := range records {
		seen[r.folder] = true
	}
	delete(seen, "")
	everyFolder := slices.Collect(maps.Keys(seen))

	names := map[uint32]map[string]bool{variable: {}, opened: {}, looked: {}}
	room := 4 * logSize
	for _, r := range records {
		folders := []string{r.folder}
		if r.folder != "" && r.kind&byHandle != 0 {
			folders = everyFolder
		}
		for _, folder := range folders {
			name, err := join(folder, r.name)
			if err != nil {
				return nil, err
			}
			if room -= len(name); room < 0 {
				return nil, errOverflowed
			}
			names[r.kind&^byHandle][name] = true
		}
	}
	return names, nil
}

// join differs from filepath.Join in that it keeps "..".
func join(folder, name string) (string, error) {
	const separator = string(filepath.Separator)
	switch {
	case folder == "":
		return name, nil
	case name == ".":
		return folder, nil
	case filepath.VolumeName(name) != "": // Windows has a working folder for each drive.
		return "", errLostFolder
	case strings.HasPrefix(filepath.FromSlash(name), separator):
		return filepath.VolumeName(folder) + name, nil
	}
	return strings.TrimSuffix(folder, separator) + separator + strings.TrimPrefix(name, "."+separator), nil
}
