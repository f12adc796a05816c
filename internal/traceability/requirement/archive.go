package requirement

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// The limits of a workbook or a zipped ReqIF file.
const (
	mostUnpacked = 256 << 20
	mostEntries  = 10_000
)

// archive opens a zip whose entries stay within the limits. Package zip reads no entry past the size that it declares.
func (r *reader) archive(data []byte, remedy string) (*zip.Reader, bool) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		r.problem(0, "this file is no zip archive: it is damaged, has a password or is of another format", remedy)
		return nil, false
	}

	var size uint64
	for _, entry := range archive.File {
		size += min(entry.UncompressedSize64, mostUnpacked+1)
	}
	if size > mostUnpacked || len(archive.File) > mostEntries {
		r.problem(0, fmt.Sprintf("this file unpacks to more than the limit of %d MiB or %d entries", mostUnpacked>>20, mostEntries),
			"Split it, or leave its pictures out.")
		return nil, false
	}
	return archive, true
}

func unpack(entry *zip.File) ([]byte, error) {
	file, err := entry.Open()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(file)
	return data, errors.Join(err, file.Close())
}
