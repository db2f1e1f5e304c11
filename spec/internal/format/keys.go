package format

import "reflect"

// The structs are never filled. Their tags say which keys a spec has, and what an editor shows for each.

// Keys returns the keys of the mapping that the struct T describes. The loader allows exactly these.
func Keys[T any]() (keys []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if key := field.Tag.Get("json"); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// Spec is the top level.
type Spec struct {
	Envgen   int               `json:"envgen" jsonschema:"enum=1" jsonschema_description:"The version of the spec format."`
	Contract Text              `json:"contract" jsonschema_description:"The contract's name."`
	Version  string            `json:"version" jsonschema:"pattern=^\\d+\\.\\d+\\.\\d+([-+].+)?$" jsonschema_description:"The contract's version, as major.minor.patch."`
	Doc      Prose             `json:"doc" jsonschema_description:"What the contract is for."`
	Include  []Text            `json:"include" jsonschema_description:"More files of this contract, as paths or globs from this file's folder. Each has only kinds and types."`
	Imports  map[string]Import `json:"imports" jsonschema_description:"Other contracts, by the name that their types get here: common gives common.Finding."`
	Base     map[string]Field  `json:"base" jsonschema_description:"The fields that every kind starts with."`
	Kinds    map[string]Kind   `json:"kinds" jsonschema_description:"The sorts of envelope, by name."`
	Types    map[string]Type   `json:"types" jsonschema_description:"Types that fields refer to by name."`
	Targets  Targets           `json:"targets" jsonschema_description:"What envgen generate writes."`
	Listed
	Reply         string               `json:"reply" jsonschema:"enum=last_object,enum=last_json_fence,default=last_object" jsonschema_description:"Where the envelope is in a reply."`
	Within        Text                 `json:"within" jsonschema_description:"The key of a command result that may hold the envelope."`
	UnknownFields Policy               `json:"unknown_fields" jsonschema_description:"What becomes of keys that an object does not declare."`
	SelfReport    string               `json:"self_report" jsonschema_description:"The condition that holds when an envelope claims success, such as status == success."`
	Retries       Retries              `json:"retries" jsonschema_description:"How many corrections a phase may send."`
	Protected     []Text               `json:"protected" jsonschema_description:"Globs that no agent may change."`
	CustomGates   []Text               `json:"custom_gates" jsonschema_description:"The names of the gates that your program implements."`
	TestSuites    map[string]Suite     `json:"test_suites" jsonschema_description:"The test commands that the tests gates run, by name."`
	Release       Release              `json:"release" jsonschema_description:"Where releases are kept and served."`
	Migrations    map[string]Migration `json:"migrations" jsonschema_description:"The steps that carry stored envelopes to each major version, such as 2.0.0."`
	Schema        string               `json:"$schema" jsonschema_description:"The location of this schema, for editors."`
}

// Part is the top level of an included file. The schema of Spec admits it too.
type Part struct {
	Kinds  map[string]Kind `json:"kinds"`
	Types  map[string]Type `json:"types"`
	Schema string          `json:"$schema"`
}

// Import is an entry under imports.
type Import struct {
	Spec      Text   `json:"spec" jsonschema:"required" jsonschema_description:"The other contract's spec, its folder, or a folder that envgen get has filled."`
	GoPackage string `json:"go_package" jsonschema_description:"The import path of its Go package, if that is not the one of its folder."`
}

// named holds the keys of all that gets a name in Go.
type named struct {
	Doc    Prose  `json:"doc" jsonschema_description:"What it means. Prompts, schemas and Go comments show it."`
	GoName string `json:"go_name" jsonschema_description:"Its name in Go."`
}

// object holds the keys that kinds, types, fields and the members of unions share.
type object struct {
	Extends       Text              `json:"extends" jsonschema_description:"The kind or type to inherit from."`
	Fields        map[string]Field  `json:"fields" jsonschema_description:"The object's keys. A name that ends in ? may be absent."`
	Further       string            `json:"further" jsonschema_description:"A map such as map(int), which takes the keys beyond the fields."`
	UnknownFields Policy            `json:"unknown_fields" jsonschema_description:"What becomes of keys that this object does not declare."`
	Rules         map[string]Rule   `json:"rules" jsonschema_description:"Conditions across fields, by name."`
	Predicates    map[string]string `json:"predicates" jsonschema_description:"Conditions that become Go methods: run_halt gives IsRunHalt."`
}

// Composite holds the keys of an object or a union.
type Composite struct {
	object
	Tag   Tag                    `json:"tag" jsonschema_description:"The key that tells a union's members apart."`
	Match string                 `json:"match" jsonschema:"enum=one,enum=first" jsonschema_description:"For an object without a tag: whether exactly one member must fit it, or the first that fits is taken."`
	Union map[string]UnionMember `json:"union" jsonschema_description:"The union's members, each by its value of the tag, or by a name if there is no tag."`
}

// Tag is the value of tag.
type Tag struct {
	Key     Text   `json:"key" jsonschema:"required" jsonschema_description:"The key that tells the members apart."`
	Type    string `json:"type" jsonschema:"enum=string,enum=bool,enum=int,default=string" jsonschema_description:"The type of its values."`
	Default any    `json:"default" jsonschema_description:"The member that may leave the key out, or a list of them."`
}

// Kind is an entry under kinds.
type Kind struct {
	named
	Composite
	Gates      []Gate  `json:"gates" jsonschema_description:"The checks that must confirm the envelope's claims."`
	Writes     []Text  `json:"writes" jsonschema_description:"Globs that the agent may change. [] is read-only, and no key is anywhere."`
	SelfReport string  `json:"self_report" jsonschema_description:"This kind's own condition for a claim of success, or none."`
	Retries    Retries `json:"retries" jsonschema_description:"How many corrections a phase of this kind may send."`
}

// Choices holds the keys of an enum.
type Choices struct {
	Enum   Enum              `json:"enum" jsonschema_description:"The members: a list, or a mapping from each to its doc."`
	Groups map[string][]Text `json:"groups" jsonschema_description:"Named subsets of the enum, for conditions and Go methods."`
	Open   bool              `json:"open" jsonschema_description:"Whether a stored envelope may hold a member that a later version adds."`
}

// Constraints holds the keys that narrow a type which is written as text.
type Constraints struct {
	Pattern    Text    `json:"pattern" jsonschema_description:"A regular expression that means the same in Go and JavaScript."`
	Unique     bool    `json:"unique" jsonschema_description:"Whether a list's items must differ."`
	MultipleOf float64 `json:"multiple_of" jsonschema:"exclusiveMinimum=0" jsonschema_description:"What a number must be a multiple of."`
}

// Definition holds the keys that say what the values of a field or a named type are.
type Definition struct {
	Text string `json:"type" jsonschema_description:"A type such as string(1..72), int | null, Finding[], enum(a, b), map(any) or tuple(string, int)."`
	Composite
	Choices
	Constraints
	Nullable bool `json:"nullable" jsonschema_description:"Whether null is allowed too."`
}

// Type is an entry under types.
type Type struct {
	Definition
	named
	Example any    `json:"example" jsonschema_description:"The value that prompts show."`
	GoType  string `json:"go_type" jsonschema_description:"Its type in Go: a sized number, string, time.Time, time.Duration, any, or your own as import/path.Name."`
}

// Field is an entry under fields or base.
type Field struct {
	Type
	Default    any             `json:"default" jsonschema_description:"What an absent key reads as."`
	Optional   bool            `json:"optional" jsonschema_description:"Whether the key may be absent, as with a ? after its name."`
	Key        Text            `json:"key" jsonschema_description:"The JSON key, if it is not the field's name."`
	Deprecated Prose           `json:"deprecated" jsonschema_description:"What to use instead, or true."`
	GoOptional GoOptional      `json:"go_optional" jsonschema_description:"How Go holds the field if it is optional."`
	GoTags     map[string]Text `json:"go_tags" jsonschema_description:"Further struct tags, such as db: line_number."`
}

// GoOptional is the value of go_optional.
type GoOptional string

// JSONSchema lists the values.
func (GoOptional) JSONSchema() *schema {
	return &schema{Type: "string", Enum: []any{"wrapped", "pointer", "zero"}}
}

// UnionMember is an entry under union.
type UnionMember struct {
	named
	object
}

// EnumMember is an entry under enum.
type EnumMember struct {
	Doc    Prose  `json:"doc" jsonschema_description:"What the member means."`
	Action Prose  `json:"action" jsonschema_description:"What the reader should do about it."`
	GoName string `json:"go_name" jsonschema_description:"The name of its Go constant."`
}

// Rule is an entry under rules.
type Rule struct {
	When      string `json:"when" jsonschema_description:"The condition that decides whether the rule applies, such as state == BLOCKED."`
	Require   string `json:"require" jsonschema_description:"The condition that must hold if it does."`
	Otherwise string `json:"otherwise" jsonschema_description:"The condition that must hold if it does not."`
	Hint      Prose  `json:"hint" jsonschema_description:"What to tell an agent that broke the rule."`
}

// Retries holds the two budgets.
type Retries struct {
	Envelope int `json:"envelope" jsonschema:"minimum=0,default=3" jsonschema_description:"Corrections for a reply that is refused."`
	Gates    int `json:"gates" jsonschema:"minimum=0,default=2" jsonschema_description:"Corrections for a gate that fails."`
}

// Release is the value of release.
type Release struct {
	Dir     Text   `json:"dir" jsonschema_description:"The folder of releases, from the spec's folder."`
	BaseURL string `json:"base_url" jsonschema_description:"Where that folder is served."`
}

// Migration is an entry under migrations. Its other keys are old kinds, old types and base.
type Migration struct {
	NoMigration Steps `json:"no_migration" jsonschema_description:"Why no stored envelope of any kind can be migrated."`
}

// Steps is what a migration does to one kind or type.
type Steps struct {
	Move        map[string]Text `json:"move" jsonschema_description:"Each old path with its new one."`
	Fill        map[string]any  `json:"fill" jsonschema_description:"Each new path with the value that it gets where it is absent."`
	Replace     map[string]any  `json:"replace" jsonschema_description:"Each old path with a mapping from old values to new ones."`
	Drop        []Text          `json:"drop" jsonschema_description:"The old paths whose values are discarded."`
	Rename      Text            `json:"rename" jsonschema_description:"The kind's new name."`
	NoMigration Reasons         `json:"no_migration" jsonschema_description:"Why documents are refused: one reason, or one for each path or rule."`
}
