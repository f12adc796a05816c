package admit

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/coverage"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/tree"
)

// changedStatements returns those outside test files that differ from a commit's.
func changedStatements(ctx context.Context, scanned load.Tree, suite *inventory.Suite, commit string) ([]inventory.Statement, error) {
	changed, err := scanned.Snapshot.ChangedGoLines(ctx, commit)
	if err != nil {
		return nil, err
	}

	var all []inventory.Statement
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		pkg := suite.Package(path.Dir(name))
		if pkg == nil || inventory.IsTestFile(name) || !slices.Contains(pkg.GoFiles, name) {
			continue
		}
		source, err := scanned.Snapshot.Read(name)
		if err != nil {
			return nil, err
		}

		isChanged := func(line int) bool {
			spans := changed[name]
			i, _ := slices.BinarySearchFunc(spans, line, func(s tree.Span, line int) int { return cmp.Compare(s.Last, line) })
			return i < len(spans) && spans[i].First <= line
		}
		for _, at := range coverage.Statements(source, isChanged) {
			all = append(all, inventory.Statement{Package: pkg.ImportPath, File: tree.Recorded(name), Line: at.Line, Column: at.Column})
		}
	}
	return all, nil
}
