package gate

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// ownField returns the field of a gate in which an option is kept, or nil for one that is kept in
// Options. Tests and the options of the first release have fields of their own.
func ownField(g *shape.Gate, option string) any {
	return map[string]any{
		"field": &g.Field, "allow_unchanged": &g.AllowUnchanged, "argv": &g.Argv, "timeout": &g.Timeout,
		"approved": &g.Approved, "blocking": &g.Blocking, "findings": &g.Unmet, "when": &g.When, "warn": &g.Warn,
	}[option]
}

// Set gives a gate an option. The value has the Go type that the option's method of [Config] returns.
func Set(g *shape.Gate, option string, value any) {
	if field := ownField(g, option); field != nil {
		reflect.ValueOf(field).Elem().Set(reflect.ValueOf(value))
		return
	}
	if path, ok := value.(shape.Path); ok {
		value = path.String()
	}
	if g.Options == nil {
		g.Options = map[string]any{}
	}
	g.Options[option] = value
}

func (c Config) value(option string) any {
	if field := ownField(&c.Gate, option); field != nil {
		return reflect.ValueOf(field).Elem().Interface()
	}
	return c.Gate.Options[option]
}

func (c Config) option(name string) Option {
	if i := slices.IndexFunc(c.Definition.Options, func(o Option) bool { return o.Name == name }); i >= 0 {
		return c.Definition.Options[i]
	}
	return Option{}
}

// Has reports whether an option was given, as more than its zero value.
func (c Config) Has(option string) bool {
	value := c.value(option)
	return value != nil && !reflect.ValueOf(value).IsZero()
}

// Flag reads an option that is true or false.
func (c Config) Flag(option string) bool {
	flag, _ := c.value(option).(bool)
	return flag
}

// Text reads an option that is text.
func (c Config) Text(option string) string {
	text, _ := c.value(option).(string)
	return text
}

// Texts reads an option that is a list.
func (c Config) Texts(option string) []string {
	texts, _ := c.value(option).([]string)
	fromJSON, _ := c.value(option).([]any)
	for _, item := range fromJSON {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

// Variables reads an option that maps names to values.
func (c Config) Variables(option string) map[string]string {
	if variables, ok := c.value(option).(map[string]string); ok {
		return variables
	}
	fromJSON, _ := c.value(option).(map[string]any)
	variables := make(map[string]string, len(fromJSON))
	for name, value := range fromJSON {
		variables[name] = fmt.Sprint(value)
	}
	return variables
}

// Path returns the field that an option points at, or its usual one. It is nil if there is neither.
func (c Config) Path(option string) shape.Path {
	if path, _ := c.value(option).(shape.Path); path != nil {
		return path
	}
	if path, err := shape.ParsePath(c.Text(option)); err == nil {
		return path
	}
	o := c.option(option)
	usual, err := shape.ParsePath(o.Usual)
	if err == nil && o.MayLackUsual && c.Kind != nil {
		_, err = usual.Types(c.Kind.Type)
	}
	if err != nil {
		return nil
	}
	return usual
}

// Test returns the test of an option, or its usual one. It is nil if there is neither.
func (c Config) Test(option string) *shape.Test {
	if test, _ := c.value(option).(*shape.Test); test != nil {
		return test
	}
	return c.option(option).UsualTest
}

// Suites returns the suite that the option suite names, or else all of the contract's.
func (c Config) Suites() []shape.Suite {
	name := c.Text("suite")
	return slices.DeleteFunc(slices.Clone(c.Kind.Contract.TestSuites), func(s shape.Suite) bool { return name != "" && s.Name != name })
}

// Settings writes the options that pass keep as one text, with the usual values filled in. Two
// entries of a gate do the same if their settings are equal.
func (c Config) Settings(keep func(Option) bool) string {
	var text strings.Builder
	text.WriteString(c.Gate.Name)
	for _, o := range c.Definition.AllOptions() {
		value := c.value(o.Name)
		switch {
		case !keep(o):
			continue
		case o.Type == Field:
			value = c.Path(o.Name).String()
		case o.Type == Test && c.Test(o.Name) != nil:
			value = c.Test(o.Name).String()
		case !c.Has(o.Name):
			value = ""
		case o.Type == Duration:
			value = value.(time.Duration).String()
		case o.Type == Flag:
			value = "true"
		}
		fmt.Fprintf(&text, " %s=%q", o.Name, value)
	}
	return text.String()
}
