package events

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// fold reads events written as "action|test|output".
func fold(lines ...string) *Log {
	log := new(Log)
	for _, line := range lines {
		fields := append(strings.SplitN(line, "|", 3), "", "")
		log.Add(Event{Action: Action(fields[0]), Test: fields[1], Output: fields[2]})
	}
	log.Close()
	return log
}

// shape writes tests as name=end, with subtests in brackets.
func shape(tests []*Test) string {
	var parts []string
	for _, t := range tests {
		part := t.Name + "=" + string(t.End)
		if t.Unstarted {
			part += ",unstarted"
		}
		if t.ResultLost {
			part += ",lost"
		}
		if len(t.Children) > 0 {
			part += "[" + shape(t.Children) + "]"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestFold(t *testing.T) {
	long := "A/" + strings.Repeat("x", longName)
	for _, c := range []struct {
		name   string
		events []string
		want   string
		end    Action
	}{
		{"parallel tests", []string{"run|A", "pause|A", "run|B", "cont|A", "fail|A", "skip|B", "fail"}, "A=fail B=skip", Fail},
		{"a slash is no nesting", []string{"run|A", "run|A/b", "pass|A/b", "run|A/b/c", "pass|A/b/c", "pass|A"},
			"A=pass[A/b=pass A/b/c=pass]", ""},
		{"the binary's pass ends no test", []string{"run|A", "run|A/b", "pass"}, "A=[A/b=]", Pass},
		{"a second start is a second test", []string{"run|A", "fail|A", "run|A", "pass|A"}, "A=fail A=pass", ""},
		{"a second end does not replace the first", []string{"run|A", "fail|A", "pass|A"}, "A=fail A=pass,unstarted", ""},
		{"a result is cut at a bracket", []string{"run|F", "run|F/seed (1)", "pass|F/seed", "pass|F"}, "F=pass[F/seed (1)=pass]", ""},
		{"a result came as output", []string{"run|A", "output|A|\x16--- PASS: A (0.00s)\n"}, "A=,lost", ""},
		{"a name too long to report", []string{"run|A", "run|" + long, "pass|A"}, "A=pass", ""},
		{"an unknown action", []string{"run|A", "novel|A", "novel"}, "A=", ""},
	} {
		if log := fold(c.events...); shape(log.Tests) != c.want || log.End != c.end {
			t.Errorf("%s: got %s and %q, want %s and %q", c.name, shape(log.Tests), log.End, c.want, c.end)
		}
	}
}

func TestFoldKeepsOutputOfWhatDidNotPass(t *testing.T) {
	log := fold("output||setup\n",
		"run|A", "output|A|a\n", "pass|A",
		"run|B", "output|B|=== RUN   B\n", "output|B|b\n", "output|B|--- FAIL: B (0.00s)\n", "fail|B",
		"run|C", "output|C|c\n")
	got := []string{log.Output.String(), log.Tests[0].Output, log.Tests[1].Output, log.Tests[2].Output}
	if want := []string{"setup\n", "", "b\n", "c\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFoldBoundsOutput(t *testing.T) {
	var lines []string
	noise := strings.Repeat("x", 2*KeptOutput)
	for i := range 1000 {
		lines = append(lines, fmt.Sprint("run|T", i), fmt.Sprint("output|T", i, "|", noise), fmt.Sprint("fail|T", i))
	}
	kept := 0
	for _, test := range fold(lines...).Tests {
		kept += len(test.Output)
		if test.Output == "" {
			t.Fatalf("%s kept nothing", test.Name)
		}
	}
	if kept > 2*outputBudget {
		t.Errorf("kept %d bytes, with a budget of %d", kept, outputBudget)
	}
}

func TestLinesInAnyChunks(t *testing.T) {
	const stream = "one\n\nthree and more\nunended"
	for size := 1; size <= len(stream); size++ {
		var got []string
		lines := Lines{Each: func(line []byte) error {
			got = append(got, string(line))
			return nil
		}}
		for chunk := range slices.Chunk([]byte(stream), size) {
			if _, err := lines.Write(chunk); err != nil {
				t.Fatal(err)
			}
		}
		if want := []string{"one\n", "\n", "three and more\n"}; !slices.Equal(got, want) {
			t.Errorf("chunks of %d: got %q, want %q", size, got, want)
		}
	}
}

// FuzzStream reads a stream as verify does, and one that arrives in two pieces as the runner does.
func FuzzStream(f *testing.F) {
	f.Add(`{"Action":"run","Test":"A"}
{"Action":"run","Test":"A/b (c)"}
{"Action":"attr","Test":"A/b (c)","Key":"covers","Value":"R-1"}
{"Action":"output","Test":"A/b (c)","Output":"panic: \u0016--- \n"}
{"Action":"fail","Test":"A/b"}
{"Action":"pause","Test":"A"}
{"Action":"skip","Test":"/"}
{"Action":"pass"}
`, uint(40))
	f.Add(`{"Action":"run","Test":"A"}`+"\r\n"+`{"Action":"pa`, uint(1))
	f.Add("null\n[]\n", uint(0))
	f.Fuzz(func(t *testing.T, stream string, cut uint) {
		var joined strings.Builder
		lines := Lines{Each: func(line []byte) error { _, err := joined.Write(line); return err }}
		cut %= uint(len(stream) + 1)
		fmt.Fprint(&lines, stream[:cut])
		fmt.Fprint(&lines, stream[cut:])
		if want := stream[:strings.LastIndexByte(stream, '\n')+1]; joined.String() != want {
			t.Errorf("the whole lines are %q, want %q", joined.String(), want)
		}

		log := new(Log)
		passes := 0
		for reader := NewReader(strings.NewReader(stream)); ; {
			e, err := reader.Next()
			if err != nil {
				break
			}
			log.Add(e)
			if e.Action == Pass && e.Test != "" {
				passes++
			}
		}
		log.Close()
		for _, root := range log.Tests {
			root.Walk(func(test *Test) {
				if test.End == Pass {
					passes--
				}
				if test.Parent != nil && !strings.HasPrefix(test.Name, test.Parent.Name+"/") && !strings.Contains(stream, "(") {
					t.Errorf("%q hangs under %q", test.Name, test.Parent.Name)
				}
			})
		}
		if passes < 0 {
			t.Errorf("%d more tests passed than the stream says", -passes)
		}
	})
}
