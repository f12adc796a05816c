package secrets

import (
	"bytes"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	// shortestSecret is the least number of characters of a value that is masked wherever it appears.
	shortestSecret = 8
	// longestAuthority bounds the part of a URL in which a password is looked for.
	longestAuthority = 4 << 10
)

var (
	// nameWord matches the words of API_KEY, api-key and main.apiKey alike.
	nameWord = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// secretName matches a name whose words are in upper case, with underscores between them.
	secretName = regexp.MustCompile(
		`(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|(API|ACCESS|PRIVATE)_?KEY)S?(_|$)|(^|_)(KEY|PASS|PAT|AUTH|AUTHORIZATION)$|_PWD$`)
	// pointerName matches one whose value only says where a secret is, or is meant to be seen.
	pointerName = regexp.MustCompile(`_(FILE|PATH|DIR|SOCK|NAME)$|(^|_)PUBLIC_KEY$`)
	// assignment matches the start of name=value inside a text, such as the linker's flags or a connection string.
	assignment = regexp.MustCompile(`(['"]?)([\w.-]+)=(['"]?)`)
	// reference matches a variable that a service's command or a shell has yet to replace.
	reference = regexp.MustCompile(`^\$(\{\w+\}|[A-Z]+(_[A-Z]+)*)$`)
	// portAndQuery matches what follows the colon in http://host:80?to=a@b, which is no password.
	portAndQuery = regexp.MustCompile(`^\d+[?#]`)
)

func marksSecret(name string) bool {
	words := strings.ToUpper(strings.Join(nameWord.FindAllString(name, -1), "_"))
	return secretName.MatchString(words) && !pointerName.MatchString(words)
}

// known collects the values that are secret by where they stand.
type known []canary

// add takes each line by itself, so that output never has to wait for more than the end of a line.
func (k *known) add(value string) {
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); utf8.RuneCountInString(line) >= shortestSecret && !reference.MatchString(line) {
			*k = append(*k, canary{Value: line})
		}
	}
}

func (k *known) addNamed(name, value string) {
	if marksSecret(name) && !isPath(value) {
		k.add(value)
	}
}

func isPath(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Lstat(value)
	return err == nil
}

// addEntry takes a variable or an argument, with the URLs and assignments inside it.
func (k *known) addEntry(entry string) {
	if name, value, ok := strings.Cut(entry, "="); ok && !strings.ContainsAny(name, " :") {
		k.addNamed(name, value)
	}

	for _, m := range assignment.FindAllStringSubmatchIndex(entry, -1) {
		name := entry[m[4]:m[5]]
		if !marksSecret(name) {
			continue
		}
		ends := entry[m[6]:m[7]] + entry[m[2]:m[3]]
		if ends == "" {
			ends = " \t\n'\"&;"
		}
		value := entry[m[1]:]
		if end := strings.IndexAny(value, ends); end >= 0 {
			value = value[:end]
		}
		k.addNamed(name, value)
	}

	for _, m := range urlPasswords([]byte(entry)) {
		password := entry[m.Start+m.lead : m.End]
		k.add(password)
		if decoded, err := url.PathUnescape(password); err == nil {
			k.add(decoded)
		}
	}
}

// addArgs also takes a value that follows its flag as a word of its own.
func (k *known) addArgs(args []string) {
	for i, arg := range args {
		k.addEntry(arg)
		bareFlag := strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=")
		if bareFlag && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") && !strings.HasPrefix(args[i+1], "./") {
			k.addNamed(arg, args[i+1])
		}
	}
}

// urlMarks are what follows a URL's scheme: as it is, from a JSON encoder that escapes slashes, and in such JSON when quoted.
var urlMarks = []string{"://", `:\/\/`, `:\\/\\/`}

// urlPasswords returns a match for each password in a URL, from the end of its scheme on.
func urlPasswords(data []byte) (matches []match) {
	for _, mark := range urlMarks {
		matches = append(matches, passwordsAfter(mark, data)...)
	}
	return matches
}

func passwordsAfter(mark string, data []byte) (matches []match) {
	for from := 0; ; {
		i := bytes.Index(data[from:], []byte(mark))
		if i < 0 {
			return matches
		}
		start := from + i
		from = start + len(mark)

		authority := data[from:min(len(data), from+longestAuthority)]
		if end := bytes.IndexAny(authority, " \t\r\n/\"<>`"); end >= 0 {
			authority = authority[:end]
		}
		userinfo := authority[:max(0, bytes.LastIndexByte(authority, '@'))]
		user, password, _ := bytes.Cut(userinfo, []byte(":"))
		if len(password) > 0 && !reference.Match(password) && !portAndQuery.Match(password) {
			matches = append(matches, match{Start: start, End: from + len(userinfo), lead: len(mark) + len(user) + 1})
		}
	}
}
