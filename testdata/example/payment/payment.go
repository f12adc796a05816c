// Package payment checks card numbers and refunds charges.
package payment

import (
	"errors"
	"strings"
)

// ErrRefund means that a refund is not positive, or exceeds what is left.
var ErrRefund = errors.New("refund out of range")

// A Charge is the cents taken from a card, and those given back since.
type Charge struct {
	Cents    int
	Refunded int
}

// Refund gives back part or all of the charge.
func (c *Charge) Refund(cents int) error {
	if cents <= 0 || cents > c.Cents-c.Refunded {
		return ErrRefund
	}
	c.Refunded += cents
	return nil
}

// ValidCard reports whether number, spaces aside, is 12 to 19 digits that pass
// the Luhn check.
func ValidCard(number string) bool {
	digits := strings.ReplaceAll(number, " ", "")
	if len(digits) < 12 || len(digits) > 19 {
		return false
	}
	sum := 0
	for i, r := range digits {
		if r < '0' || r > '9' {
			return false
		}
		n := int(r - '0')
		if (len(digits)-i)%2 == 0 {
			n *= 2
		}
		sum += n/10 + n%10
	}
	return sum%10 == 0
}
