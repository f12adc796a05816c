package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// takesEscapes asks a console to act on escape sequences, and reports whether it will. Unasked, a classic one prints them as text.
func takesEscapes(stream *os.File) bool {
	const needed = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING
	console := windows.Handle(stream.Fd())
	var mode uint32
	if err := windows.GetConsoleMode(console, &mode); err != nil {
		return false
	}
	return mode&needed == needed || windows.SetConsoleMode(console, mode|needed) == nil
}
