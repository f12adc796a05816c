package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/history"
	"github.com/canonrun/canonrun/internal/evidence/verify"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/gate/lock"
	"github.com/canonrun/canonrun/internal/manifest"
	"github.com/canonrun/canonrun/internal/report"
)

func historyCommand(cmd *cobra.Command) action {
	dir := dirFlag(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print every test's counts as JSON")
	return func(ctx context.Context, args []string, p process) (status, error) {
		folders, err := historyRuns(p, *dir, args)
		if err != nil {
			return 0, err
		}

		reader := history.NewReader()
		read := 0
		for _, folder := range folders {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			if err := reader.Read(folder); err != nil {
				fmt.Fprintln(p.stderr, report.SafeLine(fmt.Sprintf("canonrun: leaving out %s: %v", folder, err)))
			} else {
				read++
			}
		}
		if read == 0 {
			return 0, verify.Unsoundf("no run could be read")
		}

		if *asJSON {
			return statusPassed, evidence.EncodeTo(p.stdout, reader.History())
		}
		_, err = io.WriteString(p.stdout, p.disarmed(historyText(reader.History(), time.Now())))
		return statusPassed, err
	}
}

// historyRuns returns the store's runs if none is named. A named folder that is no run stands for the runs in it.
func historyRuns(p process, dir string, args []string) (folders []string, err error) {
	if len(args) == 0 {
		if _, err := p.runFolder(dir, nil); err != nil {
			return nil, err
		}
		store, err := verify.StoreAbove(dir, p.environ)
		return store.Runs(), err
	}

	for _, arg := range args {
		folder, err := verify.Locate(arg, dir, p.environ)
		if err != nil {
			return nil, err
		}
		entries, _ := os.ReadDir(folder) // Reading it as a run says what it is instead.
		isRun := len(entries) == 0 || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == evidence.SumsFile })
		if isRun {
			folders = append(folders, folder)
			continue
		}
		for _, entry := range entries {
			if entry.IsDir() || evidence.IsArchive(entry.Name()) {
				folders = append(folders, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return folders, nil
}

// quarantineDays is how long a proposed quarantine lasts.
const quarantineDays = 30

func historyText(h *history.History, now time.Time) string {
	var failed, slower, waivers strings.Builder
	for _, t := range h.Tests {
		id := report.SafeLine(t.ID)
		if t.Flaky {
			fmt.Fprintf(&failed, "  %4d of %-4d flaky  %s\n", t.Failed, t.Runs, id)
			fmt.Fprintf(&waivers, "\n[[waiver]]\nrule = \"test-failed\"\ntests = [%s]\nreason = \"flaky: failed %d of %d times\"\nexpires = %s\n",
				lock.Quote(t.ID), t.Failed, t.Runs, now.UTC().AddDate(0, 0, quarantineDays).Format(time.DateOnly))
		} else if t.Failed > 0 {
			fmt.Fprintf(&failed, "  %4d of %-4d        %s\n", t.Failed, t.Runs, id)
		}
		if t.Slower != nil {
			fmt.Fprintf(&slower, "  %.2fs, from %.2fs  %s\n", t.Slower.Now, t.Slower.Before, id)
		}
	}

	text := fmt.Sprintf("%s executed %s.\n", finding.Count(h.Runs, "run"), finding.Count(len(h.Tests), "test"))
	section := func(title string, body *strings.Builder) {
		if body.Len() > 0 {
			text += "\n" + title + "\n" + body.String()
		}
	}
	section("Failed:", &failed)
	section("Slower:", &slower)
	section("To quarantine a flaky test while you mend it, add this to "+manifest.FileName+" and run `canonrun lock`:", &waivers)
	if failed.Len()+slower.Len() == 0 {
		text += "None failed or has become slower.\n"
	}
	return text
}

// recentOutcomes returns a note on the newest stored runs of each test, by its id.
func recentOutcomes(p process, dir string) map[string]string {
	const mostRuns = 20
	folders, _ := historyRuns(p, dir, nil) // With no run there is nothing to say.
	reader := history.NewReader()
	for _, folder := range folders[:min(len(folders), mostRuns)] {
		_ = reader.Read(folder) // `canonrun history` names a damaged run.
	}

	notes := map[string]string{}
	for _, t := range reader.History().Tests {
		notes[t.ID] = "its recent outcomes, the newest last: " + strings.Trim(fmt.Sprint(t.Recent), "[]")
	}
	return notes
}
