package evidence_test

import (
	"os"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/evidence"
)

func TestClearSparesARunUnderWay(t *testing.T) {
	store := evidence.Store{Root: t.TempDir()}
	sealed, err := store.Begin(time.Unix(1, 0), "a")
	if err != nil {
		t.Fatal(err)
	}
	if err := sealed.SealWith([]evidence.Document{evidence.NewDocument("f", []byte("12345"))}); err != nil {
		t.Fatal(err)
	}
	sealed.Discard()
	underWay, err := store.Begin(time.Unix(2, 0), "b")
	if err != nil {
		t.Fatal(err)
	}
	defer underWay.Discard()
	const size = 5 + 64 + len("  f\n")
	if count, freed, err := store.Clear(); count != 1 || freed != int64(size) || err != nil || store.Runs() != nil {
		t.Errorf("removed %d runs of %d bytes (%v), and left %v", count, freed, err, store.Runs())
	}
	if _, err := os.Stat(underWay.Dir); err != nil {
		t.Error(err)
	}
}
