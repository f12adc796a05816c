package flags

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// A field is a flag's place in Values. get is empty while the flag has no effect.
type field struct {
	set func(string) error
	get func() string
}

func text(at *string) field {
	return field{func(value string) error { *at = value; return nil }, func() string { return *at }}
}

func toggle(at *bool) field {
	return field{
		set: func(value string) (err error) {
			if *at, err = strconv.ParseBool(value); err != nil {
				return errors.New("write true or false")
			}
			return nil
		},
		get: func() string { return strings.TrimPrefix(strconv.FormatBool(*at), "false") },
	}
}

func number(at *int) field {
	return field{
		set: func(value string) (err error) {
			*at, err = strconv.Atoi(value)
			if err != nil || *at < 0 {
				return errors.New("write a whole number that is not negative")
			}
			return nil
		},
		get: func() string { return strings.TrimPrefix(strconv.Itoa(*at), "0") },
	}
}

// list adds to what earlier settings gave.
func list(at *[]string) field {
	return field{
		set: func(value string) error { *at = slices.Concat(*at, items(value)); return nil },
		get: func() string { return strings.Join(*at, ",") },
	}
}

// files is list for paths, which may hold commas and spaces.
func files(at *[]string) field {
	return field{set: func(value string) error { *at = append(slices.Clip(*at), value); return nil }, get: list(at).get}
}

// set replaces what earlier settings gave, and is sorted.
func set(at *[]string) field {
	return field{
		set: func(value string) error { *at = slices.Compact(slices.Sorted(slices.Values(items(value)))); return nil },
		get: list(at).get,
	}
}

func items(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}
