package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/build"
	"github.com/canonrun/canonrun/internal/gate/load"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/runner/secrets"
	"github.com/canonrun/canonrun/internal/runner/service"
)

func newServices(p *load.Project, commit string, scratch build.Scratch) *service.Group {
	return &service.Group{
		Root: p.Root, Environ: slices.Concat(p.TestEnviron(commit), scratch.Environ()), Logs: scratch.ServiceLogs, Mark: p.Mark(),
		Timeout: p.Flags.BootTimeout,
	}
}

// boot starts the profile's services in order. It comes before the listing, which a TestMain may need them for.
func boot(ctx context.Context, p *load.Project, services *service.Group) ([]finding.Finding, error) {
	for _, name := range p.Profile.Services {
		p.Observer.Stage("starting service "+name, 0)
		declared := p.Manifest.Service(name)
		started, problems, err := services.Boot(ctx, declared)
		if err != nil || len(problems) > 0 {
			return problems, err
		}
		if started.External {
			p.Observer.Notef("service %s is the one that %s names, so its log is neither sealed nor searched", name, declared.External)
		} else if declared.Port != 0 && started.Port != declared.Port {
			p.Observer.Notef("port %d is taken, so service %s has port %d", declared.Port, name, started.Port)
		}
		if started.Attested != "" {
			p.Observer.Notef("service %s is healthy and attests commit %s", name, started.Attested)
		} else {
			p.Observer.Notef("service %s is healthy", name)
		}
	}
	return nil, nil
}

// teardown stops the services, if any were started. It searches the profile's paths both before and
// after: a service can take its files with it as it stops, or write the last of them.
func teardown(ctx context.Context, p *load.Project, services *service.Group, search *secrets.Search) []observation.Service {
	if services == nil {
		return nil
	}
	paths := cmp.Or(p.Profile.Canary, new(manifest.Canary)).Scan
	if len(p.Profile.Services) > 0 {
		search.ScanPaths(p.Root, paths)
		p.Observer.Stage("stopping the services", 0)
	}
	stopped := services.Teardown(ctx)
	search.ScanPaths(p.Root, paths)
	for _, name := range search.Unmatched() {
		p.Observer.Notef("the %s matches no file", name)
	}
	return stopped
}
