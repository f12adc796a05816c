package lock

import (
	"fmt"
	"slices"

	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability/requirement"
	"github.com/canonrun/canonrun/internal/tree"
)

const (
	specKitCitation = `(?:\b[Ss]pec (\d+):?\s+)?\b((?:N?FR|SC)-[A-Z]?\d+[a-z]?)\b`
	kiroCitation    = `(?s)(?:Feature: ([\w-]+),.*?)?Validates: Requirements? (\d[\d., ]*)`
	oftCitation     = `\[[ui]test ?-> ?([a-z]+~[\w.~-]+~\d+)\]`
)

// usualPlaces lists where tools keep requirements, and how their tests cite them.
var usualPlaces = []struct{ pattern, prefix, citation string }{
	{"specs/*/spec.md", "{dir}/", specKitCitation},
	{".kiro/specs/*/requirements.md", "{dir}/", kiroCitation},
	{"openspec/specs/*/spec.md", "{dir}/", ""},
	{"specification/sections/*.md", "", `^TestRequirement_(\d[\d_]*)`},
	{"doc/spec/*.md", "", oftCitation},
	{"doc/system_requirements.md", "", oftCitation},
	{"doc/design.md", "", oftCitation},
	{"requirements.*", "", ""},
	{"REQUIREMENTS.*", "", ""},
	{"doc*/requirements.*", "", ""},
	{"doc*/*.reqif*", "", ""},
}

// proposeSpecifications adds to a proposal the documents that lie in their usual places and can be read.
// It returns a sentence for each that cannot.
func proposeSpecifications(proposal *manifest.Manifest, source tree.Source) (notes []string, err error) {
	paths := source.Paths()
	defined := map[string]bool{}
	for _, place := range usualPlaces {
		spec := manifest.Specification{Paths: manifest.Globs{place.pattern}, Prefix: place.prefix}
		var good manifest.Globs
		whole := true
		for _, name := range paths {
			if !spec.Paths.Match(name) {
				continue
			} else if !requirement.IsFile(name) {
				whole = false
				continue
			}
			data, err := source.Read(name)
			if err != nil {
				return nil, err
			}
			found, problems := requirement.ParseWith(name, data, spec)
			if problem := define(defined, found, problems); problem != "" {
				whole = false
				notes = append(notes, fmt.Sprintf("the manifest leaves out %s: %s", name, problem))
			} else {
				good = append(good, manifest.Literal(name))
			}
		}
		if good == nil {
			continue
		} else if !whole {
			spec.Paths = good
		}
		proposal.Specifications = append(proposal.Specifications, spec)
		if place.citation != "" && !slices.Contains(proposal.Citations, place.citation) {
			proposal.Citations = append(proposal.Citations, place.citation)
		}
	}
	return notes, nil
}

// define notes the ids of a document, or says why the gate would not take it.
func define(defined map[string]bool, found []inventory.Requirement, problems []finding.Finding) (problem string) {
	if i := slices.IndexFunc(problems, func(f finding.Finding) bool { return f.Code == manifest.BadManifest.Code }); i >= 0 {
		return problems[i].Message
	} else if len(found) == 0 {
		return "no requirement was found in it"
	}
	own := map[string]bool{}
	for _, r := range found {
		if defined[r.ID] || own[r.ID] {
			return r.ID + " is defined twice"
		}
		own[r.ID] = true
	}
	for id := range own {
		defined[id] = true
	}
	return ""
}
