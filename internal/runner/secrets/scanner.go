package secrets

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// A canary is a value that must not appear, and the label by which reports name it.
type canary struct{ Label, Value string }

// A hit says which canary was found, and how it was encoded.
type hit struct{ Label, Encoding string }

// A match is a hit at data[Start:End].
type match struct {
	hit
	Start, End int
	// lead counts its first bytes, which only show that the rest is a password, and are not masked.
	lead int
}

type pattern struct {
	hit
	text []byte
}

// The scanner looks at four bytes in every five. Any pattern of eight bytes or
// more has such a sample within its first eight, so only a sample that some
// pattern has there needs a comparison.
const (
	sampleSize = 4
	stride     = 5
	filterBits = 20
)

// A scanner searches for all forms of some canaries at once.
type scanner struct {
	// filter has a bit set for each sample, which spares most look-ups in samples.
	filter  []uint64
	samples map[uint32][]sample
	// short holds the patterns that are too short to be sampled.
	short   []*pattern
	longest int
	// urls says that it finds the password in any URL too.
	urls bool
}

type sample struct {
	*pattern
	offset int
}

func filterBit(word uint32) uint32 { return word * 0x9E3779B1 >> (32 - filterBits) }

// newScanner passes over empty values.
func newScanner(canaries []canary) *scanner {
	s := &scanner{filter: make([]uint64, 1<<filterBits/64), samples: map[uint32][]sample{}}
	known := map[string]bool{"": true}
	for _, c := range canaries {
		for _, f := range formsOf(c.Value) {
			if !known[f.text] {
				known[f.text] = true
				s.add(&pattern{hit{c.Label, f.encoding}, []byte(f.text)})
			}
		}
	}
	return s
}

func (s *scanner) add(p *pattern) {
	s.longest = max(s.longest, len(p.text))
	if len(p.text) < sampleSize+stride-1 {
		s.short = append(s.short, p)
		return
	}
	for offset := range stride {
		word := binary.LittleEndian.Uint32(p.text[offset:])
		s.filter[filterBit(word)/64] |= 1 << (filterBit(word) % 64)
		s.samples[word] = append(s.samples[word], sample{p, offset})
	}
}

// Overlap is how many bytes at the end of one piece of a stream can start a match that ends in the next.
func (s *scanner) Overlap() int { return max(0, s.longest-1) }

// Find returns the matches in data, by their start.
func (s *scanner) Find(data []byte) []match {
	var matches []match
	for i := 0; len(s.samples) > 0 && i+sampleSize <= len(data); i += stride {
		word := binary.LittleEndian.Uint32(data[i:])
		if s.filter[filterBit(word)/64]&(1<<(filterBit(word)%64)) == 0 {
			continue
		}
		for _, c := range s.samples[word] {
			if start := i - c.offset; start >= 0 && bytes.HasPrefix(data[start:], c.text) {
				matches = append(matches, match{hit: c.hit, Start: start, End: start + len(c.text)})
			}
		}
	}
	for _, p := range s.short {
		for start := 0; ; start++ {
			i := bytes.Index(data[start:], p.text)
			if i < 0 {
				break
			}
			start += i
			matches = append(matches, match{hit: p.hit, Start: start, End: start + len(p.text)})
		}
	}
	if s.urls {
		matches = append(matches, urlPasswords(data)...)
	}
	slices.SortStableFunc(matches, func(a, b match) int { return a.Start - b.Start })
	return matches
}

// Mask overwrites a match. The length stays, and so does every offset into a stream.
func (m match) Mask(data []byte) {
	for i := m.Start + m.lead; i < m.End; i++ {
		data[i] = '*'
	}
}

// Redact returns text with every match masked.
func (s *scanner) Redact(text string, found func(hit)) string {
	data := []byte(text)
	for _, m := range s.Find(data) {
		found(m.hit)
		m.Mask(data)
	}
	return string(data)
}

// A window scans a stream that arrives in pieces. It holds back just enough to see a match that spans two.
type window struct {
	scanner *scanner
	// plain and masked hold the same bytes: matches can overlap, so the search needs them as they were.
	plain, masked []byte
}

// Add appends a piece, beside a copy that may be masked in part already, and returns how many bytes the window holds.
func (w *window) Add(piece, masked []byte) int {
	w.plain = append(w.plain, piece...)
	w.masked = append(w.masked, masked...)
	return len(w.plain)
}

// Take writes the first n bytes, masked, and returns the matches that start in
// them. Until the stream has ended, at least Overlap bytes must stay.
func (w *window) Take(n int, to io.Writer) ([]match, error) {
	matches := slices.DeleteFunc(w.scanner.Find(w.plain), func(m match) bool { return m.Start >= n })
	for _, m := range matches {
		m.Mask(w.masked)
	}
	_, err := to.Write(w.masked[:n])
	w.plain = append(w.plain[:0], w.plain[n:]...)
	w.masked = append(w.masked[:0], w.masked[n:]...)
	return matches, err
}

// pieceSize is how much of a stream is best scanned at a time.
const pieceSize = 128 << 10

// Copy copies a stream with every match masked, and returns its length.
func (s *scanner) Copy(to io.Writer, from io.Reader, found func(hit)) (total int64, err error) {
	w := window{scanner: s}
	piece := make([]byte, pieceSize)
	for ended := false; !ended; {
		n, err := from.Read(piece)
		ended = errors.Is(err, io.EOF)
		if err != nil && !ended {
			return total, err
		}
		total += int64(n)
		ready := w.Add(piece[:n], piece[:n])
		if !ended {
			ready = max(0, ready-s.Overlap())
		}
		matches, err := w.Take(ready, to)
		for _, m := range matches {
			found(m.hit)
		}
		if err != nil {
			return total, err
		}
	}
	return total, nil
}
