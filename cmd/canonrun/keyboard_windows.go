package main

import (
	"bufio"
	"context"

	"golang.org/x/term"

	"github.com/canonrun/canonrun/internal/fault"
)

// A keyboard reads lines from standard input, if that is a console. It leaves the console's modes alone.
type keyboard struct {
	// keys is nil without a console.
	keys chan key
}

func newKeyboard(_ context.Context, p process) *keyboard {
	k := new(keyboard)
	if !term.IsTerminal(int(p.stdin.Fd())) {
		return k
	}
	k.keys = make(chan key)
	go func() {
		defer fault.Exit()
		for lines := bufio.NewScanner(p.stdin); lines.Scan(); {
			k.keys <- keyIn([]byte(lines.Text() + "\n"))
		}
	}()
	return k
}

func (*keyboard) close() {}

func (k *keyboard) help() string {
	if k.keys == nil {
		return noKeysHelp
	}
	return keysHelp + " Then press Enter."
}

// await returns the next key, or noKey once ctx has ended.
func (k *keyboard) await(ctx context.Context) key {
	select {
	case pressed := <-k.keys:
		return pressed
	case <-ctx.Done():
		return noKey
	}
}
