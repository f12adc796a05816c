package events

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	leftOut = "[... %d bytes left out ...]\n"
	// gapRoom is about the size of that note.
	gapRoom = 32
	// shortPiece is the size of the parts in which a long line of a test's output is kept or dropped.
	shortPiece = 200
)

// A piece's distance grows by one with each piece that lies between it and what matters. These adjust that.
const (
	// piecesPerStep makes the rest of a check's message count as nearer than what surrounds it.
	piecesPerStep = 8
	// leastDistance is that of a check's neighbours. The two ends of the text come just after them.
	leastDistance = 2
	// doubtDistance is that of a call that may have only logged.
	doubtDistance = 6
)

var leftOutNote = regexp.MustCompile(`\[\.\.\. (\d{1,15}) bytes left out \.\.\.\]\n$`)

// A piece is a line, a part of a long one, or with no text a gap that an earlier cut left.
type piece struct {
	text string
	size int
	// distance says how far it is from what matters.
	distance int
	kept     bool
}

// Shorten cuts a test's output to about limit bytes, around its failed checks and panics.
func (c Calls) Shorten(text string, limit int) string {
	return shorten(text, limit, shortPiece, c.weigh)
}

// shorten cuts text to about limit bytes. It keeps the weighty lines, and then what is nearest to them and to both ends.
// Each gap says how many bytes it stands for, those of earlier cuts included.
func shorten(text string, limit, pieceSize int, weigh func(line string) weight) string {
	if len(text) <= limit {
		return text
	}
	pieces := split(text, pieceSize, weigh)
	spreadDistances(pieces)
	keepNearest(pieces, limit)
	return assemble(pieces)
}

// split gives a distance only to the pieces of weighty messages. The others start out as far as can be.
func split(text string, pieceSize int, weigh func(string) weight) []piece {
	pieces := make([]piece, 0, strings.Count(text, "\n")+1)
	messageWeight := ordinary
	inMessage := 0 // The pieces so far of the present message.
	for line := range strings.Lines(text) {
		line, gap := cutNote(line)
		if own := weigh(line); own != ordinary || !continues(line) {
			messageWeight = own
			inMessage = 0
		}

		for line != "" {
			n := min(len(line), pieceSize)
			for n < len(line) && n > pieceSize-utf8.UTFMax && !utf8.RuneStart(line[n]) {
				n--
			}
			p := piece{text: line[:n], size: n, distance: len(text)}
			if messageWeight != ordinary {
				p.distance = int(certain-messageWeight)*doubtDistance + (inMessage+piecesPerStep-1)/piecesPerStep
			}
			pieces = append(pieces, p)
			line = line[n:]
			inMessage++
		}

		if gap > 0 {
			pieces = append(pieces, piece{size: gap, distance: len(text)})
		}
	}
	return pieces
}

// cutNote takes from the end of a line the note of an earlier cut, and returns the bytes that it stands for.
func cutNote(line string) (rest string, gap int) {
	if !strings.HasSuffix(line, "...]\n") { // This spares most lines the expression.
		return line, 0
	}
	m := leftOutNote.FindStringSubmatch(line)
	if m == nil {
		return line, 0
	}
	gap, _ = strconv.Atoi(m[1]) // It has at most 15 digits.
	return strings.TrimSuffix(line, m[0]), gap
}

// spreadDistances measures each piece from the nearest weighty one, or from the nearer end.
func spreadDistances(pieces []piece) {
	previous := leastDistance
	for i := range pieces {
		pieces[i].distance = min(pieces[i].distance, max(previous+1, leastDistance))
		previous = pieces[i].distance
	}

	next := leastDistance
	for i := range slices.Backward(pieces) {
		pieces[i].distance = min(pieces[i].distance, max(next+1, leastDistance))
		next = pieces[i].distance
	}
}

// keepNearest marks pieces until they, and the notes between them, fill the room. The nearest of all is always kept.
func keepNearest(pieces []piece, room int) {
	nearest := make([]int, len(pieces))
	for i := range pieces {
		nearest[i] = i
	}
	slices.SortFunc(nearest, func(a, b int) int { return cmp.Or(pieces[a].distance-pieces[b].distance, a-b) })

	for _, i := range nearest {
		if pieces[i].text == "" {
			continue
		}
		room -= pieces[i].size + gapRoom
		for _, neighbour := range []int{i - 1, i + 1} {
			if neighbour < 0 || neighbour == len(pieces) || pieces[neighbour].kept {
				room += gapRoom // No note is needed on that side.
			}
		}
		if room < 0 && i != nearest[0] {
			return
		}
		pieces[i].kept = true
	}
}

func assemble(pieces []piece) string {
	var out strings.Builder
	gap := 0
	for i, p := range pieces {
		if p.kept {
			out.WriteString(p.text)
			continue
		}

		gap += p.size
		if i+1 == len(pieces) || pieces[i+1].kept {
			fmt.Fprintf(&out, leftOut, gap)
			gap = 0
		}
	}
	return out.String()
}
