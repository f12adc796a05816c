package scenario

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/canonrun/canonrun/internal/evidence"
)

const valid = `{"scenario": "a-b", "ac_ids": ["B-1", "A-1"], "result": "pass", "nonce": "n",
"started_at": "2027-03-31T09:30:00Z", "finished_at": "2027-04-30T11:31:00.5+02:00",
"environment": {"git_branch": "main", "git_commit": "0123ABC", "base_url": "u"},
"assertions": [{"id": "a", "description": "d", "expected": null, "observed": {"n": 1e999}, "pass": true}],
"excerpts": {"log": ["line", null], "none": null}, "extra": {"k": []}}`

// FuzzParse requires that what is accepted can be sealed, and reads back as the same.
func FuzzParse(f *testing.F) {
	f.Add([]byte(valid))
	for _, edit := range [][2]string{
		{"true", "false"}, {"true", `false, "pass": true`}, {"+02:00", "+24:00"}, {"+02:00", "+23:60"}, {`"line"`, `"\ud800"`},
		{`"nonce": "n"`, `"schema": "shop/v1", "nonce": 1, "other_fields": 2`}, {`"id": "a"`, `"id": "a", "took": null`},
		{`"none": null`, `"": [[]]`}, {`"k": []}}`, ""}, {`"id": "a"`, `"id": null`}, {`{"scenario"`, "\ufeff{\"scenario\""},
	} {
		f.Add([]byte(strings.Replace(valid, edit[0], edit[1], 1)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, problems := Parse(data)
		if (s == nil) == (len(problems) == 0) {
			t.Fatalf("scenario %v with the problems %q", s, problems)
		} else if s == nil {
			return
		}
		all := true
		for _, a := range s.Assertions {
			all = all && a.Pass
		}
		if len(s.Assertions) == 0 || len(s.Covers) == 0 || all != (s.Result == Pass) {
			t.Fatalf("accepted %+v", s)
		}
		sealed, err := evidence.Encode(s)
		if err != nil {
			t.Fatal(err)
		}
		again, problems := Parse(sealed)
		if again == nil {
			t.Fatalf("%q in %s", problems, sealed)
		}
		if resealed, err := evidence.Encode(again); err != nil || !bytes.Equal(sealed, resealed) {
			t.Fatalf("%s became %s: %v", sealed, resealed, err)
		}
	})
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	if _, problems := Parse([]byte(valid)); problems != nil {
		t.Fatal(problems)
	}
	for n := range len(valid) {
		if _, problems := Parse([]byte(valid[:n])); len(problems) != 1 || !strings.HasPrefix(problems[0], "truncated JSON") {
			t.Errorf("%d bytes: %q", n, problems)
		}
	}
}

// Of a field that is given twice, readers disagree on which counts.
func TestAFailureCannotBeOverwritten(t *testing.T) {
	if _, problems := Parse([]byte(strings.Replace(valid, "true", `false, "pass": true`, 1))); len(problems) != 1 {
		t.Errorf("problems %q, want one", problems)
	}
}

func TestSpellingsOfOneMoment(t *testing.T) {
	want := time.Date(2027, 3, 31, 7, 30, 0, 0, time.UTC)
	for _, text := range []string{
		"2027-03-31T09:30:00+0200", "2027-03-31T09:30:00,000+02", "2027-03-31 09:30:00 +0200 CEST", "2027-03-31t07:30:00z",
		"2027/03/31\u00a007:30:00\u202fUTC", "2027-03-31 07:30:00 +0000 UTC m=+0.001", "Wed, 31 Mar 2027 07:30:00 GMT",
		"Wed Mar 31 07:30:00 UTC 2027", "Wed Mar 31 09:30:00 2027 +0200",
		"Wed Mar 31 2027 09:30:00 GMT+0200 (Central European Summer Time)",
		"20270331T073000Z", "2027-03-31T09:30+02:00[Europe/Paris]", "2027-03-31 07:30:00 UTC", "2027-03-31T04:00:00-0330",
	} {
		if got, ok := parseTime(text); !ok || !got.Equal(want) {
			t.Errorf("%s is %v, %t", text, got, ok)
		}
	}
	for _, text := range []string{
		"", "2027-03-31T09:30:00", "2027-03-31 09:30:00 CEST", "2027-02-30T09:30:00Z", "2027-03-31T09:30:00+2400",
	} {
		if got, ok := parseTime(text); ok {
			t.Errorf("%s is taken as %v", text, got)
		}
	}
}

func TestFieldsOfAnotherHarness(t *testing.T) {
	for fields, accepted := range map[string]bool{
		`"schema": "shop/v1", "task_id": "kept"`: true, `"task_id": "kept"`: true, `"schema": "shop/v1", "nonce": ["kept"]`: true,
		`"schema": "kept/v1"`: true, `"schema": "canonrun-scenario/v1", "task_id": 1`: false, `"nonse": 1`: false,
		`"schema": "canonrun-scenario/v2"`: false,
	} {
		s, problems := Parse([]byte(strings.NewReplacer(`"nonce": "n"`, fields, `"main"`, `""`).Replace(valid)))
		if (s != nil) != accepted {
			t.Errorf("%s: problems %q", fields, problems)
		} else if accepted {
			if sealed, err := evidence.Encode(s); err != nil || !bytes.Contains(sealed, []byte("kept")) {
				t.Errorf("%s was sealed as %s: %v", fields, sealed, err)
			}
		}
	}
}
