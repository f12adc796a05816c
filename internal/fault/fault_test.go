package fault

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestPanicInAGroupReachesTheWaiter(t *testing.T) {
	err := Catch(func() error {
		group, ctx := WithContext(t.Context())
		group.Go(func() error {
			<-ctx.Done()
			return nil
		})
		group.Go(func() error { panic("broken") })
		_ = group.Wait() // Passing over the error must not lose the panic.
		return nil
	})
	if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), "broken (at fault/fault_test.go:") {
		t.Errorf("got %v", err)
	}
}

func TestErrorInAGroupStaysAnError(t *testing.T) {
	group := NewGroup()
	group.Go(func() error { return io.EOF })
	if err := group.Wait(); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
