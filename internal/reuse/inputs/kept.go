package inputs

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
)

// summaryEdition keys the kept summaries, with the table of readers. Raise it when the same source gives another summary.
const summaryEdition = 2

type summarised struct {
	*summary
	err error
}

// summaryOf scans a source once in a run, and a Fixed one once for all runs.
func (r *Recorder) summaryOf(source Source) (*summary, error) {
	s := r.summaries.get(fmt.Sprint(source.Path, source.Files), func() summarised {
		if !source.Fixed || r.cache == "" {
			s, err := summarise(source)
			return summarised{s, err}
		}
		key := sha256.Sum256(fmt.Append(nil, summaryEdition, readersKey(), source))
		file := filepath.Join(r.cache, fmt.Sprintf("%.16x", key))
		if s := readKept(file); s != nil {
			return summarised{s, nil}
		}
		s, err := summarise(source)
		if err == nil {
			_ = keep(file, s) // The next run scans it again.
		}
		return summarised{s, err}
	})
	return s.summary, s.err
}

// readKept returns nil for a file that is missing, damaged or half written: it begins with the digest of the rest.
func readKept(file string) *summary {
	data, err := os.ReadFile(file)
	if err != nil || len(data) < sha256.Size || sha256.Sum256(data[sha256.Size:]) != [sha256.Size]byte(data) {
		return nil
	}
	s := new(summary)
	if gob.NewDecoder(bytes.NewReader(data[sha256.Size:])).Decode(s) != nil {
		return nil
	}
	return s
}

func keep(file string, s *summary) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(s); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	sum := sha256.Sum256(data.Bytes())
	return os.WriteFile(file, append(sum[:], data.Bytes()...), 0o666)
}
