package flags_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/gotool/flags"
)

func settings(line string) (all []flags.Setting) {
	for word := range strings.FieldsSeq(line) {
		all = append(all, flags.ParseWord(word, ""))
	}
	return all
}

func read(t *testing.T, line string) flags.Values {
	t.Helper()
	v, err := flags.Read(settings(line)...)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestSettle(t *testing.T) {
	for _, c := range []struct{ line, name, want string }{
		{"", "timeout", "10m0s"},
		{"-timeout=1h --test.timeout=90s", "timeout", "1m30s"},
		{"-race -race=false", "race", ""},
		{"-tags=old -tags=b,a,b", "tags", "a,b"},
		{"-role=unit -role=e2e,db", "role", "unit,e2e,db"},
		{"-mod=mod -mod=vendor", "mod", "vendor"},
		{"-shuffle=7 -shuffle=off", "shuffle", ""},
		{"-coverprofile=c.out", "cover", "true"},
		{"-coverpkg=./...", "covermode", "set"},
		{"-cover -race", "covermode", "atomic"},
		{"-race", "covermode", ""},
	} {
		v, err := flags.Settle(settings(c.line)...)
		if got := v.Get(c.name); err != nil || got != c.want {
			t.Errorf("%q: %s is %q, %v; want %q", c.line, c.name, got, err, c.want)
		}
	}
}

func TestMistakesAreUsageErrorsThatNameTheFlag(t *testing.T) {
	for _, line := range []string{
		"-timeout=5", "-timeout=-1s", "-retries=-1", "-p=many", "-race=maybe", "-count=x", "-shuffle=yes", "-shard=", "-covermode=all",
		"-covermode=set -race", "-static", "-timings=run",
	} {
		_, err := flags.Settle(settings(line)...)
		if _, ok := errors.AsType[flags.UsageError](err); !ok || !strings.Contains(err.Error(), flags.Dashed(settings(line)[0].Name)) {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func TestVariablesGiveDefaults(t *testing.T) {
	environ := map[string]string{"CANONRUN_OUT": "evidence", "CANONRUN_TIMEOUT": "2m"}
	v, err := flags.Read(flags.FromEnviron(func(name string) string { return environ[name] })...)
	if err != nil || v.Out != "evidence" || v.TimeLimit() != 2*time.Minute {
		t.Errorf("got %+v, %v", v, err)
	}
	environ["CANONRUN_TIMEOUT"] = "soon"
	_, err = flags.Read(flags.FromEnviron(func(name string) string { return environ[name] })...)
	if err == nil || !strings.Contains(err.Error(), "CANONRUN_TIMEOUT") {
		t.Errorf("the error does not name the variable: %v", err)
	}
}

func TestShuffleOnDrawsARepeatableSeed(t *testing.T) {
	seed := read(t, "-shuffle=on").Shuffle
	if seed == "" || read(t, "-shuffle="+seed).Shuffle != seed {
		t.Errorf("the seed %q does not repeat the run", seed)
	}
}

func TestDestinationsAndKey(t *testing.T) {
	for _, c := range []struct{ line, toGo, toGoTest, toBinary, key string }{
		{line: "-v -json -out=x -retries=2 -count=1 -race=false -parallel=0"},
		{line: "-run=A -skip=B -short -failfast", toBinary: "-test.run=A -test.skip=B -test.short -test.failfast"},
		{line: "-shuffle=3 -parallel=10", toBinary: "-test.shuffle=3 -test.parallel=10"},
		{line: "-race -tags=b,a", toGo: "-tags=a,b -race", key: "-tags=a,b -race"},
		{line: "-p=3 -modcacherw", toGo: "-p=3 -modcacherw"},
		{line: "-pgo=off -mod=mod -mod=vendor", toGo: "-mod=mod -mod=vendor -pgo=off", key: "-mod=mod -mod=vendor -pgo=off"},
		{line: "-vet=off -covermode=count", toGoTest: "-vet=off -covermode=count", key: "-vet=off -covermode=count"},
		{line: "-coverpkg=./a -coverprofile=c.out", key: "-coverpkg=./a"},
	} {
		v := read(t, c.line)
		var got []string
		for _, words := range [][]string{v.For(flags.Go), v.For(flags.GoTest), v.For(flags.Binary), v.Key()} {
			got = append(got, strings.Join(words, " "))
		}
		if want := []string{c.toGo, c.toGoTest, c.toBinary, c.key}; !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", c.line, got, want)
		}
	}
}

func TestRelinks(t *testing.T) {
	for line, want := range map[string]bool{"-a": true, "-toolexec=x": true, "-a -a=false": false, "-race -ldflags=-s": false} {
		if got := read(t, line).Relinks(); got != want {
			t.Errorf("%q: got %t", line, got)
		}
	}
}

func TestNarrowing(t *testing.T) {
	for _, c := range []struct {
		profile, given   string
		selects, weakens bool
	}{
		{given: "-race -v -cover -shuffle=on -timeout=1s -failfast"},
		{given: "-run= -short=false -vet=all -a"},
		{given: "-overlay=o.json", weakens: true},
		{profile: "-tags=a,b -short", given: "-tags=b,a -short"},
		{given: "-run=A", selects: true},
		{given: "-skip=A", selects: true},
		{given: "-role=unit", selects: true},
		{given: "-short", weakens: true},
		{given: "-vet=off", weakens: true},
		{profile: "-race", given: "-race=false", weakens: true},
		{profile: "-tags=a,b", given: "-tags=a", weakens: true},
	} {
		v := read(t, c.profile+" "+c.given)
		if selects, weakens := v.Selects(), v.Weakens(read(t, c.profile)); selects != c.selects || weakens != c.weakens {
			t.Errorf("%+v: selects %t, weakens %t", c, selects, weakens)
		}
	}
}

func TestReadGOFLAGS(t *testing.T) {
	for _, c := range []struct{ variable, own, harmless, refused string }{
		{variable: "-v -json -x -run= -short=false"},
		{variable: "-mod=mod  -count=1\t--race", harmless: "mod count race"},
		{variable: `'-ldflags=-s -w' "-gcflags=all=-N -l"`, harmless: "ldflags gcflags"},
		{variable: "-ldflags=-X=a.b=c -gcflags=-B -count=0", refused: "ldflags gcflags count"},
		{variable: "-run=A --test.skip=B -short -vet=off", refused: "run skip short vet"},
		{variable: "-exec=true -overlay=o.json -toolexec=x -n stray", refused: "exec overlay toolexec n stray"},
		{variable: "-a -vet=all -asan -msan -ldflags=-checklinkname=0", harmless: "a vet asan msan ldflags"},
		{variable: `'-ldflags=-linkmode external -extldflags "-static -lm"' -asmflags=all=-trimpath=/a`, harmless: "ldflags asmflags"},
		{variable: `'-ldflags=-checklinkname=0 -X a.b=c' -asmflags=-D=A -vet=printf`, refused: "ldflags asmflags vet"},
		{variable: "-tags=b,a -short", own: "-tags=a,b -short"},
		{variable: "-tags=a", own: "-tags=a,b", refused: "tags"},
	} {
		names := map[bool][]string{}
		for _, a := range flags.ReadGOFLAGS(c.variable, read(t, c.own)) {
			names[a.Harmless] = append(names[a.Harmless], a.Name)
		}
		if !slices.Equal(names[true], strings.Fields(c.harmless)) || !slices.Equal(names[false], strings.Fields(c.refused)) {
			t.Errorf("%+v: harmless %q, refused %q", c, names[true], names[false])
		}
	}
}
