package requirement

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
)

func asUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

// Committed locks hold these digests, so no later release may change them.
func TestDigestIsTheSameInEveryEncoding(t *testing.T) {
	const text, digest = "## A-1 Café “5 €”\nIt is paid.\n", "44feb1d83774e1fffe68f8dac10e7e44"
	windows := strings.NewReplacer("é", "\xe9", "“", "\x93", "”", "\x94", "€", "\x80").Replace(text)
	preface := strings.Repeat("Only ASCII.\n", 1000)
	for name, data := range map[string]string{
		"UTF-8":                     text,
		"UTF-8 with a mark":         "\uFEFF" + text,
		"UTF-8 after much ASCII":    preface + text,
		"decomposed":                strings.ReplaceAll(text, "é", "e\u0301"),
		"CRLF":                      strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":                        strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16LE":                  asUTF16(binary.LittleEndian, text),
		"UTF-16BE":                  asUTF16(binary.BigEndian, text),
		"UTF-16 of a marked file":   asUTF16(binary.LittleEndian, "\uFEFF"+text),
		"Windows-1252":              windows,
		"Windows-1252 after ASCII":  preface + windows,
		"Windows-1252 after a mark": "\uFEFF" + windows,
	} {
		found, problems := Parse("r.md", []byte(data))
		if len(found) != 1 || len(problems) > 0 {
			t.Errorf("%s: found %v with problems %v", name, found, problems)
		} else if r := found[0]; r.ID != "A-1" || r.Digest() != digest {
			t.Errorf("%s: %s says %q with digest %s, want A-1 with %s", name, r.ID, r.Text, r.Digest(), digest)
		}
	}
}
