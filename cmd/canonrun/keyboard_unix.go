//go:build unix

package main

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/canonrun/canonrun/internal/runner/proc"
)

// keysEvery is how often the terminal is asked. A read that waited could not be ended when a save comes.
const keysEvery = 50 * time.Millisecond

// A keyboard reads single keys from standard input, if that is a terminal.
// It changes the terminal's modes only between runs, so the tests find them as the shell left them.
type keyboard struct {
	fd         int
	isTerminal bool
	// close leaves the job.
	close func()

	// mu is also held while the job is suspended.
	mu sync.Mutex
	// original holds the modes to restore, while they are changed.
	original *unix.Termios
}

func newKeyboard(ctx context.Context, p process) *keyboard {
	k := &keyboard{fd: int(p.stdin.Fd())}
	k.isTerminal = term.IsTerminal(k.fd)
	suspend := func() {
		k.mu.Lock()
		k.restore()
	}
	k.close = proc.JobOf(ctx).Join(suspend, k.mu.Unlock)
	return k
}

func (k *keyboard) help() string {
	if k.inForeground() {
		return keysHelp
	}
	return noKeysHelp
}

// await returns the next key, or noKey once ctx has ended.
func (k *keyboard) await(ctx context.Context) key {
	if !k.isTerminal {
		<-ctx.Done()
		return noKey
	}
	defer func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.restore()
	}()

	for {
		if pressed := k.read(); pressed != noKey {
			return pressed
		}
		select {
		case <-ctx.Done():
			return noKey
		case <-time.After(keysEvery):
		}
	}
}

// read returns at once. In the background it leaves the terminal to the shell.
func (k *keyboard) read() key {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.inForeground() || k.takeSingleKeys() != nil {
		return noKey
	}
	typed := make([]byte, 4096)
	n, err := unix.Read(k.fd, typed)
	if err != nil {
		return noKey
	}
	return keyIn(typed[:n])
}

func (k *keyboard) inForeground() bool {
	foreground, err := unix.IoctlGetInt(k.fd, unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && foreground == own
}

// takeSingleKeys turns off line editing and echo. Unlike raw mode, it leaves Ctrl-C, Ctrl-Z and the output as they are.
// It looks at the modes each time, since a shell sets its own while a SIGSTOP holds the job.
func (k *keyboard) takeSingleKeys() error {
	current, err := unix.IoctlGetTermios(k.fd, getTermios)
	if err != nil {
		return err
	}
	modes := *current
	modes.Lflag &^= unix.ICANON | unix.ECHO
	modes.Cc[unix.VMIN] = 0
	modes.Cc[unix.VTIME] = 0
	if modes == *current {
		return nil
	}
	if k.original == nil {
		k.original = current
	}
	return unix.IoctlSetTermios(k.fd, setTermios, &modes)
}

func (k *keyboard) restore() {
	if k.original != nil {
		_ = unix.IoctlSetTermios(k.fd, setTermios, k.original) // It fails only if the terminal is gone.
		k.original = nil
	}
}
