package verify

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/evidence"
	"github.com/canonrun/canonrun/internal/evidence/observation"
)

func put(t *testing.T, name string, data []byte) {
	t.Helper()
	if err := os.WriteFile(name, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestAnEditedListingIsNotSound(t *testing.T) {
	for _, run := range []string{"passed", "shard-1", "merged"} {
		for _, change := range [][2]string{
			{`"names": [`, `"names": ["TestHidden",`}, {`"names": [`, `"gone": [`}, {`"listings": [`, `"gone": [`},
		} {
			dir := copyOfReleased(t, "v1/"+run)
			text := string(must(os.ReadFile(filepath.Join(dir, observation.ObservationsFile))))
			rewrite(t, dir, observation.ObservationsFile, []byte(strings.ReplaceAll(text, change[0], change[1])))
			if v := must(Verify(t.Context(), dir, Request{})); len(v.Derivation.Problems) != 1 || len(v.Files.Problems) > 0 {
				t.Errorf("%s with %s:\n%s", run, change[1], v.Text())
			}
		}
	}
}

func TestOnlyAFileBrowserMayAddFiles(t *testing.T) {
	for name, sound := range map[string]bool{
		".DS_Store": true, "raw/Thumbs.db": true, "Desktop.ini": true, "._run.json": true, ".directory": true,
		".summary.md": false, "DS_Store": false, "raw/thumbs.db.html": false,
	} {
		dir := copyOfReleased(t, "v1/passed")
		put(t, filepath.Join(dir, name), nil)
		if v := must(Verify(t.Context(), dir, Request{})); v.Sound() != sound || !strings.Contains(v.Text(), name) {
			t.Errorf("%s: want it named, and sound to be %t:\n%s", name, sound, v.Text())
		}
	}
}

func TestConvertedLineEndsAreNamed(t *testing.T) {
	for _, name := range []string{evidence.SumsFile, observation.EventsFile} {
		dir := copyOfReleased(t, "v1/passed")
		file := filepath.Join(dir, name)
		put(t, file, bytes.ReplaceAll(must(os.ReadFile(file)), []byte("\n"), []byte("\r\n")))
		if _, err := Rebuild(dir); err == nil || !strings.Contains(err.Error(), "CRLF") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAKeyCountsIfItWasValidAtTheRun(t *testing.T) {
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("needs ssh-keygen")
	}
	dir := copyOfReleased(t, "v1/passed")
	key := filepath.Join(t.TempDir(), "key")
	must(exec.CommandContext(t.Context(), "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Output())
	sums := filepath.Join(dir, evidence.SumsFile)
	finished := time.Date(2020, 6, 1, 0, 0, 0, 0, time.UTC)
	must(exec.CommandContext(t.Context(), "ssh-keygen", "-Y", "sign", "-f", key, "-n", namespace, sums).Output())
	sealed := must(Open(dir))
	defer sealed.Close()
	for options, good := range map[string]bool{
		`valid-before="20200701"`: true, `valid-after="20200701"`: true, `valid-before="20200501"`: false,
		`valid-after="20200701",valid-before="20200801"`: false,
	} {
		put(t, key+".allowed", append([]byte("ci@example.com "+options+" "), must(os.ReadFile(key+".pub"))...))
		request := Request{AllowedSigners: key + ".allowed", Environ: os.Environ()}
		if check := must(checkSigner(t.Context(), sealed, request, finished)); (len(check.Problems) == 0) != good {
			t.Errorf("%s: %+v", options, check)
		}
	}
}
