package bincache

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"
)

// notesLimit bounds the notes, as Limit does the binaries.
const notesLimit = 128 << 20

// Notes keeps answers that took time to get, such as go's. The zero value keeps none.
// A note that is lost or damaged is merely absent.
type Notes struct{ dir string }

// NotesIn returns those of the cache at dir, which may be "".
func NotesIn(dir string) Notes {
	if dir == "" {
		return Notes{}
	}
	return Notes{filepath.Join(dir, notesDir)}
}

func (n Notes) file(question []string) string {
	return filepath.Join(n.dir, fmt.Sprintf("%x", xxh3.Hash128(fmt.Appendf(nil, "%s %q", ThisBuild(), question)).Bytes()))
}

// Recall returns the answer that was kept for a question. The question must name all that the answer depends on,
// besides the build of canonrun.
func Recall[T any](n Notes, question ...string) (answer T, found bool) {
	if n.dir == "" {
		return answer, false
	}
	data, _ := os.ReadFile(n.file(question))
	sum, encoded, _ := bytes.Cut(data, []byte("\n"))
	if string(sum) != fmt.Sprint(xxh3.Hash(encoded)) {
		return answer, false
	}
	err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&answer)
	return answer, err == nil
}

// Keep stores an answer in place of any earlier one.
func Keep[T any](n Notes, answer T, question ...string) {
	var encoded bytes.Buffer
	if n.dir == "" || gob.NewEncoder(&encoded).Encode(answer) != nil || os.MkdirAll(n.dir, 0o777) != nil {
		return
	}
	_ = os.WriteFile(n.file(question), fmt.Appendf(nil, "%d\n%s", xxh3.Hash(encoded.Bytes()), encoded.Bytes()), 0o666)
}
