package envelope

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/schema"
)

// Schema returns the kind's JSON Schema, in draft 2020-12.
func (k *Kind[T]) Schema() string {
	if k.schema != "" {
		return k.schema
	}
	text, _ := schema.For(k.Shape(), schema.Options{}) // The standard can express every kind.
	return string(text)
}

// SchemaFor returns the kind's schema for a model provider's SDK, with its fields in order and with
// any custom fields, expected values and choices. The dialect is "2020-12", or one that the spec lists
// under targets.schema.dialects, such as "openai". If the dialect cannot express the kind, the error
// names each field in the way.
func (k *Kind[T]) SchemaFor(dialect string) (json.RawMessage, error) {
	kind := k.Shape()
	isListed := dialect == schema.Draft2020 || slices.Contains(kind.Contract.Dialects, dialect)
	if !isListed && slices.Contains(schema.Dialects(), dialect) {
		return nil, fmt.Errorf("the contract %s does not list the dialect %s; add it to targets.schema.dialects in the spec",
			kind.Contract.Name, dialect)
	}
	return schema.For(kind, schema.Options{Dialect: dialect})
}
