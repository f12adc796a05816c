package requirement

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/canonrun/canonrun/internal/manifest"
)

// A reqifDocument holds the parts of ReqIF that matter here. The names of its elements end in their data type, hence ",any".
type reqifDocument struct {
	XMLName xml.Name `xml:"REQ-IF"`
	Content struct {
		Enumerated     []reqifNamed     `xml:"DATATYPES>DATATYPE-DEFINITION-ENUMERATION>SPECIFIED-VALUES>ENUM-VALUE"`
		Types          anyOf[reqifType] `xml:"SPEC-TYPES"`
		Objects        []reqifObject    `xml:"SPEC-OBJECTS>SPEC-OBJECT"`
		Relations      []reqifRelation  `xml:"SPEC-RELATIONS>SPEC-RELATION"`
		Specifications []reqifNode      `xml:"SPECIFICATIONS>SPECIFICATION"`
	} `xml:"CORE-CONTENT>REQ-IF-CONTENT"`
}

// named returns the enumerated values, the types and the types' attributes.
func (d *reqifDocument) named() []reqifNamed {
	named := slices.Clone(d.Content.Enumerated)
	for _, t := range d.Content.Types.All {
		named = append(named, t.reqifNamed)
		named = append(named, t.Attributes.All...)
	}
	return named
}

// An anyOf holds an element's children, whatever their names.
type anyOf[T any] struct {
	All []T `xml:",any"`
}

type reqifNamed struct {
	Key  string `xml:"IDENTIFIER,attr"`
	Name string `xml:"LONG-NAME,attr"`
}

type reqifType struct {
	reqifNamed
	Attributes anyOf[reqifNamed] `xml:"SPEC-ATTRIBUTES"`
}

type reqifObject struct {
	Key    string            `xml:"IDENTIFIER,attr"`
	Line   xmlLine           `xml:"TYPE"`
	Values anyOf[reqifValue] `xml:"VALUES"`
}

type reqifValue struct {
	Definition anyOf[string] `xml:"DEFINITION"`
	Plain      string        `xml:"THE-VALUE,attr"`
	Rich       xhtmlText     `xml:"THE-VALUE"`
	Enumerated []string      `xml:"VALUES>ENUM-VALUE-REF"`
}

type reqifRelation struct {
	Type   string `xml:"TYPE>SPEC-RELATION-TYPE-REF"`
	Source string `xml:"SOURCE>SPEC-OBJECT-REF"`
	Target string `xml:"TARGET>SPEC-OBJECT-REF"`
}

// A reqifNode is a specification, or a place in its hierarchy.
type reqifNode struct {
	Values   anyOf[reqifValue] `xml:"VALUES"`
	Object   string            `xml:"OBJECT>SPEC-OBJECT-REF"`
	Children []reqifNode       `xml:"CHILDREN>SPEC-HIERARCHY"`
}

// An xmlLine is the line on which an element stands.
type xmlLine int

func (l *xmlLine) UnmarshalXML(d *xml.Decoder, _ xml.StartElement) error {
	line, _ := d.InputPos()
	*l = xmlLine(line)
	return d.Skip()
}

// An xhtmlText is the words of an element, without their markup.
type xhtmlText string

func (t *xhtmlText) UnmarshalXML(d *xml.Decoder, _ xml.StartElement) error {
	var text strings.Builder
	for depth := 1; depth > 0; {
		token, err := d.Token()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			text.WriteString(tagText(token.Name.Local))
		case xml.EndElement:
			depth--
			text.WriteString(tagText(token.Name.Local))
		case xml.CharData:
			text.Write(token)
		}
	}
	*t = xhtmlText(text.String())
	return nil
}

func decodeReqIF(data []byte) (document reqifDocument, err error) {
	decoder := xml.NewDecoder(bytes.NewReader(manifest.DocumentText(data)))
	decoder.Entity = xml.HTMLEntity
	// The text is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	if err := decoder.Decode(&document); err != nil {
		return document, err
	}

	// Decode stops at the end of the first document. Padding after it loses nothing, but more elements would.
	for {
		token, err := decoder.Token()
		if _, more := token.(xml.StartElement); more {
			line, _ := decoder.InputPos()
			return document, fmt.Errorf("line %d goes on after the end of REQ-IF", line)
		}
		if err != nil {
			return document, nil //nolint:nilerr // It is the end of the file, or padding.
		}
	}
}
