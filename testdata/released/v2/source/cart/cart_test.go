package cart

import "testing"

func TestTotal(t *testing.T) {
	t.Run("two items", func(t *testing.T) {
		t.Attr("covers", "CART-2")
		if 1+1 != 2 {
			t.Fatal("wrong total")
		}
	})
}

//canonrun:covers CART-3
func TestEmpty(t *testing.T) {
	if len([]int{}) != 0 {
		t.Fatal("not empty")
	}
}
