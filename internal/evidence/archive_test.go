package evidence

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestArchiveEntries(t *testing.T) {
	for names, want := range map[string]string{
		"SHA256SUMS raw/ raw/a":                 ".",
		"./ ./SHA256SUMS":                       ".",
		"run/ run/SHA256SUMS __MACOSX/run/._a":  "run",
		`run\SHA256SUMS run\raw\SHA256SUMS`:     "run",
		"SHA256SUMS ../a":                       "may lead outside",
		"SHA256SUMS /a":                         "may lead outside",
		`SHA256SUMS C:\a`:                       "may lead outside",
		"SHA256SUMS a ./a":                      "is repeated",
		"SHA256SUMS a a/b":                      "as a file and as a folder",
		"SHA256SUMS link":                       "is a link",
		"SHA256SUMS huge":                       "limit of 8 GiB",
		"one/SHA256SUMS another-one/SHA256SUMS": "lies outside the run",
		"a":                                     "no sealed run",
	} {
		var entries []*zip.File
		for name := range strings.FieldsSeq(names) {
			e := &zip.File{FileHeader: zip.FileHeader{Name: name}}
			switch name {
			case "link":
				e.SetMode(fs.ModeSymlink)
			case "huge":
				e.UncompressedSize64 = maxUnpacked + 1
			}
			entries = append(entries, e)
		}
		if top, err := checkEntries(entries); top != want && (err == nil || len(want) < 4 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q, %v; want %s", names, top, err, want)
		}
	}
}

func TestArchiveIsSealedAndOpened(t *testing.T) {
	sealed, err := Open(sealedArchive(t))
	must(t, err)
	defer sealed.Close()
	added, _ := sealed.Added()
	if data, err := sealed.ReadFile("raw/a"); string(data) != "text" || err != nil || len(added) > 0 {
		t.Errorf("read %q, %v; added %q", data, err, added)
	}
}

func sealedArchive(tb testing.TB) string {
	tb.Helper()
	draft, err := Begin(filepath.Join(tb.TempDir(), "run.zip"))
	must(tb, err)
	defer draft.Discard()
	must(tb, draft.SealWith([]Document{NewDocument("raw/a", []byte("text"))}))
	return draft.Target
}

// readArchive requires that, if an archive opens as undamaged, each of its files reads as its checksum says.
func readArchive(t *testing.T, name string, data []byte) {
	must(t, os.WriteFile(name, data, 0o666))
	sealed, err := Open(name)
	if err != nil {
		return
	}
	defer sealed.Close()
	sealed.Added()
	if len(sealed.Damaged(func(string) bool { return true })) > 0 {
		return
	}
	for _, file := range sealed.Names() {
		if data, err := sealed.ReadFile(file); err != nil || fmt.Sprintf("%x", sha256.Sum256(data)) != sealed.Sum(file) {
			t.Errorf("%q is said to be whole, and reads as %q, %v", file, data, err)
		}
	}
}

func FuzzArchiveBytes(f *testing.F) {
	name := sealedArchive(f)
	seed, err := os.ReadFile(name)
	must(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) { readArchive(t, name, data) })
}

// FuzzArchiveNames gets past the zip's own checksums: it packs an empty entry for each word, beside a list that seals one file.
func FuzzArchiveNames(f *testing.F) {
	name := filepath.Join(f.TempDir(), "run.zip")
	f.Add("SHA256SUMS", "raw/ raw/a")
	f.Add(`./r\SHA256SUMS`, `./ r\raw\a __MACOSX/._r`)
	f.Fuzz(func(t *testing.T, sums, others string) {
		var data bytes.Buffer
		w := zip.NewWriter(&data)
		for i, entry := range append([]string{sums}, strings.Fields(others)...) {
			if file, err := w.CreateHeader(&zip.FileHeader{Name: entry}); err == nil && i == 0 {
				fmt.Fprintf(file, "%s  raw/a\n", someSum)
			}
		}
		must(t, w.Close())
		readArchive(t, name, data.Bytes())
	})
}
