//go:build schemas

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// exportsOf traces each run that an earlier release sealed.
func exportsOf(t *testing.T, format string, check func(t *testing.T, export []byte)) {
	t.Helper()
	for _, run := range []string{"passed", "failed", "refused", "merged"} {
		t.Run(run, func(t *testing.T) {
			export, err := exec.Command(binary(t), "trace", "--format", format, "../../testdata/released/v1/"+run).Output()
			if err != nil {
				t.Fatal(err)
			}
			check(t, export)
		})
	}
}

// publicSchema is a file in the folder that PUBLIC_SCHEMAS names. The project holds no copy.
func publicSchema(name string) string { return filepath.Join(os.Getenv("PUBLIC_SCHEMAS"), name) }

func TestSARIFConformsToItsSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(publicSchema("sarif-schema-2.1.0.json"))
	if err != nil {
		t.Fatal(err)
	}
	exportsOf(t, "sarif", func(t *testing.T, export []byte) {
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(export))
		if err == nil {
			err = schema.Validate(document)
		}
		if err != nil {
			t.Error(err)
		}
	})
}

// extensions are what GitLab and Xray read, and Jenkins' schema does not know.
var extensions = regexp.MustCompile(`(?s) (file|line)="[^"]*"|<properties>.*?</properties>`)

func TestJUnitConformsToItsSchema(t *testing.T) {
	exportsOf(t, "junit", func(t *testing.T, export []byte) {
		lint := exec.Command("xmllint", "--noout", "--nonet", "--schema", publicSchema("junit-10.xsd"), "-")
		lint.Stdin = bytes.NewReader(extensions.ReplaceAll(export, nil))
		if out, err := lint.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	})
}
