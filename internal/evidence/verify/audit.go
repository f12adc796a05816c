// Package verify opens sealed runs and checks them, with no Go, checkout or network.
package verify

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/gotool/bincache"
	"github.com/canonrun/canonrun/internal/gotool/flags"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/runner/proc"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/tree"
)

// An Unsound says that a folder cannot be taken as evidence.
type Unsound struct{ error }

func (e Unsound) Unwrap() error { return e.error }

// Unsoundf formats an Unsound.
func Unsoundf(format string, args ...any) error { return Unsound{fmt.Errorf(format, args...)} }

// Last is the RUN that stands for the newest in the root's store.
const Last = flags.LastRun

// StoreAbove returns the store of the root above dir.
func StoreAbove(dir string, environ []string) (evidence.Store, error) {
	dir, err := tree.Resolve(cmp.Or(dir, "."))
	if err != nil {
		return evidence.Store{}, Unsound{err}
	}
	root := tree.FindRoot(dir, proc.Getenv(environ, "GOWORK") != "off")
	return evidence.NewStore(bincache.Dir(environ), root), nil
}

// Locate returns the folder of a RUN, for every command and flag that takes one. dir is where the command works.
func Locate(run, dir string, environ []string) (string, error) {
	if filepath.IsAbs(run) || run == "" {
		return run, nil
	} else if run != Last {
		return filepath.Join(dir, run), nil
	}
	store, err := StoreAbove(dir, environ)
	if err != nil {
		return "", err
	}
	if runs := store.Runs(); len(runs) > 0 {
		return runs[0], nil
	}
	missing := fmt.Sprintf("there is no run of %s in %s", store.Root, store.Folders()[0])
	if old := store.OldFolder(); old != "" {
		return "", Unsoundf("%s; an earlier release left runs in %s: name the folder of one", missing, old)
	}
	return "", Unsoundf("%s: name the folder of one", missing)
}

// Open opens a sealed folder or archive. For any other path, its error says what the path is instead.
func Open(dir string) (*evidence.Sealed, error) {
	sealed, err := evidence.Open(dir)
	if err == nil {
		return sealed, nil
	}
	info, statErr := os.Stat(dir)
	if statErr != nil {
		return nil, Unsoundf("there is no run at %s: %w", dir, errors.Unwrap(statErr))
	}
	if evidence.IsArchive(dir) || info.IsDir() && !errors.Is(err, fs.ErrNotExist) {
		return nil, Unsoundf("%s is not sound: %w", dir, err)
	}
	document := dir
	if info.IsDir() {
		document = filepath.Join(dir, observation.InventoryFile)
	}
	data, _ := tree.ReadRegular(document, evidence.MaxDocument)
	isInventory := strings.Contains(string(data[:min(len(data), 200)]), inventory.Schema)
	if _, err := os.Stat(filepath.Join(dir, traceability.RunFile)); err != nil && isInventory {
		return nil, Unsoundf("%s is only an inventory, as --collect-only prints it: that is never evidence of a run", dir)
	}
	return nil, Unsoundf("%s is not a sealed run: that is a folder with a file %s", dir, evidence.SumsFile)
}

// A Trace is a record that was rebuilt from a run's observations.
type Trace struct {
	*traceability.Record
	// SumsText is the run's checksum file.
	SumsText []byte
}

// openObserved opens a run whose observations are intact. What was derived from them is not read.
func openObserved(dir string) (*evidence.Sealed, error) {
	sealed, err := Open(dir)
	if err != nil {
		return nil, err
	}
	if IsScenario(sealed) {
		err = Unsoundf("%s is a scenario, which has no tests: merge it with a run first", dir)
	} else if problems := sealed.Damaged(observation.IsFile); len(problems) > 0 {
		err = Unsoundf("the observations in %s are not as they were sealed: %s", dir, strings.Join(problems, "; "))
	}
	if err != nil {
		sealed.Close()
		return nil, err
	}
	return sealed, nil
}

// Rebuild derives a run's record anew.
func Rebuild(dir string) (Trace, error) {
	sealed, err := openObserved(dir)
	if err != nil {
		return Trace{}, err
	}
	defer sealed.Close()
	record, err := traceability.Replay(sealed)
	if err != nil {
		return Trace{}, Unsoundf("%s is not sound: %w", dir, err)
	}
	return Trace{Record: record, SumsText: sealed.SumsText}, nil
}

// Base returns the suite that a run saw, for a comparison.
func Base(dir string) (drift.Base, error) {
	sealed, err := openObserved(dir)
	if err != nil {
		return drift.Base{}, err
	}
	defer sealed.Close()
	base, err := traceability.ReadBase(sealed)
	if err != nil {
		return base, Unsoundf("cannot compare with the run in %s: %w", dir, err)
	}
	return base, nil
}
