// Package format describes the spec format as a JSON Schema, for editors. The schema checks keys and
// the shapes of their values. What a type or a test means is left to the loader.
package format

import (
	"encoding/json"

	"github.com/invopop/jsonschema"
)

type schema = jsonschema.Schema

// Schema returns the schema. It is draft-07, which more editors read than the later drafts.
func Schema() []byte {
	reflector := jsonschema.Reflector{Anonymous: true, RequiredFromJSONSchemaTags: true}
	definitions := reflector.Reflect(Spec{}).Definitions
	// Only a custom schema refers to this one, so the reflector does not come across it.
	definitions["EnumMember"] = reflector.Reflect(EnumMember{}).Definitions["EnumMember"]
	for _, definition := range definitions {
		allowEmptyMappings(definition)
	}
	root := definitions["Spec"]
	delete(definitions, "Spec")
	root.Version = "http://json-schema.org/draft-07/schema#"
	root.Title = "envgen spec"
	root.Definitions = definitions
	root.PatternProperties = map[string]*schema{"^x-": {Description: "Ignored, so that it can hold YAML anchors."}}
	text, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		panic(err) // The input is fixed.
	}
	return append(text, '\n')
}

// allowEmptyMappings admits a key with nothing below it, which YAML reads as null.
func allowEmptyMappings(s *schema) {
	if s.Type == "object" && s.Required == nil && s.AnyOf == nil {
		admit(s, "object", "null")
	}
	if s.Properties != nil {
		for property := range s.Properties.ValuesFromOldest() {
			allowEmptyMappings(property)
		}
	}
}

// admit sets several types, for which the library has no field.
func admit(s *schema, types ...string) *schema {
	s.Type = ""
	s.Extras = map[string]any{"type": types}
	return s
}

func ref(name string) *schema { return &schema{Ref: "#/$defs/" + name} }

func keysOf(s *schema) (keys []any) {
	for key := range s.Properties.KeysFromOldest() {
		keys = append(keys, key)
	}
	return keys
}

type (
	// Text is a scalar that the loader reads as typed, although YAML may take it for a number or a boolean.
	Text string
	// Prose is Text that may be empty.
	Prose string
	// Policy is the value of unknown_fields.
	Policy string
	// Enum is the value of enum.
	Enum struct{}
	// Reasons is the value of no_migration.
	Reasons struct{}
)

// JSONSchema admits each sort of scalar.
func (Text) JSONSchema() *schema { return admit(new(schema), "string", "number", "boolean") }

// JSONSchema admits each sort of scalar, and nothing.
func (Prose) JSONSchema() *schema { return admit(new(schema), "string", "number", "boolean", "null") }

// JSONSchema lists the policies.
func (Policy) JSONSchema() *schema { return &schema{Enum: []any{"ignore", "keep", "reject"}} }

// JSONSchema admits a mapping of members, or a list of names and of mappings with one member each.
func (Enum) JSONSchema() *schema {
	item := &schema{AdditionalProperties: ref("EnumMember"), MaxProperties: new(uint64(1))}
	admit(item, "string", "number", "boolean", "null", "object")
	return admit(&schema{Items: item, AdditionalProperties: ref("EnumMember")}, "array", "object")
}

// JSONSchema admits one reason or several.
func (Reasons) JSONSchema() *schema {
	return admit(&schema{AdditionalProperties: ref("Text")}, "string", "object")
}

// JSONSchemaExtend admits the type alone. Field inherits it.
func (Type) JSONSchemaExtend(s *schema) {
	admit(s, "string", "object")
	s.Examples = []any{
		"string", "int", "number", "bool", "any", "timestamp", "version", "string[]", "string | null", "enum(a, b)",
		"map(any)", "tuple(string, int)",
	}
}

// JSONSchemaExtend admits the name of a type alone.
func (UnionMember) JSONSchemaExtend(s *schema) { admit(s, "string", "object", "null") }

// JSONSchemaExtend admits a spec that defines something, and an included file.
func (Spec) JSONSchemaExtend(s *schema) {
	requiring := func(keys ...string) *schema { return &schema{Type: "object", Required: keys} }
	whole := requiring("envgen", "contract", "version")
	whole.AnyOf = []*schema{requiring("kinds"), requiring("types"), requiring("include")}
	part := &schema{Type: "object", PropertyNames: &schema{Pattern: `^(kinds|types|\$schema|x-.*)$`}}
	s.AnyOf = []*schema{whole, part}
}

// JSONSchemaExtend admits the path alone.
func (Import) JSONSchemaExtend(s *schema) { admit(s, "string", "object") }

// JSONSchemaExtend admits the key alone.
func (Tag) JSONSchemaExtend(s *schema) { admit(s, "string", "number", "boolean", "object") }

// JSONSchemaExtend admits the doc alone.
func (EnumMember) JSONSchemaExtend(s *schema) {
	admit(s, "string", "number", "boolean", "null", "object")
}

// JSONSchemaExtend asks for something to require.
func (Rule) JSONSchemaExtend(s *schema) {
	s.AnyOf = []*schema{
		{Type: "object", Required: []string{"require"}}, {Type: "object", Required: []string{"when", "otherwise"}},
	}
}

// JSONSchemaExtend gives every other key its steps. A kind may be named no_migration, too.
func (Migration) JSONSchemaExtend(s *schema) {
	s.AdditionalProperties = ref("Steps")
	reason := s.Properties.Value("no_migration")
	reason.Ref = ""
	reason.AnyOf = []*schema{{Type: "string"}, ref("Steps")}
}
