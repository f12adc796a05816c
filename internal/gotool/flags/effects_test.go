package flags

import (
	"fmt"
	"strings"
	"testing"
)

func settled(t *testing.T, line string) Values {
	t.Helper()
	v, err := Settle(parseWords(line)...)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func parseWords(line string) (settings []Setting) {
	for _, word := range Split(line) {
		settings = append(settings, ParseWord(word, ""))
	}
	return settings
}

func TestToRerun(t *testing.T) {
	for _, c := range []struct{ profile, given, want string }{
		{given: "-v -failfast -p=3 -cover -run=A"},
		{profile: "-tags=a -race -timeout=1m0s -trimpath"},
		{given: "-shuffle=7 -timeout=1s -vet=off -short -race -tags=b,a", want: "--tags=a,b --race --short --vet=off --timeout=1s --shuffle=7"},
		{profile: "-tags=a -race", given: "-tags= -race=false", want: "--tags= --race=false"},
		{given: "-count=2 -cpu=1,2 -benchtime=1x", want: "--count=2 --cpu=1,2 --benchtime=1x"},
		{given: "-exec=sudo -trimpath -x", want: "-trimpath -exec=sudo"},
		{profile: "-gcflags=-N", given: "-gcflags=-l", want: "-gcflags=-N -gcflags=-l"},
	} {
		got := settled(t, c.profile+" "+c.given).ToRerun(parseWords(c.profile), Split(c.profile))
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

// Sealed runs hold digests of these two, so their spelling is fixed.
func TestKeysOfPlansAndResults(t *testing.T) {
	v := settled(t, "-run=A -short -coverpkg=./... -failfast -count=2 -p=3")
	if got, want := v.Describe(SameChecks, SameCoverage), `"A" "" true "" "set" "./..."`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := v.Describe(SameOutcomes), `"2" "" "" ""`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	const want = "map[count:[-test.count=2] cover:[true] covermode:[-covermode=set] coverpkg:[-coverpkg=./...] " +
		"run:[-test.run=A] short:[-test.short] timeout:[10m0s]]"
	if got := fmt.Sprint(v.ResultKey()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEffects(t *testing.T) {
	for _, c := range []struct {
		name    string
		holds   func(Values) bool
		yes, no string
	}{
		{"measures", Values.Measures, "-bench=. -fuzz=F", "-benchmem -count=2"},
		{"usual timings", Values.HasUsualTimings, "-race -cpu=2 -count=1", "-run=A -skip=A -rerun=last -bench=. -count=2 -cpu=1,2"},
		{"stamps", Values.StampsCommit, "-buildvcs -buildvcs=1", "-buildvcs=auto -buildvcs=false -race"},
		{"echoes", Values.Echoes, "-x -work", "-x=false -v"},
		{"binary", Values.WantsBinary, "-cpuprofile=f -mutexprofile=f", "-trace=f -coverprofile=f"},
		{"relative", Values.HasRelativePatterns, "-coverpkg=a -ldflags=./a=-s", "-ldflags=-s -cover"},
		{"afresh", func(v Values) bool { return v.WhyAfresh() != "" }, "-a -bench=. -buildvcs -ldflags=-extld=cc", "-race -count=2"},
		{"watchable", func(v Values) bool { return v.CheckWatch() == nil }, "-run=A -race", "-out=d -shard=1/2 -fuzz=F -require-clean"},
	} {
		for words, want := range map[string]bool{c.yes: true, c.no: false} {
			for _, word := range Split(words) {
				if c.holds(settled(t, word)) != want {
					t.Errorf("%s with %s: want %t", c.name, word, want)
				}
			}
		}
	}
}
