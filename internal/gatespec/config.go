package gatespec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Config is one entry of a kind's list of gates, together with its definition.
type Config struct {
	Gate       shape.Gate
	Definition *Definition
	Kind       *shape.Kind
}

// Label names the gate in results.
func (c Config) Label() string { return cmp.Or(c.Gate.Label, c.Gate.Name) }

// Applies reports whether the gate runs for an envelope, which its option when decides.
func (c Config) Applies(document *jsontree.Value) bool {
	return c.Gate.When == nil || c.Gate.When.Holds(c.Kind.Type, document)
}

// Commands lists the runs of programs that the gate may make in one turn.
func (c Config) Commands() []Command {
	if c.Definition.Commands == nil {
		return nil
	}
	return c.Definition.Commands(c)
}

// Describe says when the gate passes, with what when and warn make of that.
func (c Config) Describe(code func(string) string) string {
	text := c.Definition.Describe(c, code)
	if c.Gate.When != nil {
		text += " This is checked only if " + code(c.Gate.When.String()) + "."
	}
	if c.Gate.Warn {
		text += " A failure is only a warning."
	}
	return text
}

// Revision is that of the oldest runtime that knows the gate and all the options that it is given.
func (c Config) Revision() int {
	revision := c.Definition.Revision
	for _, option := range c.Definition.AllOptions() {
		if c.setting(option) != "" {
			revision = max(revision, option.Revision)
		}
	}
	return revision
}

// Field returns the path that the option named field gives, or its usual one. It is nil if there is neither.
func (c Config) Field() shape.Path {
	i := slices.IndexFunc(c.Definition.Options, func(o Option) bool { return o.Name == "field" })
	if i < 0 {
		return nil
	}
	return c.Path(c.Definition.Options[i])
}

// Path returns the path that a [Field] option gives, or its usual one. It is nil if there is neither.
func (c Config) Path(o Option) shape.Path {
	if given := *o.In(&c.Gate).(*shape.Path); given != nil {
		return given
	}
	usual, err := shape.ParsePath(o.Usual)
	if err == nil && o.MayLackUsual && c.Kind != nil {
		_, err = usual.Types(c.Kind.Type)
	}
	if err != nil {
		return nil
	}
	return usual
}

// Test returns the test that a [Test] option gives, or its usual one. It is nil if there is neither.
func (c Config) Test(o Option) *shape.Test {
	return cmp.Or(*o.In(&c.Gate).(**shape.Test), o.UsualTest)
}

// Settings writes the options that pass keep as one text, with the usual values filled in. Two
// entries of a gate do the same if their settings are equal.
func (c Config) Settings(keep func(Option) bool) string {
	var text strings.Builder
	text.WriteString(c.Gate.Name)
	for _, option := range c.Definition.AllOptions() {
		if keep(option) {
			fmt.Fprintf(&text, " %s=%q", option.Name, c.setting(option))
		}
	}
	return text.String()
}

// setting writes the value of one option. It is empty for an option that asks nothing of the gate.
func (c Config) setting(o Option) string {
	switch value := o.In(&c.Gate).(type) {
	case *bool:
		return textIf(*value, "true")
	case **bool:
		return textIf(*value != nil && !**value, "false")
	case *string:
		return textIf(*value != o.Usual, *value)
	case *[]string:
		return textIf(len(*value) > 0, fmt.Sprintf("%q", *value))
	case *map[string]string:
		return textIf(len(*value) > 0, fmt.Sprintf("%q", *value))
	case *time.Duration:
		return textIf(*value != 0, value.String())
	case *shape.Path:
		return c.Path(o).String()
	case **shape.Test:
		if test := c.Test(o); test != nil {
			return test.String()
		}
	}
	return ""
}

func textIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
