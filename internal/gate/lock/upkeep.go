// Package lock holds init, lock and diff: the commands that read the suite and run no test.
package lock

import (
	"context"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/load"
)

// A Refusal ends a command, which has then written nothing.
type Refusal struct {
	Findings []finding.Finding
	Message  string
}

func (r Refusal) Error() string { return r.Message }

// read surveys the suite past every finding that leaves it readable.
func read(ctx context.Context, request load.Request) (*load.Survey, error) {
	request.ForUpkeep = true
	project, err := load.Open(ctx, request)
	if err != nil {
		return nil, err
	}
	s, err := load.Read(ctx, project)
	if err != nil {
		return nil, err
	}
	obstacles := s.Obstacles(s.Findings)
	if request.Proposal == nil { // The tests of a file that does not parse would seem to be gone.
		obstacles = append(obstacles, breaking(stopping(s, nil), admission.ParseError)...)
	}
	if len(obstacles) > 0 {
		return nil, Refusal{finding.Sorted(obstacles), "the suite cannot be read"}
	}
	return s, nil
}

// stopping returns the findings that would stop the gate, of the survey and of later stages.
func stopping(s *load.Survey, later []finding.Finding) []finding.Finding {
	judged := s.Policy.Apply(slices.Concat(s.Findings, later))
	return finding.Sorted(slices.DeleteFunc(judged, func(f finding.Finding) bool { return !f.Stops() }))
}

// breaking keeps the findings of some rules.
func breaking(findings []finding.Finding, rules ...finding.Rule) []finding.Finding {
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		_, wanted := finding.Rules(rules).Lookup(f.Code)
		return !wanted
	})
}
