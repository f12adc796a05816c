//go:build !linux || !(amd64 || arm64)

package proc

import (
	"context"
	"errors"
)

// Trace needs Linux.
func Trace(context.Context, Command) ([]Access, error) { return nil, errors.ErrUnsupported }
