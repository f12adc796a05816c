package scenario

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// isoTime matches a date, a time of day and a zone, as ISO 8601, date, git and most languages print them.
// A zone's name may follow its offset, and Go's monotonic reading that.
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

// parseTime refuses a time with no zone, which names no moment, and an offset that package time reads but cannot write.
func parseTime(text string) (time.Time, bool) {
	text = strings.Join(strings.Fields(strings.ReplaceAll(text, "\u2212", "-")), " ")
	if m := isoTime.FindStringSubmatch(text); m != nil {
		text = fmt.Sprintf("%s-%s-%sT%s:%s:%s%s:%s",
			m[1], m[2], m[3], m[4], m[5], cmp.Or(m[6], "00"), cmp.Or(m[7], "+00"), cmp.Or(m[8], "00"))
	}
	value, err := time.Parse(time.RFC3339, text)
	for _, layout := range wordyTimes {
		if err != nil {
			value, err = time.Parse(layout, utcAsOffset.Replace(zoneComment.ReplaceAllString(text, "")))
		}
	}
	if err == nil {
		_, err = value.MarshalJSON()
	}
	return value, err == nil
}
