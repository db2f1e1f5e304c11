package schema

import (
	"cmp"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// keywordOrder is the order in which people and models read a schema best. It also keeps the mark
// ahead of an $id of any length.
var keywordOrder = func() map[string]int {
	order := map[string]int{}
	for i, keyword := range []string{
		"$schema", "$comment", "$id", "title", "description", "deprecated", "$ref", "type", "const", "enum", "format", "pattern",
		"minLength", "maxLength", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf",
		"prefixItems", "items", "additionalItems", "contains", "minItems", "maxItems", "uniqueItems",
		"properties", "required", "propertyNames", "patternProperties", "additionalProperties", "maxProperties", "propertyOrdering",
		"oneOf", "anyOf", "allOf", "not", "if", "then", "else", "default", "examples", "$defs", "definitions",
	} {
		order[keyword] = i
	}
	return order
}()

func (d *dialect) write(root *jsonschema.Schema) ([]byte, error) {
	var w treeWriter
	tree := w.schema(root)
	if w.err != nil {
		return nil, w.err
	}
	d.tidy(tree)
	return []byte(tree.Indent() + "\n"), nil
}

func (d *dialect) tidy(schema *jsontree.Value) {
	isTuple := schema.Get("prefixItems") != nil
	for i, m := range schema.Members {
		switch m.Key {
		case "$defs":
			schema.Members[i].Key = d.definitionsKey
			fallthrough
		case "properties", "patternProperties":
			for _, named := range m.Value.Members {
				d.tidySubschema(named.Value)
			}
		case "prefixItems":
			schema.Members[i].Key = cmp.Or(d.tupleKey, m.Key)
			fallthrough
		case "oneOf", "anyOf", "allOf":
			for _, branch := range m.Value.Items {
				d.tidySubschema(branch)
			}
		case "items":
			if isTuple && d.tupleKey == "items" {
				schema.Members[i].Key = "additionalItems"
			}
			d.tidySubschema(m.Value)
		case "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else":
			d.tidy(m.Value)
		}
	}
	slices.SortFunc(schema.Members, func(a, b jsontree.Member) int { return keywordOrder[a.Key] - keywordOrder[b.Key] })
}

// tidySubschema also writes "any value" as {}, which more tools read than true.
func (d *dialect) tidySubschema(schema *jsontree.Value) {
	if schema.Text == "true" {
		*schema = *jsontree.NewObject()
	}
	d.tidy(schema)
}
