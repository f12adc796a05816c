package requirement

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

// workbookParts holds the files in a workbook's archive, by partName.
type workbookParts map[string]*zip.File

func partName(name string) string {
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/")))
}

// checkSheets returns an error unless every sheet can be read to its end. excelize does not say: it takes a sheet that is
// missing for an empty one, an error of XML for the sheet's end, and a cell that it cannot read for a blank.
func checkSheets(archive *zip.Reader) error {
	parts := workbookParts{}
	for _, entry := range archive.File {
		parts[partName(entry.Name)] = entry
	}

	sharedStrings := 0
	if name := "/xl/sharedstrings.xml"; parts[name] != nil {
		err := parts.walk(name, func(_ *xml.Decoder, element xml.StartElement) error {
			if element.Name.Local == "si" {
				sharedStrings++
			}
			return nil
		})
		if err != nil {
			return err
		}
	}

	books, err := parts.related("/", "officeDocument")
	if err != nil || len(books) == 0 {
		return err
	}
	if err := parts.walk(books[0], func(*xml.Decoder, xml.StartElement) error { return nil }); err != nil {
		return err
	}
	sheets, err := parts.related(books[0], "worksheet")
	if err != nil {
		return err
	}
	for _, sheet := range sheets {
		if err := parts.checkSheet(sheet, sharedStrings); err != nil {
			return err
		}
	}
	return nil
}

// related returns, once each, the parts of a kind that a part refers to.
func (p workbookParts) related(from, kind string) (names []string, err error) {
	dir, file := path.Split(from)
	seen := map[string]bool{}
	err = p.walk(dir+"_rels/"+file+".rels", func(_ *xml.Decoder, element xml.StartElement) error {
		target := strings.ReplaceAll(attribute(element, "Target"), `\`, "/")
		if !path.IsAbs(target) {
			target = dir + target
		}
		if name := partName(target); path.Base(attribute(element, "Type")) == kind && !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

func (p workbookParts) checkSheet(name string, sharedStrings int) error {
	row := 0
	err := p.walk(name, func(decoder *xml.Decoder, element xml.StartElement) error {
		switch element.Name.Local {
		case "row":
			row++
			if number, err := strconv.Atoi(attribute(element, "r")); err == nil {
				row = number
			}
		case "c":
			return checkCell(decoder, element, sharedStrings)
		}
		return nil
	})
	if err != nil && row > 0 {
		return fmt.Errorf("in or after row %d of %w", row, err)
	}
	return err
}

func checkCell(decoder *xml.Decoder, element xml.StartElement, sharedStrings int) error {
	if style := attribute(element, "s"); style != "" {
		if _, err := strconv.Atoi(style); err != nil {
			return errors.New("a cell's style is no number")
		}
	}
	if attribute(element, "t") != "s" {
		return nil
	}

	var cell struct {
		Index string `xml:"v"`
	}
	if err := decoder.DecodeElement(&cell, &element); err != nil {
		return err
	}
	index, err := strconv.Atoi(strings.TrimSpace(cell.Index))
	exists := err == nil && 0 <= index && index < sharedStrings
	if cell.Index != "" && !exists {
		return errors.New("a cell's text is not among the shared strings")
	}
	return nil
}

// walk visits each element of a part. Its error starts with the part's name.
func (p workbookParts) walk(name string, visit func(*xml.Decoder, xml.StartElement) error) error {
	if p[name] == nil {
		return fmt.Errorf("%.100q is missing", name[1:])
	}
	data, err := unpack(p[name])
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = charset.NewReaderLabel

	empty := true
	for err == nil {
		var token xml.Token
		token, err = decoder.Token()
		if element, ok := token.(xml.StartElement); ok {
			empty = false
			err = visit(decoder, element)
		}
	}

	switch {
	case !errors.Is(err, io.EOF):
		return fmt.Errorf("%.100q: %w", p[name].Name, err)
	case empty:
		return fmt.Errorf("%.100q is empty", p[name].Name)
	}
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
