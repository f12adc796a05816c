package gate

import (
	"path/filepath"

	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/tree"
)

// compiledBeyondWalk returns, under --watch, the absolute paths of what go compiled although a walk of the root leaves it out.
func compiledBeyondWalk(p *load.Project, in Inspection, scan tree.Scan) (files []string) {
	if !p.Flags.Watch {
		return nil
	}
	for _, name := range scan.Adopted {
		files = append(files, filepath.Join(p.Root, tree.FromRecorded(name)))
	}
	return append(files, gotool.OutsideRoot(in.Declared.Packages)...)
}
