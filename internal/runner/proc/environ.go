package proc

import (
	"errors"
	"os/exec"
	"path/filepath"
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
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// LookPath finds a program on a PATH that need not be this process's. A name with a slash is relative to dir.
func LookPath(name, path, dir string) (string, error) {
	folders := filepath.SplitList(path)
	if strings.Contains(filepath.ToSlash(name), "/") {
		folders = []string{""}
	}
	for _, folder := range folders {
		candidate := filepath.Join(folder, name)
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(dir, candidate)
		}
		if found, err := exec.LookPath(candidate); err == nil {
			return found, nil
		}
	}
	return "", errors.New("there is no program " + name)
}
