package traceability

import (
	"fmt"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/manifest"
)

// Canaries says what was searched for, where, and with what result. It holds no value.
type Canaries struct {
	Labels []string `json:"labels"`
	// Proven holds the encodings in which the scanner found a planted value.
	Proven   []string  `json:"proven_encodings"`
	Surfaces []Surface `json:"scanned"`
	Hits     []Hit     `json:"hits"`
	// Problems names what could not be scanned.
	Problems []string `json:"problems"`
}

// A Surface is one sort of thing that was scanned.
type Surface struct {
	Name  string `json:"name"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
}

// A Hit is a canary that was found.
type Hit struct {
	Label    string `json:"label"`
	Encoding string `json:"encoding"`
	Surface  string `json:"surface"`
	Test     string `json:"test"`
}

// liveFindings reports what the teardown and the search for canaries found.
func liveFindings(c Context) []finding.Finding {
	var found []finding.Finding
	for _, s := range c.Services {
		for _, problem := range s.Teardown {
			found = append(found, finding.New(finding.TeardownFailed, fmt.Sprintf("service %s: %s", s.Name, problem)).At(manifest.FileName, 0))
		}
	}
	if c.Canaries == nil {
		return found
	}
	for _, h := range c.Canaries.Hits {
		message := fmt.Sprintf("the canary %s appears in %s, encoded as %s", h.Label, h.Surface, h.Encoding)
		if h.Test != "" {
			message += ", from " + h.Test
		}
		found = append(found, finding.New(finding.CanaryFound, message).About(h.Test))
	}
	for _, problem := range c.Canaries.Problems {
		found = append(found, finding.New(finding.CanaryFound, "a canary could be hidden where the scan did not reach: "+problem).Fix("Make it readable."))
	}
	return found
}
