package inputs

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// An Environment gives salted digests of variables, so that no value is sealed.
type Environment struct {
	values map[string]string
	salt   string
}

// NewEnvironment takes entries as os.Environ gives them. The last of a name counts.
func NewEnvironment(environ []string, salt string) Environment {
	env := Environment{values: map[string]string{}, salt: salt}
	for _, entry := range environ {
		if name, value, ok := strings.Cut(entry, "="); ok && name != "" {
			env.values[variableKey(name)] = value
		}
	}
	return env
}

func variableKey(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// digest is "" for a variable that is not set.
func (e Environment) digest(name string) string {
	value, set := e.values[variableKey(name)]
	if !set {
		return ""
	}
	return digest(e.salt, name, value)
}

func digest(words ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", words)))
}

// Listed returns the sorted names that count for code which lists the environment. ignored holds those that the manifest exempts.
func (e Environment) Listed(ignored []string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e.values)), func(name string) bool {
		return differsByNature(name) || slices.ContainsFunc(ignored, func(other string) bool { return variableKey(other) == name })
	})
}

// Digest covers the names and values of the variables.
func (e Environment) Digest(names []string) string {
	words := []string{e.salt}
	for _, name := range names {
		words = append(words, name, e.values[name])
	}
	return digest(words...)
}

// hintDigits are enough to tell which variable changed, and too few to confirm a guess at its value.
const hintDigits = 3

// Hints gives a very short digest of each variable.
func (e Environment) Hints(names []string) map[string]string {
	hints := map[string]string{}
	for _, name := range names {
		hints[name] = e.digest(name)[:hintDigits]
	}
	return hints
}

// shortestConcealed keeps values such as "1" and "true" from tearing names apart.
const shortestConcealed = 6

// concealer writes ${NAME} for a variable's value in a path, so that the value is not sealed as part of it.
func (e Environment) concealer(names []string) *strings.Replacer {
	slices.SortStableFunc(names, func(a, b string) int { return len(e.inPath(b)) - len(e.inPath(a)) })
	var pairs []string
	for _, name := range names {
		if value := e.inPath(name); len(value) >= shortestConcealed {
			pairs = append(pairs, value, "${"+name+"}")
		}
	}
	return strings.NewReplacer(pairs...)
}

// inPath returns a variable's value as a recorded path would hold it.
func (e Environment) inPath(name string) string { return filepath.ToSlash(e.values[variableKey(name)]) }

var concealed = regexp.MustCompile(`\$\{([^}]+)\}`)

// concealedIn returns the variables that stand in a recorded path.
func concealedIn(name string) (variables []string) {
	for _, match := range concealed.FindAllStringSubmatch(name, -1) {
		variables = append(variables, match[1])
	}
	return variables
}

func (e Environment) reveal(name string) string {
	return concealed.ReplaceAllStringFunc(name, func(mark string) string { return e.inPath(mark[2 : len(mark)-1]) })
}
