package gotool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/gotool/bincache"

	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/runner/events"
	"github.com/canonrun/canonrun/internal/runner/proc"
)

// A Built is the result of building some packages.
type Built struct {
	// Binaries maps a package's folder to its test binary.
	Binaries map[string]string
	Failures []BuildFailure
	// Linked and Kept count the binaries that were made now and found in the cache.
	Linked, Kept int
}

// A BuildFailure is one cause, which may have stopped several packages.
type BuildFailure struct {
	// Culprit is the package that go blames, as go names it.
	Culprit string
	Output  string
	// Stopped holds the packages that could not be tested because of it.
	Stopped []*Package
}

// A Builder builds test binaries exactly as go test does, by having go test
// hand them over in place of running them.
type Builder struct {
	Cache *bincache.Cache
	// Events receives go's events about what failed to build.
	Events io.Writer
	// CoverDir takes the profiles that go writes of packages without tests.
	CoverDir string
	// Progress is told how many packages are done.
	Progress func(done int)
	// Notef shows what -x and -work have go print.
	Notef func(format string, args ...any)
	// Ready is given each binary as soon as it may be started, while others are still being built. It must not block.
	Ready func(p *Package, binary string)

	built Built
	// staged holds what was linked, by its path. It is staged before Ready, since a program can replace its own file.
	staged map[string]bincache.Staged
	done   int
}

// Build vets the packages and returns a binary for each that has test files.
func (b *Builder) Build(ctx context.Context, pkgs []*Package) (Built, error) {
	b.built = Built{Binaries: map[string]string{}}
	b.staged = map[string]bincache.Staged{}
	for len(pkgs) > 0 {
		unit := pkgs[0].Unit
		mine := slices.DeleteFunc(slices.Clone(pkgs), func(p *Package) bool { return p.Unit != unit })
		pkgs = slices.DeleteFunc(slices.Clone(pkgs), func(p *Package) bool { return p.Unit == unit })
		if err := b.buildUnit(ctx, unit, mine); err != nil {
			return b.built, err
		}
	}
	return b.built, nil
}

func (b *Builder) buildUnit(ctx context.Context, u *Unit, pkgs []*Package) error {
	if u.Flags.Cover && u.Flags.CoverPkg != "" {
		for _, batch := range batches(pkgs) {
			if err := b.buildTogether(ctx, u, batch); err != nil {
				return err
			}
		}
		return nil
	}

	keepable := slices.DeleteFunc(slices.Clone(pkgs), func(p *Package) bool { return !b.Cache.Keeps() || !u.keepable(p) })
	keys, err := u.cacheKeys(ctx, keepable)
	if err != nil {
		return err
	}
	missing, err := b.fetch(pkgs, keys)
	if err != nil {
		return err
	}
	var linked []*Package
	for _, batch := range batches(missing) {
		some, err := b.link(ctx, u, batch)
		if err != nil {
			return err
		}
		linked = append(linked, some...)
	}
	linked = slices.DeleteFunc(linked, func(p *Package) bool { return keys[p.Dir] == "" })
	if len(linked) == 0 {
		return nil
	}
	// A source that changed since the keys were taken must not be kept under the old key.
	after, err := u.currentCacheKeys(ctx, linked)
	for _, p := range linked {
		if key := keys[p.Dir]; key == after[p.Dir] {
			b.Cache.Store(key, b.staged[b.binaryPath(p)])
		}
	}
	b.Cache.Trim(bincache.Limit)
	return err
}

// fetch takes from the cache what it has, and returns the other packages.
func (b *Builder) fetch(pkgs []*Package, keys map[string]string) ([]*Package, error) {
	found := make([]bool, len(pkgs))
	group := fault.NewGroup()
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range pkgs {
		group.Go(func() error {
			err := os.MkdirAll(filepath.Dir(b.binaryPath(p)), 0o777)
			found[i] = err == nil && keys[p.Dir] != "" && b.Cache.Fetch(keys[p.Dir], b.binaryPath(p))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var missing []*Package
	for i, p := range pkgs {
		if !found[i] {
			missing = append(missing, p)
			continue
		}
		b.takeKept(p)
	}
	return missing, nil
}

func (b *Builder) takeKept(p *Package) {
	b.step()
	if len(p.TestFiles) > 0 {
		b.built.Binaries[p.Dir] = b.binaryPath(p)
		b.built.Kept++
		b.Ready(p, b.binaryPath(p))
	}
}

func (b *Builder) step() {
	b.done++
	b.Progress(b.done)
}

var majorVersion = regexp.MustCompile(`/v([2-9]|[1-9]\d+)$`)

// binaryPath is where a package's binary lies during the run, under go's own name for
// it. For a package without tests, an empty file there records that it passed vet.
func (b *Builder) binaryPath(p *Package) string {
	name := path.Base(majorVersion.ReplaceAllString(p.ImportPath, ""))
	// Windows asks for elevation to start a program with such a name.
	if runtime.GOOS == "windows" && slices.ContainsFunc([]string{"install", "patch", "setup", "update"},
		func(word string) bool { return strings.Contains(name, word) }) {
		name = "test"
	}
	return filepath.Join(slot(b.Cache.Work, p.Unit.abs(p.Dir)), name+".test"+p.Unit.Env["GOEXE"])
}

// goTest returns the command that links the packages and hands their binaries over.
func (b *Builder) goTest(ctx context.Context, u *Unit, pkgs []*Package) (proc.Command, error) {
	self, err := os.Executable()
	if err != nil {
		return proc.Command{}, err
	}
	files, err := u.addedFiles(pkgs)
	if err != nil {
		return proc.Command{}, err
	}
	goCommand := b.addWitness(ctx, u, pkgs, files)
	overlay, err := b.overlayFlags(u, files)
	if err != nil {
		return proc.Command{}, err
	}

	quote := `"` // go knows no escapes here.
	if strings.Contains(self, quote) {
		quote = "'"
	}
	args := slices.Concat([]string{"test", "-json", "-count=1", "-exec=" + quote + self + quote + " " + HandOverCommand},
		u.buildFlags(), overlay, u.Flags.For(flags.GoTest))
	if u.Flags.Fuzz != "" {
		args = append(args, "-fuzz="+u.Flags.Fuzz) // go instruments the binary for it.
	}
	if u.Flags.Cover {
		args = append(append(args, u.coverFlags()...), "-coverprofile="+b.profile(pkgs))
	}
	if u.Flags.WantsBinary() { // With -o, go keeps the symbols.
		args = append(args, "-o="+filepath.Join(b.Cache.Work, "with-symbols.test"))
	}

	command := goCommand(append(args, importPaths(pkgs)...)...)
	command.Env = append(command.Env, workVariable+"="+b.Cache.Work)
	if u.Flags.Get("work") == "" {
		command.Env = append(command.Env, "GOTMPDIR="+b.Cache.Work)
	}
	command.Deadline = buildDeadline
	command.Linger = 5 * time.Second
	return command, nil
}

// link returns the packages that built.
func (b *Builder) link(ctx context.Context, u *Unit, pkgs []*Package) ([]*Package, error) {
	command, err := b.goTest(ctx, u, pkgs)
	if err != nil {
		return nil, err
	}
	byPath := map[string]*Package{}
	for _, p := range pkgs {
		byPath[p.ImportPath] = p
	}
	received := map[*Package]error{}
	log := buildLog{builder: b, echo: u.Flags.Echoes(), reports: map[string]*buildReport{}}
	log.handedOver = func(importPath string) {
		if p := byPath[importPath]; p != nil {
			received[p] = b.receive(p)
		}
	}
	var stderr events.Excerpt
	command.Stdout = &events.Lines{Each: log.add}
	command.Stderr = &stderr
	exit, err := proc.Run(ctx, command)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}

	var linked []*Package
	stopped := map[string][]*Package{}
	for _, p := range pkgs {
		switch end := log.of(p.ImportPath).end; {
		case end.Action == events.Pass || end.Action == events.Skip:
			if err := received[p]; err != nil {
				return nil, err
			}
			linked = append(linked, p)
		case end.Action == events.Fail && end.FailedBuild == "":
			return nil, fmt.Errorf("go could not hand over the binary of %s: %s", p.ImportPath, log.of(p.ImportPath).output.String())
		default:
			stopped[end.FailedBuild] = append(stopped[end.FailedBuild], p)
		}
	}

	for _, culprit := range slices.Sorted(maps.Keys(stopped)) {
		output := cmp.Or(log.of(culprit).output.String(), stderr.String())
		if exit.Code < 0 {
			return nil, fmt.Errorf("go test %s: %s", exit, strings.TrimSpace(output))
		}
		b.built.Failures = append(b.built.Failures, BuildFailure{Culprit: culprit, Output: u.Relocate(output), Stopped: stopped[culprit]})
	}
	return linked, nil
}

func (b *Builder) receive(p *Package) error {
	binary := b.binaryPath(p)
	if len(p.TestFiles) == 0 {
		err := os.WriteFile(binary, nil, 0o777)
		b.staged[binary] = b.Cache.Stage(binary)
		return err
	}
	b.built.Binaries[p.Dir] = binary
	b.built.Linked++
	if err := robustio.Rename(filepath.Join(filepath.Dir(binary), handedOver), binary); err != nil {
		return fmt.Errorf("go linked no test binary for %s; did its test files change just now? %w", p.ImportPath, err)
	}
	b.staged[binary] = b.Cache.Stage(binary)
	b.Ready(p, binary)
	return nil
}
