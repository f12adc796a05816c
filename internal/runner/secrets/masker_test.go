package secrets

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/runner/events"
)

func TestMaskerText(t *testing.T) {
	dir := t.TempDir()
	m := NewMasker([]string{
		"PGPASSWORD=postgres", "API_KEY=TestKey12345", "DB=x://u:p%40ssw0rd-1@h", "DSN=host=h password=in-a-dsn-1 x=y", "SHORT_TOKEN=1234567",
		"PWD=some-folder", "TOKEN_FILE=some-file", "SSH_AUTH_SOCK=some-sock", "CREDENTIALS=" + dir, "SECRET=first-line\nsecond-line",
	}, []string{"-token=argument-1", "--api-key", "argument-2", "-ldflags=-s -X 'main.apiKey=argument 3' -w", "-name=argument-4"})
	for text, want := range map[string]string{
		"using postgres, 706f737467726573":       "using ********, ****************",
		"TestKey12345 p@ssw0rd-1 in-a-dsn-1":     "************ ********** **********",
		"a second-line":                          "a ***********",
		"argument-1 argument-2 argument 3":       "********** ********** **********",
		`{"a":"x:\/\/u:pw@h\/b"} x:\\/\\/u:pw@h`: `{"a":"x:\/\/u:**@h\/b"} x:\\/\\/u:**@h`,
		"redis://:pw@h and ftp://a:b@c#d@h/x":    "redis://:**@h and ftp://a:*****@h/x",

		"postgres_test.go:3: Test_postgres in m/postgres":   "",
		"1234567 some-folder some-file some-sock " + dir:    "",
		"argument-4 http://h:80/a@b http://h:80?to=a@b a@b": "",
		"x://u:${PW}@h x://u:$DB_PASSWORD@h":                "",
	} {
		if want == "" {
			want = text
		}
		if got := m.Text(text, "m/postgres"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	args := []string{"-postgres", "-db=postgres"}
	if got := m.Args(args); !slices.Equal(got, []string{"-postgres", "-db=********"}) || args[1] != "-db=postgres" {
		t.Errorf("got %q, and left %q", got, args)
	}
	got := m.JSON([]byte(`{"postgres" : ["postgres", "\"\u0070ostgres\n"]}`), "postgres")
	if want := `{"postgres" : ["postgres", "\"********\n"]}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStreamWaitsOnlyForTheEndOfALine(t *testing.T) {
	const line = "a correct-horse at x://u:pw@h\n"
	for cut := 1; cut < len(line); cut++ {
		var journal bytes.Buffer
		writeOutputEvent(&journal, line[:cut])
		writeOutputEvent(&journal, line[cut:])
		var shown strings.Builder
		stream := NewMasker([]string{"TOKEN=correct-horse"}, nil).Stream(func(line []byte, e events.Event) {
			if decoded, err := events.Decode(line); err != nil || decoded != e {
				t.Errorf("%s is not %v: %v", line, e, err)
			}
			shown.WriteString(e.Output)
		})
		for line := range bytes.Lines(journal.Bytes()) {
			e, _ := events.Decode(line)
			if err := stream.Add(line, e); err != nil {
				t.Fatal(err)
			}
		}
		if want := "a ************* at x://u:**@h\n"; shown.String() != want {
			t.Errorf("cut at %d: got %q, want %q", cut, shown.String(), want)
		}
	}
}
