package requirement

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// inlineTags can stand within a word.
var inlineTags = strings.Fields("a abbr b big cite code em font i ins kbd mark q samp small span strong tt u var")

// tagText is what a tag of HTML leaves in the text. Striking words out changes what is required; emphasis does not.
func tagText(name string) string {
	switch {
	case name == "del" || name == "s" || name == "strike":
		return "~~"
	case slices.Contains(inlineTags, name):
		return ""
	}
	return " "
}

// htmlText returns the text of a cell of HTML. It keeps what only looks like a tag, as in "List<Item>".
func htmlText(cell string) string {
	var text strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(cell))
	for {
		kind := tokens.Next()
		raw := string(tokens.Raw())
		switch token := tokens.Token(); {
		case kind == html.ErrorToken:
			return normalSpace(text.String() + raw)
		case kind == html.TextToken:
			text.WriteString(token.Data)
		case token.DataAtom != 0:
			text.WriteString(tagText(token.Data))
		default:
			text.WriteString(raw)
		}
	}
}
