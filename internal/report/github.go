package report

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// shownAnnotations is how many of one level GitHub shows for a step.
const shownAnnotations = 10

// How much of a test's output an annotation or a SARIF result holds.
const (
	annotationOutput   = 3000 // bytes, roughly
	annotationFailures = 7    // failed checks
)

// GitHub's escapes for the message of a workflow command, and for the value of a property.
var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// commandStart matches the start of a workflow command: "::" after a line's leading space, or the older "##[" anywhere.
var commandStart = regexp.MustCompile(`((?:^|[\r\n])[\s\pZ\pC]*:)(:)|(##)(\[)`)

// Disarm puts a space into whatever in text could start a workflow command.
func Disarm(text string) string { return commandStart.ReplaceAllString(text, "$1$3 $2$4") }

// Annotations renders findings as GitHub's workflow commands. prefix is the root's path in the repository.
func Annotations(findings []finding.Finding, prefix string) string {
	var out strings.Builder
	for _, level := range []string{"error", "warning"} {
		some := byStanding(findings)[level]
		slices.SortStableFunc(some, outputFirst)
		for _, f := range some[:min(len(some), shownAnnotations)] {
			var place string
			if f.Position() != "" {
				place = "file=" + commandProperty.Replace(SafeLine(path.Join(prefix, f.File))) + ","
			}
			if f.Line > 0 {
				place += fmt.Sprintf("line=%d,col=%d,", f.Line, max(f.Column, 1))
			}
			message := withOutput(f, events.OutputWithin(f, annotationOutput, annotationFailures))
			fmt.Fprintf(&out, "::%s %stitle=%s::%s\n", level, place, f.Code, commandData.Replace(Safe(message)))
		}
		if left := len(some) - shownAnnotations; left > 0 {
			fmt.Fprintf(&out, "::notice title=canonrun::%s more left out here: see the step summary or the evidence\n",
				finding.Count(left, level))
		}
	}
	return out.String()
}
