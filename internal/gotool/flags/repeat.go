package flags

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"
)

// Repeats returns how often a binary starts each test function: -count times for each entry of -cpu.
func (v Values) Repeats() int {
	times, _ := strconv.Atoi(cmp.Or(v.Count, "1")) // Read has checked it.
	return times * (1 + strings.Count(v.CPU, ","))
}

func count(value string) (string, error) {
	n, err := strconv.ParseUint(value, 0, 31)
	switch {
	case err != nil:
		return "", errors.New("write a whole number that is not negative")
	case n == 1:
		return "", nil
	}
	return strconv.FormatUint(n, 10), nil
}

func none(run, _ string) bool { return run == "0" }

// cpuList passes over empty entries, as package testing does.
func cpuList(value string) (string, error) {
	var entries []string
	for entry := range strings.SplitSeq(value, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		if n, err := strconv.Atoi(entry); err != nil || n <= 0 {
			return "", errors.New("write positive numbers, like 1,2,4")
		}
		entries = append(entries, entry)
	}
	return strings.Join(entries, ","), nil
}

func timeOrTimes(least int64) func(string) (string, error) {
	return func(value string) (string, error) {
		d, err := time.ParseDuration(value)
		n := int64(d)
		if times, ok := strings.CutSuffix(value, "x"); ok {
			n, err = strconv.ParseInt(times, 10, 0)
		}
		if err != nil || n < least {
			return "", errors.New("write a duration like 10s, or a number of times like 100x")
		}
		return value, nil
	}
}
