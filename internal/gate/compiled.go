package gate

import (
	"path/filepath"

	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gate/watch"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/tree"
)

// compiledBeyondWalk returns, under --watch, what go compiled or looked for although a walk of the root may leave it out.
func compiledBeyondWalk(p *load.Project, in Inspection, scan tree.Scan) watch.Compiled {
	if !p.Flags.Watch {
		return watch.Compiled{}
	}
	compiled := watch.Compiled{Files: gotool.OutsideRoot(in.Declared.Packages), Missing: gotool.MissingFolders(in.Declared.Packages)}
	for _, name := range scan.Adopted {
		compiled.Files = append(compiled.Files, filepath.Join(p.Root, tree.FromRecorded(name)))
	}
	return compiled
}
