package merge

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/fault"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/traceability/scenario"
)

// An input is a sealed folder: a scenario, or else a run.
type input struct {
	*evidence.Sealed
	scenario *scenario.Scenario
	observed *observation.Observations
	manifest *manifest.Manifest
	verdict  traceability.Verdict
}

// readers bounds how many runs are replayed, and so held in memory, at once.
const readers = 4

func (m *merger) open(dirs []string) error {
	if len(dirs) == 0 {
		return verify.Unsoundf("there is no run to merge")
	}
	for _, dir := range dirs {
		sealed, err := verify.Open(dir)
		if err != nil {
			return err
		}
		m.inputs = append(m.inputs, &input{Sealed: sealed})
	}
	return nil
}

// addAll reads several inputs at once, and takes them in the order given.
func (m *merger) addAll(ctx context.Context) error {
	var shared inventories
	for batch := range slices.Chunk(m.inputs, min(readers, runtime.GOMAXPROCS(0))) {
		invs := make([]*inventory.Inventory, len(batch))
		errs := make([]error, len(batch))
		group := fault.NewGroup()
		for i, in := range batch {
			group.Go(func() error {
				invs[i], errs[i] = in.read(&shared)
				return nil
			})
		}
		_ = group.Wait() // The errors are reported below, in order.
		for i, in := range batch {
			if err := ctx.Err(); err != nil {
				return err
			}
			if errs[i] != nil {
				return errs[i]
			}
			if err := m.add(in, invs[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// read checks that the input's conclusions follow from its observations, and returns its inventory, or nil for a scenario.
// Other inputs may share that inventory, so the caller must not change it.
func (in *input) read(shared *inventories) (*inventory.Inventory, error) {
	if verify.IsScenario(in.Sealed) {
		s, check := verify.ReproduceScenario(in.Sealed)
		if len(check.Problems) > 0 {
			return nil, verify.Unsoundf("%s is not sound: %s", in.Dir, finding.Some(check.Problems))
		}
		in.scenario = s
		return nil, nil
	}

	inv, record, err := in.replay(shared)
	if err != nil {
		return nil, verify.Unsoundf("%s is not sound: %w", in.Dir, err)
	}
	if len(inv.Tests) == 0 {
		return nil, verify.Unsoundf("%s is %s, and came to its end before any test was read: mend that run first",
			in.Dir, record.Run.Verdict)
	}
	in.manifest = record.Tree.Manifest
	in.verdict = record.Run.Verdict
	return inv, nil
}

// replay requires the run's verdict to be the one that its observations give.
func (in *input) replay(shared *inventories) (*inventory.Inventory, *traceability.Record, error) {
	inv, err := shared.of(in.Sealed)
	if err != nil {
		return nil, nil, err
	}
	observed, err := traceability.ReadObservations(in)
	if err != nil {
		return nil, nil, err
	}
	in.observed = observed

	record, own, err := traceability.ReplayOwn(in, inv, new(*observed))
	if err != nil {
		return nil, nil, err
	}
	if err := verify.CheckConclusion(in.Sealed, record); err != nil {
		return nil, nil, err
	}
	return inv, record, verify.CheckListings(in.Sealed, own, observed, record.Tree.Manifest)
}

// inventories decodes the inventory that the shards of a run share only once. It keeps only the latest, to bound memory.
type inventories struct {
	mu     sync.Mutex
	sum    string
	decode func() (*inventory.Inventory, error)
}

// of returns the run's inventory. It takes the checksum in the run's own list on trust, since checkIntact verifies that.
func (c *inventories) of(run *evidence.Sealed) (*inventory.Inventory, error) {
	c.mu.Lock()
	if sum := run.Sum(observation.InventoryFile); c.decode == nil || sum != c.sum {
		c.sum = sum
		c.decode = sync.OnceValues(func() (*inventory.Inventory, error) {
			return traceability.ReadInventory(run, observation.InventoryFile)
		})
	}
	decode := c.decode
	c.mu.Unlock()
	return decode()
}
