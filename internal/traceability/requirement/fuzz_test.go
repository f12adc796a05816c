package requirement

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/canonrun/canonrun/internal/manifest"
)

// Fuzz these with -fuzzminimizetime=0: go may else spend a minute on shortening each new input of a kilobyte.

// wantSoundReading requires that whatever is read has an id of one word, and is read alike each time.
func wantSoundReading(t *testing.T, name string, data []byte) {
	t.Helper()
	found, _ := Parse(name, data)
	for _, r := range found {
		if r.ID == "" || strings.Contains(r.ID, " ") {
			t.Errorf("read the id %q", r.ID)
		}
	}
	if len(found) > 0 {
		var spec manifest.Specification
		wantLines(t, described(name, data, spec), described(name, data, spec)...)
	}
}

func FuzzExport(f *testing.F) {
	f.Add([]byte(azureTree))
	f.Fuzz(func(t *testing.T, data []byte) { wantSoundReading(t, "r.csv", data) })
}

// FuzzWorkbook changes the XML and packs it afresh, since nearly any change to a zip only fails its checksum.
func FuzzWorkbook(f *testing.F) {
	pack := func(tb testing.TB, sheets, rows, texts string) []byte {
		var out bytes.Buffer
		archive := zip.NewWriter(&out)
		for _, part := range [][2]string{
			{"_rels/.rels", `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
				`<Relationship Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" ` +
				`Target="xl/workbook.xml"/></Relationships>`},
			{"xl/_rels/workbook.xml.rels", `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
				`<Relationship Id="a" Target="worksheets/sheet1.xml"/></Relationships>`},
			{"xl/workbook.xml", `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" ` +
				`xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets>` + sheets + `</sheets></workbook>`},
			{"xl/worksheets/sheet1.xml", `<worksheet><sheetData>` + rows + `</sheetData></worksheet>`},
			{"xl/sharedStrings.xml", `<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">` + texts + `</sst>`},
		} {
			entry, err := archive.CreateHeader(&zip.FileHeader{Name: part[0], Method: zip.Store})
			must(tb, err)
			_, err = io.WriteString(entry, part[1])
			must(tb, err)
		}
		must(tb, archive.Close())
		return out.Bytes()
	}
	const (
		sheets = `<sheet name="S" sheetId="1" r:id="a"/>`
		rows   = `<row r="1"><c t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>` +
			`<row r="3"><c s="0"><v>1.5</v></c><c t="inlineStr"><is><t>a</t></is></c></row>`
		texts = `<si><t>id</t></si><si><r><t>text</t></r></si>`
	)
	if found, problems := Parse("r.xlsx", pack(f, sheets, rows, texts)); len(found) != 1 {
		f.Fatalf("the seed gives %v and %v", found, problems)
	}
	f.Add(sheets, rows, texts)
	f.Fuzz(func(t *testing.T, sheets, rows, texts string) {
		wantSoundReading(t, "r.xlsx", pack(t, sheets, rows, texts))
	})
}

func FuzzReqIF(f *testing.F) {
	f.Add(reqifOf(reqifObjectOf("1", "a", ""), ""))
	f.Add(reqifTree())
	f.Fuzz(func(t *testing.T, data []byte) { wantSoundReading(t, "r.reqif", data) })
}

// FuzzReqIFValues keeps the XML whole, and changes the ids, texts and links in it.
func FuzzReqIFValues(f *testing.F) {
	f.Add("1", "2", "P-", "<h:p>a</h:p>", "1")
	f.Fuzz(func(t *testing.T, first, second, prefix, text, child string) {
		wantSoundReading(t, "r.reqif", reqifOf(reqifObjectOf(first, text, "")+reqifObjectOf(second, "b", ""),
			reqifSpecification(prefix, reqifPlace(second, reqifPlace(child, "")))))
	})
}
