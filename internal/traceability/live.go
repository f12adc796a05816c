package traceability

import (
	"fmt"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/manifest"
)

var TeardownFailed = finding.Rule{
	Code: "teardown-failed", Severity: finding.Error,
	What:   "A service did not end cleanly: it had crashed, its stop command failed, or some of it survived.",
	Why:    "What survives holds ports and data, and the next run may test it in place of its own code.",
	Remedy: "Have the service end its children on SIGTERM, or correct its stop command.",
}

var CanaryFound = finding.Rule{
	Code: "canary-found", Severity: finding.Error, Yields: finding.Never,
	What: "A secret appeared in test output, a service's log, an artifact or a scanned file.",
	Why: "Logs are kept for years. canonrun masks the value in what it shows and seals, but the code that leaked it will do so " +
		"elsewhere too.",
	Remedy: "Keep the value out of that place, and replace the secret if it is a real one.",
}

// liveFindings reports what the teardown and the search for canaries found.
func liveFindings(c observation.Context) []finding.Finding {
	var found []finding.Finding
	for _, s := range c.Services {
		for _, problem := range s.Teardown {
			found = append(found, TeardownFailed.New(fmt.Sprintf("service %s: %s", s.Name, problem)).At(manifest.FileName, 0))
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
		found = append(found, CanaryFound.New(message).About(h.Test))
	}
	for _, problem := range c.Canaries.Problems {
		found = append(found, CanaryFound.New("a canary could be hidden where the scan did not reach: "+problem).Fix("Make it readable."))
	}
	return found
}
