package traceability

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/runner/events"
)

// convertOldRun makes up for what an earlier release did not record, so that the join need not ask how old a run is.
// It refuses the run of a later release.
func convertOldRun(run *observation.Observations) error {
	run.Rules = cmp.Or(run.Rules, 1)
	if run.Rules < 1 || run.Rules > finding.CurrentRules {
		return fmt.Errorf("the run was made under rules %d, and this release knows them only up to %d: use canonrun %s or later",
			run.Rules, finding.CurrentRules, run.Canonrun)
	}

	if run.Rules == 1 { // Its inventory lacks also_listed.
		for i := range run.Listings {
			run.Listings[i].MayHoldExcluded = true
		}
	}

	if run.Rules <= 2 {
		for i := range run.Executions {
			run.Executions[i].RetriesOnlyPrinted = true
		}
	}

	if run.Merge == nil {
		return nil
	}
	for _, group := range run.Merge.Groups { // A merge may be newer than its parts.
		for i := range group.Parts {
			if err := convertOldRun(&group.Parts[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

var (
	ginkgoColour = regexp.MustCompile(`\x1b\[[\d;]*m`)
	ginkgoFlake  = regexp.MustCompile(`\[FLAKEY TEST - TOOK (\d+) ATTEMPTS TO PASS\]`)
)

// printedRetries recovers Ginkgo's own retries from what it printed. It gives a retried spec a section between two rules,
// in which one line has the number of attempts, and one the spec's place.
type printedRetries struct {
	// byPlace holds the retries by a file's base name and a line, as in "cart_test.go:20".
	byPlace map[string]int
	// places and retries are those of the present section.
	places  []string
	retries int
}

// restore takes an execution's events in order, and fills in the retries of its cases.
func (p *printedRetries) restore(e events.Event) {
	if c := e.Case; c != nil {
		p.endSection()
		if c.End == events.Pass {
			c.Retries = p.byPlace[fmt.Sprint(path.Base(c.File), ":", c.Line)]
		}
		return
	}

	line := strings.TrimSpace(ginkgoColour.ReplaceAllString(e.Output, ""))
	if line == strings.Repeat("-", 30) {
		p.endSection()
	} else if match := ginkgoFlake.FindStringSubmatch(line); match != nil {
		attempts, _ := strconv.Atoi(match[1]) // One that is too large becomes the largest.
		p.retries = attempts - 1
	} else if strings.Contains(line, ".go:") {
		p.places = append(p.places, path.Base(line))
	}
}

func (p *printedRetries) endSection() {
	if p.retries > 0 {
		for _, place := range p.places {
			p.byPlace[place] = p.retries
		}
	}
	p.places = nil
	p.retries = 0
}
