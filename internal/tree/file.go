package tree

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"

	"github.com/zeebo/xxh3"
)

// OpenRegular opens a file and returns its size. It never waits on a pipe.
func OpenRegular(path string) (*os.File, int64, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// ReadRegular reads a whole file of at most limit bytes.
func ReadRegular(path string, limit int64) ([]byte, error) {
	file, size, err := OpenRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size > limit {
		return nil, fmt.Errorf("%s has %d bytes, more than the limit of %d MiB", path, size, limit>>20)
	}
	// With the spare room, the buffer never grows.
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, size))
	return data.Bytes(), err
}

// SHA256 reads to the end, and returns the hash in hexadecimal.
func SHA256(from io.Reader) (string, error) {
	hash := sha256.New()
	err := stream(hash, from)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// FileSHA256 is SHA256 of a regular file.
func FileSHA256(path string) (string, error) {
	file, _, err := OpenRegular(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return SHA256(file)
}

// FileQuickSum is many times faster than FileSHA256. It shows a change or damage, but can be forged.
func FileQuickSum(path string) (string, error) {
	file, _, err := OpenRegular(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := xxh3.New()
	err = stream(hash, file)
	return fmt.Sprintf("%x", hash.Sum128().Bytes()), err
}

type buffer [64 << 10]byte

// buffers spares a tree of many small files an allocation for each.
var buffers = sync.Pool{New: func() any { return new(buffer) }}

func stream(to io.Writer, from io.Reader) error {
	b := buffers.Get().(*buffer)
	defer buffers.Put(b)
	// The wrapper hides File.WriteTo, which would allocate a buffer of its own.
	_, err := io.CopyBuffer(to, struct{ io.Reader }{from}, b[:])
	return err
}
