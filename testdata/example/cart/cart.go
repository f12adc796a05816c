// Package cart adds up what a customer is about to buy.
package cart

import (
	"fmt"
	"io"
	"path/filepath"
)

// An Item is one line of a cart.
type Item struct {
	Name     string
	Cents    int
	Quantity int
}

// A Cart is a list of items and a discount on all of them.
type Cart struct {
	Items           []Item
	DiscountPercent int
}

// Total returns the price in cents, rounded in the customer's favour.
func (c Cart) Total() int {
	sum := 0
	for _, item := range c.Items {
		sum += item.Cents * item.Quantity
	}
	return sum * (100 - c.DiscountPercent) / 100
}

// WriteReceipt writes a line for each item, and the total.
func (c Cart) WriteReceipt(w io.Writer) {
	for _, item := range c.Items {
		fmt.Fprintf(w, "%d x %s\n", item.Quantity, item.Name)
	}
	total := c.Total()
	fmt.Fprintf(w, "total %d.%02d\n", total/100, total%100)
}

// ReceiptPath returns where an order's receipt is kept under dir.
func ReceiptPath(dir string, order int) string {
	return filepath.Join(dir, "receipts", fmt.Sprintf("%06d.txt", order))
}
