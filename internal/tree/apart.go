package tree

import (
	"path"
	"strings"
)

// markApart sets Apart on each link, special file and denied path that no build, test or rule can depend on.
// It is called again once the files are hashed, and once go has named its inputs.
func (s *Snapshot) markApart() {
	var unusual []*Entry
	for _, e := range s.entries {
		if e.denied || e.Kind != Regular && !e.Document {
			unusual = append(unusual, e)
		}
	}
	if len(unusual) == 0 {
		return
	}

	testDirs := map[string]bool{}
	goSource := map[string]bool{}
	for name := range s.entries {
		if strings.HasSuffix(name, ".go") {
			markWithParents(goSource, name)
		}
		if strings.HasSuffix(name, "_test.go") {
			testDirs[path.Dir(name)] = true
		}
	}
	compiled := map[string]bool{}
	for name := range s.inputs.Files {
		markWithParents(compiled, name)
	}
	hidesInput := map[string]bool{}
	for name, dir := range s.trackedInDenied() {
		if IsOwnGo(name) || s.isReadByCanonrun(name) {
			hidesInput[dir] = true
		}
	}

	for _, e := range unusual {
		name := e.Path
		otherSourceInPackage := isOtherSource(name) && s.inputs.Dirs[path.Dir(name)]
		blocksGo := (e.Kind == Special || e.endsAtSpecial) && goOpens(name)
		built := compiled[name] || isGoInput(name) || otherSourceInPackage || blocksGo
		leadsToGo := goSource[e.end] || e.toFile && strings.HasSuffix(e.end, ".go")
		besideTests := testDirs[path.Dir(name)] && e.Kind != Folder
		mattersToGo := built || leadsToGo || besideTests || IsFixture(name+"/")

		e.Apart = !mattersToGo && !s.isReadByCanonrun(name) && !hidesInput[name]
		e.readable = e.toFile && !e.Apart && !e.denied
		if !e.readable {
			e.digest = nil
		}
	}
}

// trackedInDenied maps each file that git tracks in a folder that may not be read to that folder.
func (s *Snapshot) trackedInDenied() map[string]string {
	found := map[string]string{}
	if len(s.Denied()) == 0 {
		return found
	}
	for name := range s.tracked {
		for dir := name; dir != "."; dir = path.Dir(dir) {
			if e := s.entries[dir]; e != nil && e.Kind == Folder {
				found[name] = dir
			}
		}
	}
	return found
}

func (s *Snapshot) isReadByCanonrun(name string) bool {
	if name == ManifestName || name == LockName {
		return true
	}
	return s.Reads != nil && s.Reads(name)
}

func markWithParents(set map[string]bool, name string) {
	for ; !set[name]; name = path.Dir(name) {
		set[name] = true
	}
}
