// Package load takes a root to its admitted inventory, for the gate and for upkeep alike.
// Its stages are Open, Read, Build and List. Each returns a value that holds its findings,
// as the checks made them. An error means that canonrun itself cannot go on.
package load

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/admission"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gotool"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner"
	"github.com/canonrun/canonrun/internal/runner/framework"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/tree"
)

// A Request is what the command line and the process ask for.
type Request struct {
	// Settings holds the flags, Packages the patterns, and Args what follows --.
	Settings       []flags.Setting
	Packages, Args []string
	Environ        []string
	// Streams holds the files that standard output and error go to.
	Streams  []fs.FileInfo
	Observer Observer

	// ForUpkeep reads on past every finding that leaves the suite readable, and checks no lock.
	ForUpkeep bool
	// Proposal, if set, takes the place of the root's manifest.
	Proposal *manifest.Manifest
}

// An Observer follows the progress. It may be called from several goroutines.
type Observer interface {
	runner.Watcher
	// Stage announces work of so many steps, and Step how many of them are done.
	Stage(name string, steps int)
	Step(done int)
	// Notef gets a remark that is no finding.
	Notef(format string, args ...any)
	// BuildEvents takes go's events about packages that do not build.
	BuildEvents() io.Writer
}

// A Project is a root with all that is settled before its tree is read. No later stage changes it.
type Project struct {
	Request
	// Dir is the working directory, or that of -C.
	Dir, Root string
	RunID     string
	StartedAt time.Time

	Config
	Profile manifest.Profile
	Policy  *manifest.Policy
	Flags   flags.Values
	Selection
	// Go holds go's settings outside any module. If it could not be asked, goErr says why.
	Go    gotool.Env
	goErr error
	// goFlags holds the words of GOFLAGS that bear on the run.
	goFlags []flags.Ambient
}

// Open finds the root and settles the flags, so that a mistake shows before any work is done.
func Open(ctx context.Context, request Request) (*Project, error) {
	p := &Project{Request: request, RunID: NewRunID(), StartedAt: Now()}
	given := slices.Concat(flags.FromEnviron(p.Getenv), request.Settings)
	own, err := flags.Read(given...)
	if err != nil {
		return nil, err
	}
	if p.Dir, err = tree.Resolve(cmp.Or(own.Dir, ".")); err != nil {
		return nil, flags.Usagef("cannot work in %s: %w", own.Dir, err)
	}
	p.Root = tree.FindRoot(p.Dir, p.Getenv("GOWORK") != "off")
	p.Manifest = request.Proposal
	if request.Proposal == nil {
		p.Config = readConfig(p.Root)
	}
	if p.Profile, err = p.findProfile(own); err != nil {
		return nil, err
	}
	p.Policy = manifest.New(p.Manifest, p.Profile.Name, p.StartedAt)
	// This go command runs outside any module, so it reads nothing of the tree.
	p.Go, p.goErr = gotool.Ambient(ctx, p.ProfileEnviron())
	if p.Flags, p.goFlags, err = p.settleFlags(given); err != nil {
		return nil, err
	}
	p.Selection, err = newSelection(p.Flags, p.Root, p.Dir)
	if err := cmp.Or(err, runner.CheckArgs(p.Args), p.checkValues(ctx)); err != nil {
		return nil, flags.Usagef("%w", err)
	}
	return p, nil
}

// settleFlags lays the profile over GOFLAGS, and what was given over both.
func (p *Project) settleFlags(given []flags.Setting) (flags.Values, []flags.Ambient, error) {
	explicit := slices.Concat(flags.From(p.Root, p.Profile.Settings()...), flags.From(p.Dir, given...))
	own, err := flags.Read(explicit...)
	if err != nil {
		return own, nil, err
	}
	ambient := flags.ReadGOFLAGS(p.Go["GOFLAGS"], own)
	var defaults []flags.Setting
	for _, a := range ambient {
		if a.Harmless || a.Builds() && !p.Policy.Stops(admission.AmbientFlag(a)) {
			defaults = append(defaults, flags.From(p.Dir, a.Setting)...)
		}
	}
	values, err := flags.Settle(append(defaults, explicit...)...)
	values.PlaceOutputs(p.Dir)
	if len(p.Packages) == 0 && len(values.Profiles()) > 0 {
		p.Packages = []string{"."} // A profile is of one package, and go test takes this one.
	}
	values.Profile = p.Profile.Name
	values.Packages = p.Packages
	values.Args = p.Args
	return values, ambient, err
}

// NewRunID draws the name of a run.
func NewRunID() string { return strings.ToLower(rand.Text()[:12]) }

// Now is the time as a run records it.
func Now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// Getenv reads the process's environment.
func (p *Project) Getenv(name string) string { return proc.Getenv(p.Environ, name) }

// ProfileEnviron is the process's environment under the profile's.
func (p *Project) ProfileEnviron() []string { return slices.Concat(p.Environ, p.Profile.Environ()) }

// Path reads a path of the command line as -C has it.
func (p *Project) Path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Dir, name)
}

// Mark names a variable, unique to the run, by which its descendants are found.
func (p *Project) Mark() string { return "CANONRUN_OF_" + strings.ToUpper(p.RunID) }

// Git runs git in the root.
func (p *Project) Git() tree.Git { return tree.Git{Dir: p.Root, Env: p.Environ} }

// WholeProfile reports that the command line cannot have dropped tests or checks, shards aside.
func (p *Project) WholeProfile() bool {
	selects := p.Flags.Selects() || framework.Filtered(p.Flags.Args)
	return p.everyPackage() && !selects && p.Profile.KeptBy(p.Flags)
}

// Complete reports that the run owes all that its profile asks for.
func (p *Project) Complete() bool { return p.WholeProfile() && p.Flags.Shard == "" }

// Obstacles returns, as the policy leaves them, those of the findings that end admission.
func (p *Project) Obstacles(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(p.Policy.Apply(findings), func(f finding.Finding) bool {
		return !f.Stops() || p.ForUpkeep && !f.Firm && f.Code != manifest.BadManifest.Code
	})
}

// Refuses reports whether one of the findings ends admission.
func (p *Project) Refuses(findings []finding.Finding) bool { return len(p.Obstacles(findings)) > 0 }
