package flags

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file holds the functions that rows of the table name in their columns.

func notEmpty(value string) (string, error) {
	if value == "" {
		return "", errors.New("it needs a value")
	}
	return value, nil
}

func boolean(value string) (string, error) {
	var on bool
	err := toggle(&on).set(value)
	return strconv.FormatBool(on), err
}

func integer(value string) (string, error) {
	if _, err := strconv.ParseInt(value, 0, 0); err != nil {
		return "", errors.New("write a whole number")
	}
	return value, nil
}

func command(value string) (string, error) {
	for _, word := range goflagsWord.FindAllString(value, -1) {
		if quoted := word[0] == '"' || word[0] == '\''; quoted && unquote(word) == word {
			return "", errors.New("a quote is not closed")
		}
	}
	return value, nil
}

func duration(value string) (string, error) {
	d, err := time.ParseDuration(value)
	if err != nil || d < 0 {
		return "", errors.New("write a duration like 90s or 10m, or 0 for none")
	}
	return d.String(), nil
}

// seed draws one here, so that one recorded number repeats the whole run.
func seed(value string) (string, error) {
	switch value {
	case "", "off":
		return "", nil
	case "on":
		return strconv.FormatInt(time.Now().UnixNano(), 10), nil
	}
	if _, err := strconv.ParseInt(value, 10, 64); err != nil {
		return "", errors.New("write on, off or a number")
	}
	return value, nil
}

func oneOf(allowed ...string) func(string) (string, error) {
	return func(value string) (string, error) {
		if !slices.Contains(allowed, value) {
			return "", fmt.Errorf("it takes only %s", strings.TrimPrefix(strings.Join(allowed, ", "), ", "))
		}
		return value, nil
	}
}

func differs(run, profile string) bool   { return run != profile }
func given(run, _ string) bool           { return run != "" }
func turnedOff(run, profile string) bool { return run == "" && profile != "" }

// fewerChecks allows that -vet=all holds every other list.
func fewerChecks(run, profile string) bool { return run != profile && run != "all" }

func always(string) bool { return true }

func startsWithDot(value string) bool { return strings.HasPrefix(value, ".") }

func is(allowed string) func(string) bool { return func(value string) bool { return value == allowed } }

func matches(expr string) func(string) bool {
	return func(value string) bool { return regexp.MustCompile(expr).MatchString(value) }
}
