package gate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Type says how an option is written and checked.
type Type int

// The types of option. Each names the method of [Config] that reads it.
const (
	Flag      Type = iota // Flag
	Text                  // Text
	Folder                // Text: a folder of the worktree
	SuiteName             // Suites: an entry under test_suites
	Argv                  // Texts: a command and its arguments
	Patterns              // Texts: regular expressions
	Variables             // Variables
	Duration              // Command
	Field                 // Path: a field of the envelope
	Test                  // Test: a condition on the envelope
)

// Option is one key of a gate's entry in the spec.
type Option struct {
	Name string
	// Alias is another name for the option.
	Alias string
	Type  Type
	// Doc is the sentence that an editor shows.
	Doc      string
	Required bool
	// Revision is set for an option that came later than its gate.
	Revision int
	// Distinguishes marks an option by which two entries of one gate differ. An entry that differs from
	// an inherited one in no such option takes its place.
	Distinguishes bool

	// Usual is the path of a Field that is not given. The kind must have it, unless MayLackUsual is set.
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

// FieldType is a demand on the type of a field that a gate reads.
type FieldType struct {
	// Name completes the sentence "the field is not ...".
	Name  string
	Suits func(*shape.Type) bool
}

// The usual demands on a field. Each allows null beside the type.
var (
	Strings = FieldType{"a string or a list of strings", func(t *shape.Type) bool {
		if t = t.Resolve(); t.Form == shape.List {
			t = t.Elem
		}
		return isText(t)
	}}
	String = FieldType{"a string", isText}
	Number = FieldType{"a number", func(t *shape.Type) bool { return t.Admits(jsontree.Number) }}
)

func isText(t *shape.Type) bool {
	return t.Resolve().Form == shape.String || t.Resolve().Form == shape.Enum
}

// commonOptions are those that every gate takes, a consumer's own too.
var commonOptions = []Option{
	{Name: "when", Type: Test, Revision: 2, Doc: "The test that must hold for the envelope, or the gate does not run."},
	{Name: "warn", Type: Flag, Revision: 2, Doc: "Whether the gate's failed checks are only warnings."},
}

// AllOptions returns the gate's own options, and then those that every gate takes.
func (d *Definition) AllOptions() []Option { return slices.Concat(d.Options, commonOptions) }

// ValidateOption checks one option against the kind. A field that is missing gives a *shape.PathError.
func (c Config) ValidateOption(o Option) error {
	name := c.Gate.Name
	if value := c.Gate.Options[o.Name]; value != nil && !o.Type.admits(value) {
		return fmt.Errorf("the option %s of %s cannot be %v", o.Name, name, value)
	}
	switch o.Type {
	case Argv:
		if argv := c.Texts(o.Name); len(argv) == 0 || argv[0] == "" {
			return fmt.Errorf("%s needs %s, the command and its arguments", name, o.Name)
		}
	case Duration:
		if c.Gate.Timeout < 0 {
			return fmt.Errorf("%s has a negative timeout", name)
		}
	case Folder:
		return CheckFolder(c.Text(o.Name))
	case Variables:
		for _, variable := range slices.Sorted(maps.Keys(c.Variables(o.Name))) {
			if err := CheckVariable(variable); err != nil {
				return err
			}
		}
	case SuiteName:
		return c.checkSuite(o)
	case Patterns:
		for _, pattern := range c.Texts(o.Name) {
			if _, err := regexp.Compile(pattern); err != nil || pattern == "" {
				return fmt.Errorf("%s has a bad pattern: %w", name, cmp.Or(err, errors.New("it is empty")))
			}
		}
	case Field:
		if path := c.Path(o.Name); path != nil {
			return c.checkField(path, o.Holds)
		}
	case Test:
		for _, leaf := range c.Test(o.Name).Leaves() {
			if err := c.checkField(leaf.Path, suitsTest(leaf)); err != nil {
				return err
			}
		}
	}
	if o.Required && !c.Has(o.Name) {
		return fmt.Errorf("%s needs the option %s", name, o.Name)
	}
	return nil
}

// admits checks a value that a Go program put into shape.Gate.Options.
func (t Type) admits(value any) bool {
	switch value := value.(type) {
	case bool:
		return t == Flag
	case string:
		_, err := shape.ParsePath(value)
		return t == Text || t == Folder || t == SuiteName || t == Field && err == nil
	case []string, []any:
		return t == Patterns
	case map[string]string, map[string]any:
		return t == Variables
	}
	return false
}

// CheckFolder refuses a command's folder that is not in the worktree.
func CheckFolder(folder string) error {
	if folder != "" && (!filepath.IsLocal(folder) || strings.Contains(folder, `\`)) {
		return fmt.Errorf("%q is not a folder inside the worktree, written with / as in services/api", folder)
	}
	return nil
}

// CheckVariable refuses what cannot name a variable of the environment.
func CheckVariable(name string) error {
	if name == "" || strings.ContainsAny(name, "=\x00") {
		return fmt.Errorf("%q cannot name a variable; write NAME: value", name)
	}
	return nil
}

func (c Config) checkSuite(o Option) error {
	var names []string
	for _, suite := range c.Kind.Contract.TestSuites {
		names = append(names, suite.Name)
	}
	switch {
	case names == nil:
		return fmt.Errorf("%s needs a suite under test_suites, such as unit: {argv: [go, test, -json, ./...]}", c.Gate.Name)
	case len(c.Suites()) == 0:
		return fmt.Errorf("%s names the suite %q, but the suites are %s", c.Gate.Name, c.Text(o.Name), strings.Join(names, ", "))
	}
	return nil
}

// TypeError reports a field that a gate cannot read for its type.
type TypeError struct {
	gate string
	path shape.Path
	want string
}

func (e *TypeError) Error() string {
	return fmt.Sprintf("%s reads %s, which is not %s", e.gate, e.path, e.want)
}

func (c Config) checkField(path shape.Path, want FieldType) error {
	types, err := path.Types(c.Kind.Type)
	if err != nil {
		return fmt.Errorf("%s reads %s, but %w", c.Gate.Name, path, err)
	}
	if want.Suits != nil && slices.ContainsFunc(types, func(t *shape.Type) bool { return !want.Suits(t) }) {
		return &TypeError{c.Gate.Name, path, want.Name}
	}
	return nil
}

// suitsTest catches a usual test on a field that merely has the usual name.
func suitsTest(leaf *shape.Test) FieldType {
	return FieldType{"of a type that suits " + leaf.String(), func(t *shape.Type) bool {
		switch {
		case leaf.Op == shape.Empty:
			return t.AdmitsNull() || t.Admits(jsontree.Array) || t.Admits(jsontree.String) || t.Admits(jsontree.Object)
		case leaf.Op == shape.Equal && !leaf.Length:
			return slices.ContainsFunc(leaf.Values, func(v *jsontree.Value) bool { return t.Admits(v.Type) })
		}
		return true
	}}
}
