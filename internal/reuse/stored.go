package reuse

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
)

// maxTries bounds the results of one binary that are tried. Each costs a run to be read, and an edited fixture fits none.
const maxTries = 8

// A history is the stored runs of a root, as their indexes tell them.
type history struct {
	// runs has the newest first.
	runs []*storedRun
	// failed gives, for the binaryOf a package, the end of the last run in which it failed.
	failed map[string]time.Time
}

// A storedRun is opened when a package first needs it.
type storedRun struct {
	index
	folder string
	// run is nil until then.
	run *run
}

// readHistory reads every index, since a failure counts against a pass that a later run has only carried.
func readHistory(store evidence.Store) *history {
	h := &history{failed: map[string]time.Time{}}
	for _, folder := range store.Runs() {
		x, ok := parseIndex(store.ReadIndex(folder))
		if !ok {
			observed, err := readObservations(folder)
			if err != nil {
				continue
			}
			x = indexOf(observed)
			store.WriteIndex(folder, x.text())
		}
		h.add(&storedRun{index: x, folder: folder})
	}
	return h
}

func (h *history) add(s *storedRun) {
	h.runs = append(h.runs, s)
	for _, binary := range s.Failed {
		if s.Finished.After(h.failed[binary]) {
			h.failed[binary] = s.Finished
		}
	}
}

func (s *storedRun) open(cover bool) *run {
	if s.run == nil {
		s.run = openRun(s.folder, cover, isUsed)
	}
	return s.run
}

// narrow leaves the runs that have these settings. If there is none, it says what is wrong with the newest that ran tests.
func (h *history) narrow(now settings, cover bool) error {
	all := h.runs
	h.runs = slices.DeleteFunc(slices.Clone(all), func(s *storedRun) bool { return !s.fits(now) })
	if len(h.runs) > 0 {
		return nil
	}
	if i := slices.IndexFunc(all, func(s *storedRun) bool { return len(s.Setups) > 0 }); i >= 0 {
		r := openRun(all[i].folder, cover, isUsed)
		defer r.close()
		if _, err := r.results(now); err != nil {
			return errors.New("the last run cannot serve: " + err.Error())
		}
	}
	return errors.New("no stored run holds a result")
}

// search yields the results of the package's binary and selection, newest first, until one shows that older ones do not count.
// If there is none, it yields the package's newest result, from which the caller can tell what has changed.
func (h *history) search(want observation.Ground, read func(*storedRun) []*result, yield func(*result) bool) {
	prefix := linePrefix(want.Dir)
	variant := variantOf(want)
	failedAt, hasFailed := h.failed[binaryOf(want)]

	tried := map[string]bool{}
	for _, s := range h.runs {
		origin := s.origin(prefix, variant)
		if origin == "" || tried[origin] {
			continue
		}
		for _, r := range read(s) {
			tried[origin] = true
			if hasFailed && r.predates(failedAt) {
				r.barred = "it had a failure"
			}
			if !yield(r) || r.endsSearch() {
				return
			}
		}
		if len(tried) == maxTries {
			break
		}
	}
	if len(tried) > 0 {
		return
	}

	for _, s := range h.runs {
		if !strings.Contains(s.packages, prefix) {
			continue
		}
		if results := read(s); len(results) > 0 {
			if hasFailed {
				results[0].barred = "it had a failure"
			}
			yield(results[0])
			return
		}
	}
}

func (h *history) close() {
	for _, s := range h.runs {
		s.run.close()
	}
}
