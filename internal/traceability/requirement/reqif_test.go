package requirement

import (
	"testing"

	"github.com/canonrun/canonrun/internal/manifest"
)

func reqifString(definition, value string) string {
	return `<ATTRIBUTE-VALUE-STRING THE-VALUE="` + value + `"><DEFINITION><ATTRIBUTE-DEFINITION-STRING-REF>` + definition +
		`</ATTRIBUTE-DEFINITION-STRING-REF></DEFINITION></ATTRIBUTE-VALUE-STRING>`
}

func reqifObjectOf(id, text, more string) string {
	return `<SPEC-OBJECT IDENTIFIER="o` + id + `"><VALUES>` + reqifString("id", id) + more +
		`<ATTRIBUTE-VALUE-XHTML><DEFINITION><ATTRIBUTE-DEFINITION-XHTML-REF>text</ATTRIBUTE-DEFINITION-XHTML-REF></DEFINITION>` +
		`<THE-VALUE><h:div>` + text + `</h:div></THE-VALUE></ATTRIBUTE-VALUE-XHTML></VALUES></SPEC-OBJECT>`
}

func reqifOf(objects, rest string) []byte {
	return []byte(`<?xml version="1.0" encoding="ISO-8859-1"?><REQ-IF xmlns:h="http://www.w3.org/1999/xhtml"><CORE-CONTENT><REQ-IF-CONTENT>
<SPEC-TYPES><SPEC-RELATION-TYPE IDENTIFIER="up" LONG-NAME="Parent"/><SPEC-OBJECT-TYPE IDENTIFIER="t"><SPEC-ATTRIBUTES>
<ATTRIBUTE-DEFINITION-STRING IDENTIFIER="id" LONG-NAME="ReqIF.ForeignID"/>
<ATTRIBUTE-DEFINITION-STRING IDENTIFIER="prefix" LONG-NAME="ReqIF.Prefix"/>
<ATTRIBUTE-DEFINITION-STRING IDENTIFIER="status" LONG-NAME="Status"/>
<ATTRIBUTE-DEFINITION-STRING IDENTIFIER="puid" LONG-NAME="IE PUID"/>
<ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="text" LONG-NAME="ReqIF.Text"/>
</SPEC-ATTRIBUTES></SPEC-OBJECT-TYPE></SPEC-TYPES><SPEC-OBJECTS>` + objects + `</SPEC-OBJECTS>` + rest +
		`</REQ-IF-CONTENT></CORE-CONTENT></REQ-IF>`)
}

func reqifPlace(id, children string) string {
	return `<SPEC-HIERARCHY><OBJECT><SPEC-OBJECT-REF>o` + id + `</SPEC-OBJECT-REF></OBJECT><CHILDREN>` + children +
		`</CHILDREN></SPEC-HIERARCHY>`
}

func reqifSpecification(prefix, children string) string {
	return `<SPECIFICATIONS><SPECIFICATION><VALUES>` + reqifString("prefix", prefix) + `</VALUES><CHILDREN>` + children +
		`</CHILDREN></SPECIFICATION></SPECIFICATIONS>`
}

func reqifTree() []byte {
	return reqifOf(reqifObjectOf("1", "<h:p>caf\xe9</h:p><h:p><h:b>b</h:b>c</h:p>", "")+reqifObjectOf("2", "", "")+
		reqifObjectOf("3", "d", reqifString("status", "Rejected"))+reqifObjectOf("4", "e", ""),
		`<SPEC-RELATIONS><SPEC-RELATION><TYPE><SPEC-RELATION-TYPE-REF>up</SPEC-RELATION-TYPE-REF></TYPE>
<SOURCE><SPEC-OBJECT-REF>o4</SPEC-OBJECT-REF></SOURCE><TARGET><SPEC-OBJECT-REF>o3</SPEC-OBJECT-REF></TARGET></SPEC-RELATION>
</SPEC-RELATIONS>`+reqifSpecification("P-", reqifPlace("1", reqifPlace("2", reqifPlace("3", ""))+reqifPlace("4", ""))))
}

func TestReqIF(t *testing.T) {
	document := reqifTree()
	want := []string{"P-1 [] café bc", "!P-3 [P-1] d", "P-4 [P-3] e"}
	wantLines(t, described("r.reqif", document, manifest.Specification{}), want...)
	wantLines(t, described("r.reqifz", zipped(t, "in/r.reqif", document), manifest.Specification{}), want...)

	document = reqifOf(reqifObjectOf("", "a", reqifString("puid", "X-1")), "")
	wantLines(t, described("r.reqif", document, manifest.Specification{}), "1 of this file's texts have no ReqIF.ForeignID")
	wantLines(t, described("r.reqif", document, manifest.Specification{IDColumn: "IE PUID"}), "X-1 [] a")
}
