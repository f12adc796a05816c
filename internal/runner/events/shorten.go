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
	// gapRoom is about the size of that note, and pieceSize the most of a line that is kept or dropped as one.
	gapRoom, pieceSize = 32, 200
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

// Shorten cuts text to about limit bytes. It keeps the weighty lines, and then what is nearest to them and to both ends.
// Each gap says how many bytes it stands for, those of earlier cuts included.
func Shorten(text string, limit int, weigh func(line string) Weight) string {
	if len(text) <= limit {
		return text
	}
	pieces := split(text, weigh)
	nearest := make([]int, len(pieces))
	for i := range pieces {
		nearest[i] = i
	}
	slices.SortStableFunc(nearest, func(a, b int) int { return cmp.Compare(pieces[a].distance, pieces[b].distance) })
	for _, i := range nearest {
		if pieces[i].text == "" {
			continue
		}
		cost := pieces[i].size + gapRoom
		for _, neighbour := range []int{i - 1, i + 1} {
			if neighbour < 0 || neighbour == len(pieces) || pieces[neighbour].kept {
				cost -= gapRoom
			}
		}
		if limit -= cost; limit < 0 && i != nearest[0] {
			break
		}
		pieces[i].kept = true
	}
	return assemble(pieces)
}

// split measures each piece from the nearest weighty line. The rest of a message counts as nearer than what surrounds it.
func split(text string, weigh func(string) Weight) (pieces []piece) {
	const perStep, context, doubt = 8, 2, 6
	weight := Ordinary
	within := 0
	for line := range strings.Lines(text) {
		gap := 0
		if strings.HasSuffix(line, "...]\n") {
			if m := leftOutNote.FindStringSubmatch(line); m != nil {
				gap, _ = strconv.Atoi(m[1])
				line = strings.TrimSuffix(line, m[0])
			}
		}
		if own := weigh(line); own != Ordinary || !Continues(line) {
			weight = own
			within = 0
		}
		for line != "" {
			n := min(len(line), pieceSize)
			for n < len(line) && n > pieceSize-utf8.UTFMax && !utf8.RuneStart(line[n]) {
				n--
			}
			p := piece{text: line[:n], size: n, distance: len(text)}
			if weight != Ordinary {
				p.distance = int(Certain-weight)*doubt + (within+perStep-1)/perStep
			}
			pieces = append(pieces, p)
			line = line[n:]
			within = within + 1
		}
		if gap > 0 {
			pieces = append(pieces, piece{size: gap, distance: len(text)})
		}
	}
	for i, before := 0, context; i < len(pieces); i++ {
		pieces[i].distance = min(pieces[i].distance, max(before+1, context))
		before = pieces[i].distance
	}
	for i, after := len(pieces)-1, context; i >= 0; i-- {
		pieces[i].distance = min(pieces[i].distance, max(after+1, context))
		after = pieces[i].distance
	}
	return pieces
}

func assemble(pieces []piece) string {
	var out strings.Builder
	gap := 0
	for i, p := range pieces {
		if p.kept {
			out.WriteString(p.text)
		} else if gap += p.size; gap > 0 && (i+1 == len(pieces) || pieces[i+1].kept) {
			fmt.Fprintf(&out, leftOut, gap)
			gap = 0
		}
	}
	return out.String()
}
