package gate

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/canonrun/canonrun/internal/service"
)

// preflight comes before anything is built or started.
func (g *gate) preflight(context.Context) error {
	g.report(service.Preflight(g.profile, g.root, g.environ())...)
	return nil
}

// boot starts the profile's services in order, before the listing, which a TestMain may need them for.
func (g *gate) boot(ctx context.Context) error {
	g.services = &service.Group{
		Root: g.root, Environ: slices.Concat(g.testEnviron(), g.scratchEnviron()), Logs: filepath.Join(g.cache.Work, "services"), Mark: g.mark(),
	}
	if err := os.Mkdir(g.services.Logs, 0o700); err != nil {
		return err
	}
	for _, name := range g.profile.Services {
		g.Observer.Stage("starting service "+name, 0)
		declared := g.manifest.Service(name)
		seen, problems, err := g.services.Boot(ctx, declared)
		if g.report(problems...); err != nil || len(problems) > 0 {
			return err
		}
		if declared.Port != 0 && seen.Port != declared.Port {
			g.notef("port %d is taken, so service %s has port %d", declared.Port, name, seen.Port)
		}
		if seen.Attested != "" {
			g.notef("service %s is healthy and attests commit %s", name, seen.Attested)
		} else {
			g.notef("service %s is healthy", name)
		}
	}
	for i := range g.targets {
		g.targets[i].Env = slices.Concat(g.targets[i].Env, g.services.Exports())
	}
	return nil
}

// teardown is safe to call again, and when nothing was booted.
func (g *gate) teardown(ctx context.Context) {
	if g.services != nil && g.seen.Services == nil {
		g.Observer.Stage("stopping the services", 0)
		g.seen.Services = g.services.Teardown(ctx)
	}
}
