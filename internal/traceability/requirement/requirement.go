// Package requirement reads requirements and claims from Markdown, tables and ReqIF.
package requirement

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// The limits of one file.
const (
	MaxSize          = 32 << 20
	mostRequirements = 250_000
	mostProblems     = 100
)

// IsFile reports whether requirements can be read from a file of this name.
func IsFile(name string) bool { return formatOf(name) != nil }

// A format adds what a file holds to the reader's found and problems. Its ids and parents have no prefix.
type format func(r *reader, data []byte)

// formats is filled before main starts, and only read after that.
var formats = map[string]format{}

// register is called by each format's file, with its extensions in lower case.
func register(f format, extensions ...string) format { //nolint:unparam // The result lets a declaration make the call.
	for _, extension := range extensions {
		formats[extension] = f
	}
	return f
}

func formatOf(name string) format { return formats[strings.ToLower(path.Ext(name))] }

// asText gives a format the file as UTF-8, in normal form.
func asText(read format) format {
	return func(r *reader, data []byte) { read(r, norm.NFC.Bytes(manifest.DocumentText(data))) }
}

// noDocument takes what lies beside documents without being one: pictures and dot files.
var noDocument = regexp.MustCompile(`(?i)\.(png|jpe?g|gif|svg|webp)$|(^|/)\.[^/]*$`)

// A reader collects what one file holds.
type reader struct {
	manifest.Specification
	file     string
	found    []inventory.Requirement
	problems []finding.Finding
	// lookAlikes holds the text that may be a definition.
	lookAlikes []lookAlike
	// wordless holds the lines of the rows that say nothing, by id. captions holds those of them that are no requirement.
	wordless map[string][]int
	captions []inventory.Requirement
	// lastHeader is that of the last Markdown table of requirements.
	lastHeader *header
	// aliases maps a tracker's numbers to ids, and spent counts the text that a workbook or ReqIF file has yielded.
	aliases map[string]string
	spent   int
}

// Parse reads one file, whose name IsFile.
func Parse(name string, data []byte) ([]inventory.Requirement, []finding.Finding) {
	return ParseWith(name, data, manifest.Specification{})
}

// ParseWith is Parse for a file that a [[specification]] describes.
func ParseWith(name string, data []byte, spec manifest.Specification) ([]inventory.Requirement, []finding.Finding) {
	r := readFile(name, data, spec)
	return r.found, r.problems
}

func readFile(name string, data []byte, spec manifest.Specification) *reader {
	r := &reader{Specification: spec, file: name}
	if len(data) > MaxSize {
		r.problem(0, fmt.Sprintf("this file is larger than the limit of %d MiB", MaxSize>>20), "Split it.")
		return r
	}
	formatOf(name)(r, data)
	if len(r.found) > mostRequirements {
		r.problem(0, fmt.Sprintf("this file holds more than %d requirements", mostRequirements), "Split it.")
		r.found = nil
		return r
	}
	r.setCaptionsAside()
	addPrefix(r.found, spec.PrefixOf(name))
	addPrefix(r.captions, spec.PrefixOf(name))
	return r
}

func addPrefix(requirements []inventory.Requirement, prefix string) {
	for i := range requirements {
		found := &requirements[i]
		found.ID = prefix + found.ID
		found.Prefix = prefix
		for j, parent := range found.Parents {
			found.Parents[j] = prefix + parent
		}
	}
}

// full reports whether the file will be refused whatever the rest of it holds.
func (r *reader) full() bool {
	return len(r.found) > mostRequirements || len(r.problems) >= mostProblems
}

func (r *reader) problem(line int, message, remedy string) {
	r.problems = append(r.problems, manifest.BadManifest.New(message).At(r.file, line).Fix(remedy))
}

// invisibles undoes what word processors put into an id unseen: other hyphens, and characters of no width.
var invisibles = strings.NewReplacer("\u2010", "-", "\u2011", "-", "\u00AD", "", "\u200B", "", "\u2060", "", "\uFEFF", "")

// normalSpace leaves one space between words, so that line wrapping means nothing.
func normalSpace(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for word := range strings.FieldsSeq(invisibles.Replace(text)) {
		if out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(word)
	}
	return out.String()
}
