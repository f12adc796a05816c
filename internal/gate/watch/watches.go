package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// pollEvery is the time between two walks once no event comes.
const pollEvery = time.Second

// watchFolder is called before the folder is read, so that no file arrives unseen between the two.
// It returns fs.SkipDir for a folder that is gone or unreadable.
func (w *Watcher) watchFolder(dir string) error {
	var refusal error
	if !w.polls {
		if refusal = w.addWatch(dir); refusal == nil {
			return nil
		}
	}

	// kqueue reports the errors of a folder's files as the folder's, so they do not tell whether that can be read.
	folder, err := os.Open(dir)
	unreadable := errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
	if unreadable && dir != w.abs(".") {
		return fs.SkipDir
	}
	if err == nil {
		_ = folder.Close() // Nothing was written.
	}
	if refusal != nil {
		w.startPolling(refusal)
	}
	return nil
}

// addWatch keeps within the descriptors that the watches may take.
func (w *Watcher) addWatch(dir string) error {
	if w.spare > 0 {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		w.descriptors += 1 + len(entries) - w.descriptorsOf[dir]
		w.descriptorsOf[dir] = 1 + len(entries)
		if w.descriptors > w.spare {
			return fmt.Errorf("it would hold more than %d files open", w.spare)
		}
	}
	return w.events.Add(dir)
}

// startPolling gives up all watches, which leaves their descriptors to the runs.
func (w *Watcher) startPolling(cause error) {
	w.polls = true
	_ = w.Close() // The walks need nothing of it.
	w.Notef("the system cannot watch every folder (%v), so canonrun looks for saves every second; "+
		"to avoid that, have git ignore large folders, or raise the limit on open files or watches", cause)
}
