package payment

import (
	"errors"
	"testing"
)

func TestValidCard(t *testing.T) {
	for _, tc := range []struct {
		name, number string
		want         bool
	}{
		{"valid", "4242 4242 4242 4242", true},
		{"one wrong digit", "4242 4242 4242 4243", false},
		{"too short", "4242", false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := ValidCard(tc.number); got != tc.want {
				t.Errorf("ValidCard(%q) = %t, want %t", tc.number, got, tc.want)
			}
		})
	}
}

//canonrun:covers PAY-2
//canonrun:scope one charge, held in memory
func TestRefundStopsAtTheCharge(t *testing.T) {
	c := Charge{Cents: 1000}
	if err := c.Refund(600); err != nil {
		t.Fatal(err)
	}
	if err := c.Refund(600); !errors.Is(err, ErrRefund) {
		t.Errorf("second refund: got %v, want %v", err, ErrRefund)
	}
	if c.Refunded != 600 {
		t.Errorf("Refunded = %d, want 600", c.Refunded)
	}
}

//canonrun:covers PAY-2
func FuzzRefund(f *testing.F) {
	f.Add(250)
	f.Add(1001)
	f.Add(-1)
	f.Fuzz(func(t *testing.T, cents int) {
		c := Charge{Cents: 1000}
		err := c.Refund(cents)
		if c.Refunded < 0 || c.Refunded > c.Cents {
			t.Errorf("Refund(%d) = %v, and left %+v", cents, err, c)
		}
	})
}

func BenchmarkValidCard(b *testing.B) {
	for b.Loop() {
		ValidCard("4242 4242 4242 4242")
	}
}
