package spec

import "github.com/envgen/envgen/spec/internal/format"

// JSONSchema returns a JSON Schema of the spec format, with which editors complete and check the
// keys of a spec. A spec that passes it may still have mistakes that only [Load] finds.
func JSONSchema() []byte { return format.Schema() }
