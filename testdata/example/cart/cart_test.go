package cart

import (
	"os"
	"testing"
)

//canonrun:covers CART-1
func TestTotal(t *testing.T) {
	tea := Item{Name: "tea", Cents: 349, Quantity: 2}
	mug := Item{Name: "mug", Cents: 1200, Quantity: 1}
	for _, tc := range []struct {
		name string
		cart Cart
		want int
	}{
		{"empty", Cart{}, 0},
		{"two items", Cart{Items: []Item{tea, mug}}, 1898},
		{"discount rounds down", Cart{Items: []Item{tea}, DiscountPercent: 10}, 628},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := tc.cart.Total(); got != tc.want {
				t.Errorf("Total() = %d, want %d", got, tc.want)
			}
		})
	}
}

//canonrun:covers CART-2
//canonrun:level documentation
func ExampleCart_WriteReceipt() {
	c := Cart{Items: []Item{{Name: "tea", Cents: 349, Quantity: 2}}}
	c.WriteReceipt(os.Stdout)
	// Output:
	// 2 x tea
	// total 6.98
}
