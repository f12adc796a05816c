package load

import (
	"context"
	"slices"

	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/inventory/discover"
)

// A parsedSuite was read while go listed the packages, and so before go's answer settled the scope.
type parsedSuite struct {
	// paths holds the files that were in scope then.
	paths []string
	// suite is nil if parsing failed, and once it has been handed out.
	suite *inventory.Suite
}

// A parsing is the work on a parsedSuite.
type parsing struct {
	group  *fault.Group
	cancel context.CancelFunc
	result *parsedSuite
}

func startParsing(ctx context.Context, p *Project, scanned Tree) *parsing {
	ctx, cancel := context.WithCancel(ctx)
	result := &parsedSuite{paths: scanned.Snapshot.Paths()}
	group := fault.NewGroup()
	group.Go(func() error {
		suite, err := discover.Parse(ctx, scanned.Snapshot, scanned.Modules, p.Manifest)
		if err == nil {
			result.suite = suite
		}
		return err
	})
	return &parsing{group, cancel, result}
}

// wait may be called on nil, for work that was never started.
func (w *parsing) wait() *parsedSuite {
	if w == nil {
		return new(parsedSuite)
	}
	_ = w.group.Wait() // If the cause is still in scope, parse meets it again.
	return w.result
}

func (w *parsing) stop() {
	w.cancel()
	w.wait()
}

// parse returns a suite that the caller may change. The one that Scan read serves once, and only if the scope stayed the same.
func parse(ctx context.Context, p *Project, scanned Tree) (*inventory.Suite, error) {
	suite := scanned.parsed.suite
	scanned.parsed.suite = nil
	if suite != nil && slices.Equal(scanned.parsed.paths, scanned.Snapshot.Paths()) {
		return suite, nil
	}
	return discover.ParsePart(ctx, scanned.Snapshot, scanned.Snapshot.Aside(), scanned.Modules, p.Manifest)
}
