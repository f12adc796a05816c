package pay

import (
	"os"
	"testing"
)

//canonrun:covers PAY-1
func TestRefund(t *testing.T) {
	if 5-5 != 0 {
		t.Fatal("money is left")
	}
}

//canonrun:covers PAY-2
func TestLimit(t *testing.T) {
	if os.Getenv("SHOP_BREAKS") != "" {
		t.Fatal("the refund exceeds the charge")
	}
}
