package reuse

import (
	"maps"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/reuse/inputs"
	"github.com/canonrun/canonrun/internal/tree"
)

// describe names what changed, where a rule has only compared digests. It is not for concurrent use.
func (p *Plan) describe(o objection, e *entry, r *result) objection {
	switch {
	case o.text != "":
		return o
	case o.Rule == observation.SameBinary:
		return objectTo(o.Rule, changedParts(p.contents.Parts(e.pkg), r.part.Parts, p.sums))
	default:
		return objectTo(o.Rule, p.changedFile(e, r))
	}
}

// changedParts takes the files under the root, which tell a part that is a file from the others.
func changedParts(now gotool.Parts, then, files map[string]string) inputs.Change {
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(name string) bool { return then[name] == shorten(now[name]) })
	if len(changed) == 0 {
		return inputs.Change{Text: "its binary is made of other packages"}
	}

	change := inputs.Change{Text: finding.Some(changed) + " changed"}
	if i := slices.IndexFunc(changed, func(name string) bool { return files[name] != "" }); i >= 0 {
		change.File = changed[i]
	}
	return change
}

// shortDigest is how many digits of a part's digest are sealed.
const shortDigest = 12

func shorten(digest string) string { return digest[:min(len(digest), shortDigest)] }

func (p *Plan) changedFile(e *entry, r *result) inputs.Change {
	changes, known := p.changedFiles[r.part]
	if !known {
		changes = p.checkout.Since(r.from.archive.files(), r.part.OtherFiles)
		p.changedFiles[r.part] = changes
	}

	for _, change := range changes {
		if p.checkout.Counts(tree.FromRecorded(change.File), e.Dir) {
			change.Text += ", and a test might read it unseen"
			return change
		}
	}
	return inputs.Change{Text: "the files that a test might read unseen are not the same"}
}
