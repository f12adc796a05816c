package framework

import (
	"fmt"
	"testing"

	"github.com/canonrun/canonrun/internal/inventory"
)

func TestSelect(t *testing.T) {
	p := &inventory.Package{Files: []*inventory.File{{Tests: []*inventory.Test{
		{Name: "TestCart", Kind: inventory.KindTest, Framework: Ginkgo.Name},
		{Name: "cart adds", Kind: inventory.KindSpec, Framework: Ginkgo.Name},
		{Name: "cart empties", Kind: inventory.KindSpec, Framework: Ginkgo.Name},
		{Name: "S.TestAdds", Kind: inventory.KindMethod, Framework: Gocheck.Name},
	}}}}
	const everything = `"" "" [] []`
	for _, c := range []struct{ run, skip, want string }{
		{want: everything},
		{run: "TestCart", want: everything},
		{run: "TestCart/adds|Cart", want: everything},
		{skip: "TestOther/adds", want: everything},
		{skip: "TestCart/adds/deeper", want: everything},
		{run: "TestCart/adds|TestOther/empties", want: `"adds" "" ["cart adds"] ["cart empties"]`},
		{run: "/t_e", want: `"t[_/\\s\\pZ]e" "" ["cart empties"] ["cart adds"]`},
		{skip: "TestCart/adds", want: `"" "adds" ["cart empties"] ["cart adds"]`},
	} {
		filter, err := inventory.NewFilter(c.run, c.skip)
		if err != nil {
			t.Fatal(err)
		}
		s := Select(p, filter, Ginkgo.Name, []string{"TestCart"})
		if got := fmt.Sprintf("%q %q %q %q", s.Run, s.Skip, s.Names, s.Others); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
