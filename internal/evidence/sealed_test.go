package evidence

import (
	"io/fs"
	"strings"
	"testing"
)

const someSum = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

func badSums() []string {
	return []string{
		someSum + "  ../a\n", someSum + "  /a\n", someSum + "  a/../../b\n", someSum + "  ..\\a\n", someSum + "  a\x00\n",
		someSum + "  a", someSum + "  a\r\n", someSum + " a\n", strings.ToUpper(someSum) + "  a\n", someSum[1:] + "  a\n",
		someSum + "  a\n" + someSum + "  ./a\n", "\n",
	}
}

func TestParseSumsIsStrict(t *testing.T) {
	for _, text := range badSums() {
		if sums, err := ParseSums([]byte(text)); err == nil {
			t.Errorf("%q gives %v", text, sums)
		}
	}
	if sums, err := ParseSums([]byte(someSum + "  raw/a b\n")); err != nil || sums["raw/a b"] != someSum {
		t.Errorf("got %v, %v", sums, err)
	}
}

func FuzzParseSums(f *testing.F) {
	for _, text := range append(badSums(), someSum+"  a\n"+someSum+"  ./raw/b\n") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sums, err := ParseSums([]byte(text))
		if err == nil && len(sums) != strings.Count(text, "\n") {
			t.Errorf("%q gives %d files", text, len(sums))
		}
		for name, sum := range sums {
			if !fs.ValidPath(name) || strings.Contains(name, `\`) || len(sum) != len(someSum) {
				t.Errorf("%q gives %q for %q", text, sum, name)
			}
		}
	})
}
