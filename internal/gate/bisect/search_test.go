package bisect

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestTheSearchFindsTheSpoilersInFewTrials(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 8))
	for range 200 {
		suspects := make([]string, 1+random.IntN(500))
		for i := range suspects {
			suspects[i] = strconv.Itoa(i)
		}
		var want []string
		for _, i := range slices.Sorted(slices.Values(random.Perm(len(suspects))[:min(len(suspects), 1+random.IntN(3))])) {
			want = append(want, suspects[i])
		}

		trials := 0
		got, err := fewest(suspects, func(before []string) (bool, error) {
			trials++
			return !slices.ContainsFunc(want, func(name string) bool { return !slices.Contains(before, name) }), nil
		})
		if most := len(want) * (bits.Len(uint(len(suspects))) + 1); err != nil || !slices.Equal(got, want) || trials > most {
			t.Fatalf("of %d: got %v and %v in %d trials, want %v in %d", len(suspects), got, err, trials, want, most)
		}
	}
}
