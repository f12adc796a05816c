package lock

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/gate"
	"github.com/canonrun/canonrun/internal/gate/admit"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/tree"
)

// An Adopted is what Init wrote.
type Adopted struct {
	Root     string
	Manifest *manifest.Manifest
	Tests    int
	// Waived holds the findings that the manifest waives, and Remaining those that still stop the gate.
	Waived, Remaining []finding.Finding
}

// Init writes a manifest and a lock under which the tree is admitted as it is.
// Unless static, it also builds and lists, so that what only those stages find is waived or reported too.
func Init(ctx context.Context, request load.Request, static bool) (Adopted, error) {
	request.Proposal = new(manifest.Manifest)
	if err := refuseToOverwrite(ctx, request); err != nil {
		return Adopted{}, err
	}
	p, in, err := inspectWithoutFixtures(ctx, request)
	if err != nil {
		return Adopted{}, err
	}

	proposal := manifest.Manifest{
		Exclude:  p.Manifest.Exclude,
		Roles:    proposeRoles(in.Declared.Suite),
		Profiles: proposeProfiles(in.Declared.Suite, in.Declared.Release),
	}
	notes, err := proposeSpecifications(&proposal, in.Tree.Snapshot)
	if err != nil {
		return Adopted{}, err
	}
	for _, note := range notes {
		p.Observer.Notef("%s", note)
	}

	// A second look, under the proposal, shows what has to be waived.
	request.Proposal = new(proposal)
	if p, in, err = inspect(ctx, request); err != nil {
		return Adopted{}, err
	}
	adopted := Adopted{Root: p.Root}
	adopted.Waived, adopted.Remaining = splitWaivable(stopping(p.Policy, in.Findings))
	if !static && len(adopted.Remaining) == 0 {
		listed, _, err := gate.BuildAndList(ctx, p, in, in.Declared.Packages)
		if err != nil {
			return Adopted{}, err
		}
		adopted.Waived, adopted.Remaining = splitWaivable(stopping(p.Policy, slices.Concat(in.Findings, listed.Findings)))
	}
	adopted.Waived = append(adopted.Waived, unproven(in.Declared.Suite, in.Declared.Requirements.All)...)
	proposal.Waivers = proposeWaivers(adopted.Waived, rulebook.All)

	text := renderManifest(&proposal, rulebook.All)
	m, problems := manifest.Parse(text, rulebook.All) // The lock must digest the manifest as the gate will read it.
	if m == nil {
		return Adopted{}, fmt.Errorf("cannot describe this tree in a manifest: %s", problems[0].Message)
	}
	state := admit.State(p, in.Tree, in.Declared, m)
	adopted.Manifest = m
	adopted.Tests = len(state.Tests)
	return adopted, writeAdoption(p.Root, text, state.Lock.Bytes())
}

// inspectWithoutFixtures reads the tree under a proposal that excludes the fixture modules, which no waiver could make load.
func inspectWithoutFixtures(ctx context.Context, request load.Request) (*load.Project, gate.Inspection, error) {
	p, in, err := inspect(ctx, request)
	if err != nil || len(in.Tree.FixtureModules) == 0 {
		return p, in, err
	}
	request.Proposal = new(manifest.Manifest)
	for _, m := range in.Tree.FixtureModules {
		request.Proposal.Exclude = append(request.Proposal.Exclude, manifest.Literal(m.Dir)+"/**")
	}
	return inspect(ctx, request)
}

func refuseToOverwrite(ctx context.Context, request load.Request) error {
	p, err := load.Open(ctx, request)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(filepath.Join(p.Root, manifest.FileName)); err == nil {
		return flags.Usagef("%s already has a %s, which init never overwrites: edit it, and run `canonrun lock`", p.Root, manifest.FileName)
	}
	return nil
}

// writeAdoption writes the manifest last: until it is there, init can be run again.
func writeAdoption(root string, manifestText, lockText []byte) error {
	attributes := filepath.Join(root, ".gitattributes")
	existing, err := tree.ReadRegular(attributes, manifest.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := evidence.ReplaceFile(tree.ResolveExisting(attributes), withMergeAttribute(existing)); err != nil {
		return err
	}
	if err := evidence.ReplaceFile(filepath.Join(root, manifest.LockName), lockText); err != nil {
		return err
	}
	return evidence.ReplaceFile(filepath.Join(root, manifest.FileName), manifestText)
}
