package baseline

import "github.com/envgen/envgen/runtime/envelope/jsontree"

// addAnnotations adds what a schema says to people, wherever it says it. A spec has no place for some
// of it, such as a property's title or a second example.
func addAnnotations(set map[string]bool, schema *jsontree.Value) {
	for _, item := range schema.Items {
		addAnnotations(set, item)
	}
	for _, m := range schema.Members {
		switch m.Key {
		case "title", "description", "examples", "example", "$comment":
			set[m.Key+m.Value.Fingerprint()] = true
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			for _, named := range m.Value.Members {
				addAnnotations(set, named.Value)
			}
		case "const", "enum", "default":
		default:
			addAnnotations(set, m.Value)
		}
	}
}
