package manifest

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// PlainText undoes what editors do to a text file: UTF-16, a byte-order mark, and the line ends of Windows and old Macs.
func PlainText(data []byte) []byte {
	if bytes.HasPrefix(data, []byte("\xFF\xFE")) || bytes.HasPrefix(data, []byte("\xFE\xFF")) {
		if decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if !bytes.Contains(data, []byte("\r")) {
		return data // A lock can be too large to copy for nothing.
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
}

// DocumentText is PlainText for a file that may be in Windows-1252, as spreadsheets save it. Nothing marks that encoding.
func DocumentText(data []byte) []byte {
	text := PlainText(data)
	if !utf8.Valid(text) {
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // Every byte has a meaning.
	}
	return text
}
