package main

// A key is a command to --watch.
type key byte

const (
	noKey     key = 0
	keyAgain  key = 'r'
	keyAll    key = 'a'
	keyFailed key = 'f'
	keyQuit   key = 'q'
)

const (
	keysHelp   = "Keys: r run again, a run all, f run what failed, q quit."
	noKeysHelp = "Ctrl-C ends it."
)

// keyIn returns the one command in what was typed, perhaps during a run: q, or else the last letter, or else Enter.
func keyIn(typed []byte) key {
	found := noKey
	for _, b := range typed {
		switch key(b) {
		case keyQuit:
			return keyQuit
		case keyAgain, keyAll, keyFailed:
			found = key(b)
		case '\n', '\r':
			if found == noKey {
				found = keyAgain
			}
		}
	}
	return found
}
