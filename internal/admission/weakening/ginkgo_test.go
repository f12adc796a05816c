package weakening

import (
	"regexp"
	"testing"
)

func TestSpecs(t *testing.T) {
	const (
		one = "Expect(Total(1)).To(Equal(1))"
		two = "Expect(Total(2)).To(Equal(2))"
	)
	edit := regexp.MustCompile(`«(.*?)¦(.*?)»`)
	for _, c := range []struct {
		name, container string
		lost            bool
	}{
		{"assertion gone", `It("a", func() { ` + one + "; «" + two + "¦» })", true},
		{"matcher gone", `It("a", func() { ` + one + "; Expect(Total(2))«.To(Equal(2))¦» })", true},
		{"skip in the spec", `It("a", func() { «¦Skip("later");» ` + one + " })", true},
		{"skip in a hook", `«¦BeforeEach(func() { Skip("later") });» It("a", func() { ` + one + " })", true},
		{"helper gutted", "check := func() { «" + two + `¦» }; It("a", func() { check(); ` + one + " })", true},
		{"table gutted", `DescribeTable("t", func(n int) { ` + one + `; «Expect(n).To(Equal(Two()))¦» }, Entry("a", Label("x"), 3))`, true},
		{"moved to a hook", "«¦BeforeEach(func() { " + two + ` });» It("a", func() { ` + one + "; «" + two + "¦» })", false},
		{"another spec gutted", `It("b", func() { «` + two + `¦» }); It("a", func() { ` + one + " })", false},
		{"step named", `It("a", «¦Label("x"),» func() { By("step"«¦, func() { »«); ¦»` + one + "«¦ })» })", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			code := `package p; import (. "github.com/onsi/ginkgo/v2"; . "github.com/onsi/gomega")
				var _ = Describe("d", func() { ` + c.container + " })"
			ref := Ref{File: "x_test.go", Name: "d a", SpecLine: 2}
			base := memory{ref.File: edit.ReplaceAllString(code, "$1")}
			branch := memory{ref.File: edit.ReplaceAllString(code, "$2")}
			changes, err := Compare(base, branch, []Pair{{ref, ref}})
			if err != nil {
				t.Fatal(err)
			}
			if lost := len(changes) > 0 && changes[0].Lost; lost != c.lost || !lost && len(changes) > 0 {
				t.Errorf("got %+v, want a loss: %t", changes, c.lost)
			}
		})
	}
}
