package history

import (
	"fmt"
	"testing"
	"time"
)

func TestATestIsFlakyOnlyIfTheSameCodePassedAndFailed(t *testing.T) {
	started := make([]time.Time, 1)
	if got := sum("", []sample{{code: 1, failed: 1}, {code: 2, passed: 1}}, started); got.Flaky || got.Runs != 2 || got.Failed != 1 {
		t.Errorf("mended: got %+v", got)
	}
	if got := sum("", []sample{{code: 1, failed: 1}, {code: 2, passed: 1}, {code: 1, passed: 1}}, started); !got.Flaky {
		t.Errorf("by chance: got %+v", got)
	}
}

func TestWhenATestHasBecomeSlower(t *testing.T) {
	for _, c := range []struct {
		seconds []float64
		want    string
	}{
		{[]float64{1, 1, 2, 2}, "&{1 2}"},
		{[]float64{1, 1, 1, 1, 3, 2, 3}, "&{1 3}"},
		{[]float64{1, 1, 1, 1, 1, 9}, "<nil>"},
		{[]float64{0.01, 0.01, 0.05, 0.05}, "<nil>"},
		{[]float64{1, 1, 9}, "<nil>"},
	} {
		if got := fmt.Sprint(slowdown(c.seconds)); got != c.want {
			t.Errorf("%v: got %s, want %s", c.seconds, got, c.want)
		}
	}
}
