package scenario

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// isoTime matches a date, a time of day and a zone, as ISO 8601, date, git and most languages print them.
// The offset may be followed by the zone's name, and then by Go's monotonic reading.
var isoTime = regexp.MustCompile(`(?i)^(\d{4})[-/]?(\d\d)[-/]?(\d\d)[T ](\d\d):?(\d\d)(?::?(\d\d(?:[.,]\d+)?))? ?` +
	`(?:Z|UTC|GMT|([+-]\d\d)(?::?([0-5]\d))?)(?: [A-Z]{3,5}|\[[\w/+-]+\])?(?: m=[+-][\d.]+)?$`)

// wordyTimes are the layouts of mail, HTTP, date, git log and JavaScript, once UTC is written as an offset.
var wordyTimes = []string{
	"Mon, 2 Jan 2006 15:04:05 -0700", "Mon Jan 2 15:04:05 -0700 2006", "Mon Jan 2 15:04:05 2006 -0700", "Mon Jan 2 2006 15:04:05 -0700",
}

var (
	utcAsOffset = strings.NewReplacer("GMT+", "+", "GMT-", "-", "GMT", "+0000", "UTC", "+0000")
	zoneComment = regexp.MustCompile(` \([^()]*\)$`)
)

// parseTime reads a time in any of the forms above. It refuses one without a zone, which names no definite moment,
// and one whose offset package time can read but not write as JSON.
func parseTime(text string) (time.Time, bool) {
	text = strings.ReplaceAll(text, "\u2212", "-") // The minus sign.
	text = strings.Join(strings.Fields(text), " ")

	value, err := time.Parse(time.RFC3339, asRFC3339(text))
	if err != nil {
		value, err = parseWordy(text)
	}
	if err != nil {
		return time.Time{}, false
	}

	_, err = value.MarshalJSON()
	return value, err == nil
}

// asRFC3339 rewrites a time that isoTime matches. It returns any other text as it is.
func asRFC3339(text string) string {
	m := isoTime.FindStringSubmatch(text)
	if m == nil {
		return text
	}
	date := fmt.Sprintf("%s-%s-%s", m[1], m[2], m[3])
	clock := fmt.Sprintf("%s:%s:%s", m[4], m[5], cmp.Or(m[6], "00"))
	offset := cmp.Or(m[7], "+00") + ":" + cmp.Or(m[8], "00")
	return date + "T" + clock + offset
}

func parseWordy(text string) (value time.Time, err error) {
	text = utcAsOffset.Replace(zoneComment.ReplaceAllString(text, ""))
	for _, layout := range wordyTimes {
		value, err = time.Parse(layout, text)
		if err == nil {
			break
		}
	}
	return value, err
}
