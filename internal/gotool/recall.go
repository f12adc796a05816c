package gotool

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/packages"

	"github.com/canonrun/canonrun/internal/gotool/bincache"
)

// An answer is what go list said, in a form that can be kept.
type answer struct {
	Basis basis
	// Packages has each package after its imports, which Roots and Imports give by their positions.
	Packages []keptPackage
	Roots    []int
}

type keptPackage struct {
	ID, Name, PkgPath, Dir                                       string
	GoFiles, OtherFiles, EmbedFiles, EmbedPatterns, IgnoredFiles []string
	Imports                                                      map[string]int
	Module                                                       *packages.Module
}

// listOrRecall is list for Load. At the desk it takes go's last answer, if all that go read for it is the same.
func (u *Unit) listOrRecall(ctx context.Context, patterns []string) ([]*packages.Package, error) {
	question := u.question(patterns)
	keeps := u.Flags.Desk && !u.Flags.Relinks()
	if keeps {
		if kept, found := bincache.Recall[answer](u.Notes, question...); found && kept.Basis.holds() {
			u.asked = &kept.Basis
			return kept.roots(), nil
		}
	}

	began := time.Now()
	roots, err := u.list(ctx, patterns)
	if err != nil {
		return nil, err
	}
	if u.asked = u.basisOf(roots, began); u.asked != nil && keeps {
		bincache.Keep(u.Notes, newAnswer(*u.asked, roots), question...)
	}
	return roots, nil
}

// question holds all that go list's answer depends on, besides files.
func (u *Unit) question(patterns []string) []string {
	settings := slices.DeleteFunc(u.goEnviron(), func(entry string) bool {
		return !strings.HasPrefix(entry, "GO") && !strings.HasPrefix(entry, "CGO")
	})
	return slices.Concat([]string{"go list", u.dir(), fmt.Sprint(u.Env)}, u.buildFlags(), patterns, settings)
}

func newAnswer(b basis, roots []*packages.Package) answer {
	a := answer{Basis: b}
	position := map[*packages.Package]int{}
	for p := range packages.Postorder(roots) {
		kept := keptPackage{
			ID: p.ID, Name: p.Name, PkgPath: p.PkgPath, Dir: p.Dir, Module: p.Module, Imports: map[string]int{},
			GoFiles: p.GoFiles, OtherFiles: p.OtherFiles, IgnoredFiles: p.IgnoredFiles, EmbedFiles: p.EmbedFiles, EmbedPatterns: p.EmbedPatterns,
		}
		for name, imported := range p.Imports {
			kept.Imports[name] = position[imported]
		}
		position[p] = len(a.Packages)
		a.Packages = append(a.Packages, kept)
	}
	for _, root := range roots {
		a.Roots = append(a.Roots, position[root])
	}
	return a
}

func (a answer) roots() (roots []*packages.Package) {
	all := make([]*packages.Package, len(a.Packages))
	for i, p := range a.Packages {
		all[i] = &packages.Package{
			ID: p.ID, Name: p.Name, PkgPath: p.PkgPath, Dir: p.Dir, Module: p.Module, Imports: map[string]*packages.Package{},
			GoFiles: p.GoFiles, OtherFiles: p.OtherFiles, IgnoredFiles: p.IgnoredFiles, EmbedFiles: p.EmbedFiles, EmbedPatterns: p.EmbedPatterns,
		}
		for name, position := range p.Imports {
			all[i].Imports[name] = all[position]
		}
	}
	for _, position := range a.Roots {
		roots = append(roots, all[position])
	}
	return roots
}
