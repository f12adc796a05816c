package proc

import (
	"runtime"
	"slices"
	"strings"
)

// Getenv returns a variable of an environment, or "".
func Getenv(environ []string, name string) string {
	value, _ := LookupEnv(environ, name)
	return value
}

// LookupEnv finds a variable as a child would: the last entry counts, and on
// Windows, where PATH is spelled Path, letter case does not.
func LookupEnv(environ []string, name string) (string, bool) {
	for _, entry := range slices.Backward(environ) {
		if key, value, _ := strings.Cut(entry, "="); key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}
