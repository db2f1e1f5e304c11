package gatespec

import (
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Type says how an option is written and checked.
type Type int

// The types of option, each with the Go type of the field that holds it.
const (
	Flag      Type = iota // bool, or *bool for a flag that is true unless it is given
	Text                  // string
	Choice                // string: one of the option's Choices
	Folder                // string: a folder of the worktree
	SuiteName             // string: an entry under test_suites
	Argv                  // []string: a command and its arguments
	Patterns              // []string: regular expressions
	Variables             // map[string]string
	Duration              // time.Duration
	Field                 // shape.Path: a field of the envelope
	Test                  // *shape.Test: a condition on the envelope
)

// Option is one key of a gate's entry in the spec.
type Option struct {
	Name string
	// Alias is another name for the option.
	Alias string
	// In returns a pointer to the field of a gate that holds the option.
	In   func(*shape.Gate) any
	Type Type
	// Doc is the sentence that an editor shows.
	Doc      string
	Required bool
	// Revision is set for an option that came later than its gate.
	Revision int
	// Distinguishes marks an option by which two entries of one gate differ. An entry that differs from
	// an inherited one in no such option takes its place.
	Distinguishes bool

	// Choices are the values of a Choice.
	Choices []string
	// Usual stands in for a Choice or a Field that is not given. The kind must have such a field,
	// unless MayLackUsual is set.
	Usual        string
	MayLackUsual bool
	// Holds says which types a Field may have.
	Holds FieldType

	// UsualTest stands in for a Test that is not given.
	UsualTest *shape.Test
	// Shorthand, if set, makes a Test of a bare field's name, as "%s == true" does.
	Shorthand string
	// AllowsNone lets a Test be written as none, which never holds.
	AllowsNone bool
	// Refuse returns what is wrong with a Test, and how to mend it. It sees the test before that is
	// compiled, so only its operation, its quantifier and the number of its parts.
	Refuse func(*shape.Test) (problem, hint string)
	// Fix says what to write when the kind lacks the fields of UsualTest.
	Fix string
}

// inField is Option.In for the option named field, which most gates have.
func inField(g *shape.Gate) any { return &g.Field }

// FieldType is a demand on the type of a field that a gate reads.
type FieldType struct {
	// Name completes the sentence "the field is not ...".
	Name  string
	Suits func(*shape.Type) bool
}

// The usual demands on a field. Each allows null beside the type.
var (
	oneString  = FieldType{"a string", isText}
	anyStrings = FieldType{"a string or a list of strings", func(t *shape.Type) bool {
		if t.Resolve().Form == shape.List {
			return isText(t.Resolve().Elem)
		}
		return isText(t)
	}}
	oneNumber = FieldType{"a number", func(t *shape.Type) bool { return t.Admits(jsontree.Number) }}
)

func isText(t *shape.Type) bool {
	return t.Resolve().Form == shape.String || t.Resolve().Form == shape.Enum
}
