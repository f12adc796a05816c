package load

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
)

// checkDrift compares the suite with the lock, and with the merge base if --base names one.
func (s *Survey) checkDrift(ctx context.Context) error {
	if !s.HasManifest() && s.Flags.Base == "" {
		return nil
	}
	state := s.State(s.Manifest)
	var fromLock []finding.Finding
	switch {
	case len(s.LockProblems) > 0:
		for _, problem := range s.LockProblems {
			s.add(problem.Finding)
		}
	case s.Lock != nil:
		state.MarkSuspects(s.Lock)
		fromLock = state.Check(s.Lock, s.selectedDirs(s.Lock))
		s.LockChecked = true
	case s.HasManifest():
		s.add(manifest.BadLock.New("there is a manifest but no lock").At(manifest.LockName, 0).
			Fix("Restore canonrun.lock from git, or write a new one with `canonrun lock`."))
	}
	narrowed := s.narrowed()
	for i := range fromLock {
		fromLock[i].Eased = narrowed
	}
	s.add(fromLock...)
	if s.Flags.Base == "" {
		return nil
	}
	branch, err := s.Branch(ctx, state)
	if err != nil {
		return err
	}
	said := map[[2]string]bool{}
	for _, f := range fromLock {
		said[[2]string{string(f.Code), f.Test}] = true
	}
	refused := s.Refused()
	selected := s.selectedDirs(s.Lock, branch.Lock)
	s.Review = branch.Review(selected)
	found := branch.Check(selected)
	if len(found) > 0 {
		s.note(branch.Idle())
	}
	for _, f := range found {
		if !refused || !said[[2]string{string(f.Code), f.Test}] {
			s.Findings = append(s.Findings, f.Firmly()) // The change that is being judged could have brought its own waiver.
		}
	}
	return nil
}

// selectedDirs also answers for a package that is gone, or whose tests of the selected roles are.
func (s *Survey) selectedDirs(locks ...*manifest.Lock) func(dir string) bool {
	hadRole := map[string]bool{}
	for _, lock := range locks {
		for _, f := range cmp.Or(lock, new(manifest.Lock)).Files {
			hadRole[path.Dir(f.Path)] = hadRole[path.Dir(f.Path)] || slices.Contains(s.roles, f.Role)
		}
	}
	refused := s.Refused()
	return func(dir string) bool {
		p := s.Suite.Package(dir)
		if p == nil {
			p = &inventory.Package{Dir: dir}
			if module := s.Modules.Of(dir); module != nil {
				p.ImportPath = module.ImportPath(dir)
			}
		}
		if refused && slices.ContainsFunc(p.Files, func(f *inventory.File) bool { return f.Syntax != nil }) {
			return false // Its tests would only seem to be gone.
		}
		return p.Selected || s.names(p) && (len(s.roles) == 0 || hadRole[dir])
	}
}
