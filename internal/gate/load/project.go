// Package load holds the stages that read a project. Open settles the root, the manifest and the flags, Scan finds
// the files and asks go about them, and Declare finds the tests and requirements in those files.
// Package admit applies the rules to what they return. An error means that canonrun itself cannot go on.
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

	// LikeGo is for `canonrun test`: packages are named as for go, and the run is one at the desk.
	LikeGo bool
	// InventoryOnly is for init, lock and diff. Only a finding that leaves the suite unreadable refuses it, and no lock is checked.
	InventoryOnly bool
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
	// Idle is told of a package whose binary is not run.
	Idle(importPath string, why Idleness)
}

// An Idleness is a reason not to run a package, in go's words.
type Idleness string

// The reasons.
const (
	NoTestFiles  Idleness = "no test files"
	NoTestsToRun Idleness = "no tests to run"
	BuildFailed  Idleness = "build failed"
	SetupFailed  Idleness = "setup failed"
)

// A Project is a root with all that is settled before its tree is read. No later stage changes it.
type Project struct {
	// Dir is the working directory, or that of -C.
	Dir, Root string
	RunID     string
	StartedAt time.Time

	// These are the request's.
	Environ       []string
	Streams       []fs.FileInfo
	Observer      Observer
	InventoryOnly bool

	Config Config
	// Manifest is empty if the root has none, or it has problems. proposed says that it is the request's proposal.
	Manifest *manifest.Manifest
	proposed bool
	Profile  manifest.Profile
	Policy   *manifest.Policy
	Flags    flags.Values
	// given holds the flags of the command line alone.
	given     []flags.Setting
	Selection Selection

	// Go holds go's settings outside any module. If it could not be asked, goErr says why.
	Go    gotool.Env
	goErr error
	// GoFlags holds the words of GOFLAGS that bear on the run.
	GoFlags []flags.Ambient
}

// Open finds the root and settles the flags, so that a mistake shows before any work is done.
func Open(ctx context.Context, request Request) (*Project, error) {
	p := &Project{
		RunID: NewRunID(), StartedAt: Now(),
		Environ: request.Environ, Streams: request.Streams, Observer: request.Observer, InventoryOnly: request.InventoryOnly,
		Manifest: request.Proposal, proposed: request.Proposal != nil, given: request.Settings,
	}
	given := slices.Concat(flags.FromEnviron(p.Getenv), request.Settings)
	own, err := flags.Read(given...)
	if err != nil {
		return nil, err
	}
	if p.Dir, err = tree.Resolve(cmp.Or(own.Dir, ".")); err != nil {
		return nil, flags.Usagef("cannot work in %s: %w", own.Dir, err)
	}
	p.Root = tree.FindRoot(p.Dir, p.Getenv("GOWORK") != "off")

	if !p.proposed {
		p.Manifest, p.Config = readConfig(p.Root)
	}
	if p.Profile, err = p.findProfile(own); err != nil {
		return nil, err
	}
	p.Policy = manifest.NewPolicy(p.Manifest, p.Profile.Name, p.StartedAt)

	p.Go, p.goErr = gotool.Ambient(ctx, p.Dir, p.ProfileEnviron())
	if p.Flags, p.GoFlags, err = p.settleFlags(given, request); err != nil {
		return nil, err
	}
	p.Selection, err = newSelection(p.Flags, p.Root, p.Dir, request.LikeGo)
	if err := cmp.Or(err, runner.CheckArgs(p.Flags.Args), p.checkValues(ctx)); err != nil {
		return nil, flags.Usagef("%w", err)
	}
	return p, nil
}

// settleFlags lets the profile override GOFLAGS, and the given flags override both.
func (p *Project) settleFlags(given []flags.Setting, request Request) (flags.Values, []flags.Ambient, error) {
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
	settings := slices.Concat(defaults, explicit)
	values, err := flags.Settle(settings...)
	values.PlaceOutputs(p.Dir)
	values.Profile = p.Profile.Name
	values.Packages = request.Packages
	values.Args = request.Args
	// Editors run one method of a suite that way. As part of -run, the evidence shows it.
	if methods, rest := framework.CutMethodFilter(request.Args); request.LikeGo && methods != "" && !strings.Contains(values.Run, "/") {
		values.Run = "(" + values.Run + ")/(" + methods + ")"
		values.Args = rest
	}

	// go test takes this package, and a profile is of one package. --rerun names its own.
	takesThisPackage := request.LikeGo && values.Rerun == "" || len(values.Profiles()) > 0
	if len(values.Packages) == 0 && takesThisPackage {
		values.Packages = []string{"."}
	}

	values.Desk = request.LikeGo || values.Watch
	counted := slices.ContainsFunc(settings, func(s flags.Setting) bool { return s.Name == "count" })
	if values.Desk && !counted && !values.NoCache {
		values.Reuse = cmp.Or(values.Reuse, flags.LastRun)
	} else if values.Desk && counted {
		values.Reuse = ""
	}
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

// TestEnviron is what go, the services and the tests inherit. commit is the one that the run attests.
func (p *Project) TestEnviron(commit string) []string {
	return append(p.ProfileEnviron(), "CANONRUN_ROOT="+p.Root, "CANONRUN_RUN_ID="+p.RunID, "CANONRUN_COMMIT="+commit)
}

// Rerunning returns a copy of the project that selects only the tests with these ids. Each maps to its package's folder.
func (p *Project) Rerunning(dirByID map[string]string) *Project {
	narrowed := *p
	narrowed.Selection.Rerun = map[string]bool{}
	narrowed.Selection.rerunDirs = map[string]bool{}
	for id, dir := range dirByID {
		narrowed.Selection.Rerun[id] = true
		narrowed.Selection.rerunDirs[dir] = true
	}
	return &narrowed
}

// Lenient reports that there is no manifest, written or proposed. Findings that need not mean a lost test are then warnings.
func (p *Project) Lenient() bool { return !p.Config.HasManifest() && !p.proposed }

// Path makes a path of the command line absolute. A relative one starts from Dir.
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
	whole := p.Selection.EveryPackage() && !selects && !p.Flags.Desk
	return whole && p.Profile.KeptBy(p.Flags)
}

// Complete reports that the run owes all that its profile asks for.
func (p *Project) Complete() bool { return p.WholeProfile() && p.Flags.Shard == "" }

// Obstacles returns, as the policy leaves them, those of the findings that end admission.
func (p *Project) Obstacles(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(p.Policy.Apply(findings), func(f finding.Finding) bool {
		unreadable := f.Firm || f.Code == manifest.BadManifest.Code
		return !f.Stops() || p.InventoryOnly && !unreadable
	})
}

// Refuses reports whether one of the findings ends admission.
func (p *Project) Refuses(findings []finding.Finding) bool { return len(p.Obstacles(findings)) > 0 }

// Halts reports whether one of the findings keeps every test from running. At the desk, what can run does.
func (p *Project) Halts(findings []finding.Finding) bool { return !p.Flags.Desk && p.Refuses(findings) }
