package format

// Targets is the value of targets.
type Targets struct {
	Go     GoTarget        `json:"go" jsonschema_description:"The Go package."`
	Schema SchemaTarget    `json:"schema" jsonschema_description:"A JSON Schema for each kind."`
	Prompt Target          `json:"prompt" jsonschema_description:"The example and legend of each kind."`
	Docs   Target          `json:"docs" jsonschema_description:"A Markdown page of the contract."`
	TS     PublishedTarget `json:"ts" jsonschema_description:"An npm package with types and parsers."`
	Python PublishedTarget `json:"python" jsonschema_description:"A Python project with pydantic models and parsers."`
}

// Target holds the options of every target.
type Target struct {
	Out Text `json:"out" jsonschema_description:"The folder for the files."`
}

// PackageTarget holds the options of go, ts and python.
type PackageTarget struct {
	Target
	Package string `json:"package" jsonschema_description:"The package's name."`
}

// GoTarget holds the options of go.
type GoTarget struct {
	PackageTarget
	Optional GoOptional `json:"optional" jsonschema_description:"How Go holds optional fields that have no go_optional."`
}

// PublishedTarget holds the options of ts and python.
type PublishedTarget struct {
	PackageTarget
	Listed
	Description Prose `json:"description" jsonschema_description:"What the registry says of the package, if not the spec's doc."`
}

// Listed holds the keys that a package takes from its target, or else from the top level.
type Listed struct {
	License    string `json:"license" jsonschema_description:"The license of the npm and Python packages: an SPDX expression such as MIT, or UNLICENSED."`
	Repository string `json:"repository" jsonschema_description:"The web address of the source, for the npm and Python packages."`
}

// SchemaTarget holds the options of schema.
type SchemaTarget struct {
	Target
	Dialects []string `json:"dialects" jsonschema:"enum=2020-12,enum=draft-07,enum=openai,enum=anthropic,enum=gemini" jsonschema_description:"Further dialects, each in a folder of its own."`
}

// JSONSchemaExtend admits a list of names and of mappings with one target each.
func (Targets) JSONSchemaExtend(s *schema) {
	admit(s, "array", "object")
	s.Items = &schema{AnyOf: []*schema{{Enum: keysOf(s)}, {Type: "object", MaxProperties: new(uint64(1)), AllOf: []*schema{ref("Targets")}}}}
}
