package main

import "testing"

func TestOnlyLargeHeapsAreCollectedSooner(t *testing.T) {
	for live, want := range map[int64]int64{0: 325, 245: 325, 300: 435, 8000: 15835} {
		if got := memoryLimit(live<<20) >> 20; got != want {
			t.Errorf("with %d MiB live: a limit of %d, want %d", live, got, want)
		}
	}
}
