package gate

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/tree"
)

// readSubjects hashes the files that --subject names.
func readSubjects(p *load.Project) (subjects []observation.Subject, err error) {
	for _, given := range p.Flags.Subjects {
		file := p.Path(given)
		sum, err := tree.FileSHA256(file)
		if err != nil {
			return nil, flags.Usagef("--subject %s: %w; name a file that was built before the run", given, err)
		}
		name, inside := tree.Relative(p.Root, filepath.Join(tree.ResolveExisting(filepath.Dir(file)), filepath.Base(file)))
		if !inside {
			name = filepath.Base(file)
		}
		subjects = append(subjects, observation.Subject{Name: name, SHA256: sum})
	}
	return observation.JoinSubjects(subjects), nil
}

// checkSubjects requires the files to be what they were before the tests, which could else have seen either content.
func checkSubjects(p *load.Project, before []observation.Subject) error {
	after, err := readSubjects(p)
	if err != nil {
		return err
	}
	for _, s := range before {
		if !slices.Contains(after, s) {
			return fmt.Errorf("the subject %s changed during the run, so nothing was sealed: finish building it first", s.Name)
		}
	}
	return nil
}
