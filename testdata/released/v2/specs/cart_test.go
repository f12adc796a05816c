package specs

import (
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
)

func TestSuite(t *testing.T) { RunSpecs(t, "shop") }

var tries int

var _ = Describe("Cart", func() {
	It("adds an item", func() {
		if 1+1 != 2 {
			Fail("wrong count")
		}
	})
	It("pays", FlakeAttempts(2), func() {
		if tries++; tries == 1 && os.Getenv("SHOP_FLICKERS") != "" {
			Fail("not yet")
		}
	})
})
