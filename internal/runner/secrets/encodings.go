package secrets

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// shortestEncoded is the shortest value that is searched in encoded form too.
// The encodings of a shorter one would turn up by chance.
const shortestEncoded = 8

// keyLine matches a line of a PEM block, which is searched by itself too: other printers put anything between lines.
var keyLine = regexp.MustCompile(`(?m)^([A-Za-z0-9+/]{40,}={0,2})\r?$`)

// A form is one way in which a value can appear.
type form struct{ encoding, text string }

func formsOf(value string) []form {
	var forms []form
	// t.Log, t.Output and a panic each indent the lines of a value in their own way.
	for _, indent := range []string{"", "        ", "    ", "\t"} {
		forms = append(forms, form{"raw", strings.ReplaceAll(value, "\n", "\n"+indent)})
	}
	if len(value) < shortestEncoded {
		return forms
	}
	for _, m := range keyLine.FindAllStringSubmatch(value, -1) {
		forms = append(forms, form{"raw", m[1]})
	}
	// t.Run rewrites spaces.
	forms = append(forms, form{"raw", strings.ReplaceAll(value, " ", "_")})
	alphabets := []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding}
	var twice []form
	for i, name := range []string{"base64", "base64url"} {
		for shift := range 3 {
			once := base64Core(alphabets[i], value, shift)
			forms = append(forms, form{fmt.Sprintf("%s-%d", name, shift), once})
			for outer := range 6 {
				twice = append(twice, form{"base64-twice", base64Core(alphabets[outer/3], once, outer%3)})
			}
		}
	}
	digits := hex.EncodeToString([]byte(value))
	query := url.QueryEscape(value)
	return append(append(forms,
		form{"hex", digits}, form{"hex-upper", strings.ToUpper(digits)},
		form{"percent", query}, form{"percent", url.PathEscape(value)}, form{"percent", strings.ReplaceAll(query, "+", "%20")},
		form{"percent", url.UserPassword("", value).String()[1:]},
		// Some encoders leave a slash alone in a URL, and some escape it in JSON.
		form{"percent", strings.NewReplacer("+", "%20", "%2F", "/").Replace(query)},
		form{"json", strings.ReplaceAll(inJSON(value, false), "/", `\/`)},
		form{"json", inJSON(value, true)}, form{"json", inJSON(value, false)},
	), twice...)
}

// base64Core returns the part of the value's base64 that is the same whatever stands around it, given shift bytes before it.
func base64Core(alphabet *base64.Encoding, value string, shift int) string {
	encoded := alphabet.EncodeToString(append(make([]byte, shift), value...))
	return encoded[(8*shift+5)/6 : 8*(shift+len(value))/6]
}

func inJSON(value string, escapeHTML bool) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(value) // A string always encodes.
	return out.String()[1 : out.Len()-2]
}
