package bincache

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const entrySize = 8 << 10

func openCache(t *testing.T, dir string) *Cache {
	t.Helper()
	c, err := Open(dir, "")
	if err != nil || c.Problem != nil {
		t.Fatal(err, c.Problem)
	}
	t.Cleanup(c.Close)
	return c
}

// agedCache returns a folder with an entry for each key, the first used longest ago.
func agedCache(t *testing.T, keys ...string) string {
	t.Helper()
	dir := t.TempDir()
	c := openCache(t, dir)
	for _, key := range keys {
		path := filepath.Join(c.Work, key)
		if err := os.WriteFile(path, make([]byte, entrySize), 0o777); err != nil {
			t.Fatal(err)
		}
		c.Store(key, c.Stage(path))
	}
	files, _ := filesIn(filepath.Join(dir, binariesDir))
	for _, file := range files {
		key, _, _ := strings.Cut(file.Name(), ".")
		used := time.Now().Add(time.Duration(slices.Index(keys, key)-len(keys)) * time.Hour)
		if err := os.Chtimes(filepath.Join(dir, binariesDir, file.Name()), used, used); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestWhatIsKeptIsWhatWasStaged(t *testing.T) {
	dir := t.TempDir()
	c := openCache(t, dir)
	path := filepath.Join(c.Work, "program")
	if err := os.WriteFile(path, []byte("linked"), 0o777); err != nil {
		t.Fatal(err)
	}
	staged := c.Stage(path)
	if err := errors.Join(os.Remove(path), os.WriteFile(path, []byte("replaced"), 0o777)); err != nil {
		t.Fatal(err)
	}
	c.Store("key", staged)

	later := openCache(t, dir)
	path = filepath.Join(later.Work, "program")
	found := later.Fetch("key", path)
	if data, _ := os.ReadFile(path); !found || string(data) != "linked" {
		t.Errorf("found: %t, with the content %q", found, data)
	}
}

func TestTrim(t *testing.T) {
	for _, c := range []struct {
		name, used string
		limit      int64
		want       string
	}{
		{"within the bound", "", 3 * entrySize, "a b c"},
		{"the oldest goes first", "", 3*entrySize - 1, "a b"},
		{"use makes an entry new", "c", 2 * entrySize, "b c"},
		{"what this run used is spared", "a", 0, "a"},
	} {
		dir := agedCache(t, "c", "a", "b")
		cache := openCache(t, dir)
		if c.used != "" && !cache.Fetch(c.used, filepath.Join(cache.Work, "binary")) {
			t.Fatalf("%s: no entry %s", c.name, c.used)
		}
		cache.Trim(c.limit)
		if got := strings.Join(slices.Sorted(maps.Keys(openCache(t, dir).entries)), " "); got != c.want {
			t.Errorf("%s: left %q, want %q", c.name, got, c.want)
		}
	}
}

func TestCleanSparesARunUnderWay(t *testing.T) {
	dir := agedCache(t, "a")
	cache := openCache(t, dir)
	binary := filepath.Join(cache.Work, "binary")
	if !cache.Fetch("a", binary) {
		t.Fatal("no entry")
	}
	// A run is known by its lock, however old its folder.
	killed := filepath.Join(dir, workDir, "killed")
	longAgo := time.Now().Add(-time.Hour)
	if err := errors.Join(os.Mkdir(killed, 0o777), os.Chtimes(killed, longAgo, longAgo),
		os.Chtimes(cache.Work, longAgo, longAgo)); err != nil {
		t.Fatal(err)
	}
	if freed, err := Clean(dir); err != nil || freed != entrySize {
		t.Errorf("freed %d bytes, %v; want %d", freed, err, entrySize)
	}
	if _, err := os.Stat(binary); err != nil {
		t.Errorf("the live run lost its binary: %v", err)
	}
	if _, err := os.Stat(killed); err == nil {
		t.Error("the killed run's folder is still there")
	}
}

func TestADamagedEntryIsRemoved(t *testing.T) {
	dir := agedCache(t, "a")
	cache := openCache(t, dir)
	if err := os.WriteFile(cache.entry("a", cache.entries["a"]), []byte("damaged"), 0o777); err != nil {
		t.Fatal(err)
	}
	if cache.Fetch("a", filepath.Join(cache.Work, "binary")) {
		t.Error("it was fetched")
	}
	if left := openCache(t, dir).entries; len(left) > 0 {
		t.Errorf("left: %v", left)
	}
}
