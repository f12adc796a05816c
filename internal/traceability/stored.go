package traceability

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gotool/coverage"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/traceability/scenario"
)

// Observed reads a run's two documents of observations.
func Observed(run fs.FS) (*inventory.Inventory, *observation.Observations, error) {
	inv, err := ReadInventory(run, observation.InventoryFile)
	if err != nil {
		return nil, nil, err
	}
	observed, err := ReadObservations(run)
	return inv, observed, err
}

// ReadObservations reads what a run saw besides its inventory and events.
func ReadObservations(run fs.FS) (*observation.Observations, error) {
	empty := func([]byte) observation.Observations { return observation.Observations{} }
	observed, err := readDocument(run, observation.ObservationsFile, observation.Schema, empty)
	if err != nil {
		return nil, err
	}
	if err := convertOldRun(observed); err != nil {
		return nil, err
	}
	return observed, nil
}

// ReadInventory reads one of a run's inventories, of which a merge can have several.
func ReadInventory(run fs.FS, name string) (*inventory.Inventory, error) {
	return readDocument(run, name, inventory.Schema, func(data []byte) inventory.Inventory {
		// Growing so large a list step by step would need twice its memory.
		return inventory.Inventory{Tests: make([]inventory.Test, 0, bytes.Count(data, []byte(`"fingerprint":`)))}
	})
}

// GroupInventory returns the inventory of a merged run's group. That of the first is the run's own, which the caller has read.
func GroupInventory(run fs.FS, g observation.Group, own *inventory.Inventory) (*inventory.Inventory, error) {
	if g.Inventory == observation.InventoryFile {
		return own, nil
	}
	return ReadInventory(run, g.Inventory)
}

func readDocument[T any](run fs.FS, name, schema string, empty func(data []byte) T) (*T, error) {
	data, err := fs.ReadFile(run, name)
	if err != nil {
		return nil, err
	}
	document, err := evidence.DecodeInto(new(empty(data)), data, schema)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return document, nil
}

// readOptional parses a file that a run need not have. Without it, it returns nil.
func readOptional[T any](run fs.FS, name string, parse func(data []byte) (*T, error)) (*T, error) {
	data, err := fs.ReadFile(run, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return parse(data)
}

// readManifest returns nil if the run had no manifest, and an empty one if the run was refused because its manifest was invalid.
func readManifest(run fs.FS, inv *inventory.Inventory) (*manifest.Manifest, error) {
	return readOptional(run, observation.ManifestFile, func(data []byte) (*manifest.Manifest, error) {
		m, problems := manifest.Parse(data, nil)
		if m == nil && inv.Admitted {
			return nil, fmt.Errorf("%s:%d: %s", observation.ManifestFile, problems[0].Line, problems[0].Message)
		}
		return cmp.Or(m, new(manifest.Manifest)), nil
	})
}

func readCoverage(run fs.FS) (*coverage.Profile, error) {
	return readOptional(run, observation.CoverageFile, func(data []byte) (*coverage.Profile, error) {
		var profile coverage.Profile
		if err := profile.Add(bytes.NewReader(data)); err != nil {
			return nil, fmt.Errorf("%s: %w", observation.CoverageFile, err)
		}
		return &profile, nil
	})
}

func readScenarios(run fs.FS, files []string) (all []Scenario, err error) {
	for _, file := range files {
		data, err := fs.ReadFile(run, file)
		if err != nil {
			return nil, err
		}
		s, problems := scenario.Parse(data)
		if s == nil {
			return nil, fmt.Errorf("%s: %s", file, problems[0])
		}
		all = append(all, Scenario{Name: s.Name, Result: s.Result, Covers: s.Covers, File: file})
	}
	return all, nil
}

// ReadBase returns the suite that a sealed run saw.
func ReadBase(run fs.FS) (drift.Base, error) {
	inv, err := ReadInventory(run, observation.InventoryFile)
	if err != nil {
		return drift.Base{}, err
	}
	if len(inv.Tests) == 0 && !inv.Admitted {
		return drift.Base{}, errors.New("it was refused before its tests were read")
	}
	data, err := fs.ReadFile(run, observation.LockFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return drift.Base{}, err
	}
	lock, _ := manifest.ParseLock(data)
	m, err := readManifest(run, inv)
	return drift.Base{Tests: inv.Tests, Manifest: m, Lock: lock}, err
}
