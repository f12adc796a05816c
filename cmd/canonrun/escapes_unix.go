//go:build unix

package main

import (
	"os"

	"golang.org/x/term"
)

// takesEscapes reports whether a stream is a terminal.
func takesEscapes(stream *os.File) bool { return term.IsTerminal(int(stream.Fd())) }
