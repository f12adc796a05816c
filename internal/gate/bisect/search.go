package bisect

import "slices"

// fewest returns some of the suspects that together make the test fail, and none of which can be left out. All of them together
// must make it fail, and none must not. It tries about log₂ of their number for each that it returns.
func fewest(suspects []string, fails func(before []string) (bool, error)) ([]string, error) {
	var needed []string
	for {
		// The first high suspects make it fail beside those that are needed, and the first low do not.
		low := 0
		high := len(suspects)
		for high-low > 1 {
			middle := (low + high) / 2
			failed, err := fails(slices.Concat(suspects[:middle], needed))
			if err != nil {
				return nil, err
			}
			if failed {
				high = middle
			} else {
				low = middle
			}
		}

		needed = slices.Insert(needed, 0, suspects[high-1])
		suspects = suspects[:high-1]
		if len(suspects) == 0 {
			return needed, nil
		}
		if failed, err := fails(needed); failed || err != nil {
			return needed, err
		}
	}
}
