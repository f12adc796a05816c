package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	generator "github.com/invopop/jsonschema"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/canonrun/canonrun/internal/admission/drift"
	"github.com/canonrun/canonrun/internal/evidence/history"
	"github.com/canonrun/canonrun/internal/evidence/observation"
	"github.com/canonrun/canonrun/internal/finding"
	"github.com/canonrun/canonrun/internal/finding/rulebook"
	"github.com/canonrun/canonrun/internal/inventory"
	"github.com/canonrun/canonrun/internal/traceability"
	"github.com/canonrun/canonrun/internal/traceability/scenario"
)

// documents maps the name of each schema to the type that canonrun writes it from.
var documents = map[string]reflect.Type{
	inventory.Schema:                reflect.TypeFor[inventory.Inventory](),
	observation.Schema:              reflect.TypeFor[observation.Observations](),
	traceability.RunSchema:          reflect.TypeFor[traceability.Run](),
	traceability.TraceabilitySchema: reflect.TypeFor[traceability.Traceability](),
	traceability.SummarySchema:      reflect.TypeFor[traceability.Summary](),
	history.Schema:                  reflect.TypeFor[history.History](),
	drift.DiffSchema:                reflect.TypeFor[drift.Diff](),
	scenario.Schema:                 reflect.TypeFor[scenario.Scenario](),
}

func schemaFile(schema string) string {
	return filepath.Join("../../schemas", strings.Replace(schema, "/", "-", 1)+".schema.json")
}

func oneOf[T ~string](values ...T) *generator.Schema {
	s := &generator.Schema{Type: "string"}
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	return s
}

// closedSets describes the types that have a fixed set of values.
func closedSets(t reflect.Type) *generator.Schema {
	switch t {
	case reflect.TypeFor[inventory.Outcome]():
		return oneOf(inventory.Outcomes()...)
	case reflect.TypeFor[inventory.Kind]():
		return oneOf(inventory.KindTest, inventory.KindFuzz, inventory.KindExample, inventory.KindBenchmark,
			inventory.KindMethod, inventory.KindSpec, inventory.KindScenario)
	case reflect.TypeFor[finding.Code]():
		return oneOf(rulebook.All.Names()...)
	case reflect.TypeFor[finding.Severity]():
		return oneOf(finding.Error, finding.Warn)
	case reflect.TypeFor[traceability.RequirementState]():
		return oneOf(traceability.RequirementStates()...)
	case reflect.TypeFor[traceability.Verdict]():
		return oneOf(traceability.Passed, traceability.Failed, traceability.Refused,
			traceability.Blocked, traceability.Interrupted, traceability.Incomplete)
	case reflect.TypeFor[scenario.Result]():
		return oneOf(scenario.Pass, scenario.Fail)
	}
	return nil
}

// definitionName keeps the published names, which another schema may refer to, whatever package a type is in.
func definitionName(t reflect.Type) string {
	return strings.Replace(strings.TrimPrefix(filepath.Base(t.PkgPath())+"."+t.Name(), ".."), "proof.", "traceability.", 1)
}

// TestPublishedSchemasAreCurrent shows every change of a format as a change under schemas/.
func TestPublishedSchemasAreCurrent(t *testing.T) {
	for name, document := range documents {
		reflector := generator.Reflector{
			Anonymous: true, AllowAdditionalProperties: true, Mapper: closedSets,
			Namer: definitionName,
		}
		schema := reflector.ReflectFromType(document)
		top, _ := schema.Definitions[strings.TrimPrefix(schema.Ref, "#/$defs/")].Properties.Get("schema")
		schema.Title = name
		if name != observation.Schema { // A merge holds others, which repeat it.
			top.Const = name
		}
		data, err := json.MarshalIndent(schema, "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		golden(t, schemaFile(name), string(data)+"\n")
	}
}

var publishedSchemas = sync.OnceValues(func() (map[string]*jsonschema.Schema, error) {
	compiled := map[string]*jsonschema.Schema{}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	for name := range documents {
		var err error
		if compiled[name], err = compiler.Compile(schemaFile(name)); err != nil {
			return nil, err
		}
	}
	return compiled, nil
})

// conforms checks a document against the schema that it names. The scripts pass all that canonrun prints or seals through it.
func conforms(data []byte) error {
	schemas, err := publishedSchemas()
	if err != nil {
		return err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	fields, _ := document.(map[string]any)
	name, _ := fields["schema"].(string)
	if schemas[name] == nil {
		return fmt.Errorf("no schema is published for %q", name)
	}
	return schemas[name].Validate(document)
}

func TestSchemasRefuseWhatIsWrong(t *testing.T) {
	const valid = `{"schema": "canonrun-inventory/v1", "collection_only": true, "admitted": true, "listing_checked": true, "complete": true,
		"lock_checked": false, "profile": "default", "test_ids": [], "role_counts": {}, "tests": [],
		"requirements": [], "sources": {}, "links": {}, "findings": []}`
	if err := conforms([]byte(valid)); err != nil {
		t.Fatal(err)
	}
	for old, wrong := range map[string]string{
		`"tests": []`: `"tests": null`, `"admitted": true,`: "", `"findings": []`: `"findings": [{"code": "x"}]`,
	} {
		if conforms([]byte(strings.Replace(valid, old, wrong, 1))) == nil {
			t.Errorf("an inventory with %q in place of %q conforms", wrong, old)
		}
	}
}
