package format

import (
	"github.com/invopop/jsonschema"

	"github.com/envgen/envgen/internal/gatespec"
)

// Gate is an item under gates.
type Gate struct{}

// JSONSchema admits a name alone, or a mapping from one name to its options. Any name that is not
// built in is that of a custom gate.
func (Gate) JSONSchema() *schema {
	s := &schema{
		Properties:           jsonschema.NewProperties(),
		AdditionalProperties: optionsOf(gatespec.Custom),
		MaxProperties:        new(uint64(1)),
	}
	for _, definition := range gatespec.All {
		s.Properties.Set(definition.Name, optionsOf(definition))
	}
	s.Examples = keysOf(s)
	return admit(s, "string", "object")
}

func optionsOf(definition *gatespec.Definition) *schema {
	s := &schema{
		Type:                 "object",
		Description:          definition.Doc,
		Properties:           jsonschema.NewProperties(),
		AdditionalProperties: jsonschema.FalseSchema,
	}
	for _, o := range definition.AllOptions() {
		value := valueOf(o)
		value.Description = o.Doc
		if o.Usual != "" {
			value.Default = o.Usual
		}
		s.Properties.Set(o.Name, value)
		if o.Required {
			s.Required = append(s.Required, o.Name)
		}
		if o.Alias != "" {
			alias := valueOf(o)
			alias.Description = "Another name for " + o.Name + "."
			s.Properties.Set(o.Alias, alias)
		}
	}
	allowEmptyMappings(s)
	return s
}

func valueOf(o gatespec.Option) *schema {
	switch o.Type {
	case gatespec.Choice:
		s := &schema{Type: "string"}
		for _, choice := range o.Choices {
			s.Enum = append(s.Enum, choice)
		}
		return s
	case gatespec.Flag:
		return &schema{Type: "boolean"}
	case gatespec.Text, gatespec.Folder, gatespec.SuiteName:
		return ref("Text")
	case gatespec.Argv:
		return &schema{Type: "array", Items: ref("Text"), MinItems: new(uint64(1))}
	case gatespec.Patterns:
		return &schema{Type: "array", Items: ref("Text")}
	case gatespec.Variables:
		return &schema{Type: "object", AdditionalProperties: ref("Text")}
	}
	return &schema{Type: "string"}
}

// Suite is an entry under test_suites.
type Suite struct {
	Argv     []Text          `json:"argv" jsonschema:"required,minItems=1" jsonschema_description:"The command and its arguments. {report} stands for the file to write the report to."`
	Dir      Text            `json:"dir" jsonschema_description:"The folder of the worktree to run in."`
	Env      map[string]Text `json:"env" jsonschema_description:"Variables to set."`
	Timeout  string          `json:"timeout" jsonschema_description:"How long one run may take, such as 90s or 5m."`
	Report   Text            `json:"report" jsonschema_description:"A glob for the report files, if they are not at {report} or on stdout. With none, the exit status is the one result."`
	Baseline bool            `json:"baseline" jsonschema_description:"Whether every test that failed before the agent's work is excused."`
	Inputs   []Text          `json:"inputs" jsonschema_description:"Globs for the files that the suite depends on, besides its test files. A change to none of them runs no test."`
	Files    []Text          `json:"files" jsonschema_description:"Globs for the test files, in place of the usual ones."`
	Link     []Text          `json:"link" jsonschema_description:"Globs for the ignored paths that a copy of the worktree links to, and does not copy."`
}
