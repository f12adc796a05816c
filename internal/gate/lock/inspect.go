// Package lock holds init, lock and diff: the commands that write the manifest and the lock, or say how the suite has changed.
// They use the stages of package gate, and run no test.
package lock

import (
	"context"
	"slices"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/manifest"
)

// A Refusal ends a command, which has then written nothing.
type Refusal struct {
	Findings []finding.Finding
	Message  string
}

func (r Refusal) Error() string { return r.Message }

// inspect runs the gate's static stages, past every finding that leaves the suite readable.
func inspect(ctx context.Context, request load.Request) (*load.Project, gate.Inspection, error) {
	request.InventoryOnly = true
	p, err := load.Open(ctx, request)
	if err != nil {
		return nil, gate.Inspection{}, err
	}
	in, err := gate.Inspect(ctx, p)
	if err != nil {
		return nil, gate.Inspection{}, err
	}

	obstacles := p.Obstacles(in.Findings)
	if request.Proposal == nil { // The tests of a file that does not parse would seem to be gone.
		obstacles = append(obstacles, ofRules(stopping(p.Policy, in.Findings), admission.ParseError)...)
	}
	if len(obstacles) > 0 {
		return nil, gate.Inspection{}, Refusal{finding.Sorted(obstacles), "the suite cannot be read"}
	}
	return p, in, nil
}

// stopping returns, in order of position, the findings that would stop the gate.
func stopping(policy *manifest.Policy, findings []finding.Finding) []finding.Finding {
	return finding.Sorted(slices.DeleteFunc(policy.Apply(findings), func(f finding.Finding) bool { return !f.Stops() }))
}

// ofRules keeps the findings of some rules.
func ofRules(findings []finding.Finding, rules ...finding.Rule) []finding.Finding {
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		_, wanted := finding.Rules(rules).Lookup(f.Code)
		return !wanted
	})
}
