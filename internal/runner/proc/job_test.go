package proc

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestSuspendedTimeDoesNotCount(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		job := new(Job)
		began := time.Now()
		ctx, cancel := WithTimeout(WithJob(t.Context(), job), time.Minute)
		defer cancel()
		job.Suspend(func() { time.Sleep(50 * time.Second) })
		<-ctx.Done()
		if got, want := time.Since(began), 110*time.Second; got != want {
			t.Errorf("it ended after %v, want %v", got, want)
		}
	})
}
