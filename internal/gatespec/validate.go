package gatespec

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Validate reports why the gate cannot run on envelopes of its kind.
func (c Config) Validate() error {
	for _, option := range c.Definition.AllOptions() {
		if err := c.ValidateOption(option); err != nil {
			return err
		}
	}
	if c.Definition.Validate != nil {
		return c.Definition.Validate(c)
	}
	return nil
}

// ValidateOption checks one option against the kind. A field that is missing gives a *shape.PathError.
func (c Config) ValidateOption(o Option) error {
	if err := c.checkValue(o); err != nil {
		return err
	}
	if o.Required && c.setting(o) == "" {
		return fmt.Errorf("%s needs the option %s", c.Gate.Name, o.Name)
	}
	return nil
}

func (c Config) checkValue(o Option) error {
	gate := c.Gate
	switch o.Type {
	case Choice:
		if value := c.setting(o); value != "" && !slices.Contains(o.Choices, value) {
			return fmt.Errorf("the option %s of %s is %s, not %q", o.Name, gate.Name, strings.Join(o.Choices, " or "), value)
		}
	case Argv:
		if len(gate.Argv) == 0 || gate.Argv[0] == "" {
			return fmt.Errorf("%s needs %s, the command and its arguments", gate.Name, o.Name)
		}
	case Duration:
		if gate.Timeout < 0 {
			return fmt.Errorf("%s has a negative timeout", gate.Name)
		}
	case Folder:
		return CheckFolder(gate.Dir)
	case Variables:
		for _, variable := range slices.Sorted(maps.Keys(gate.Env)) {
			if err := CheckVariable(variable); err != nil {
				return err
			}
		}
	case SuiteName:
		return c.checkSuite()
	case Patterns:
		return c.checkPatterns()
	case Field:
		if path := c.Path(o); path != nil {
			return c.checkField(path, o.Holds)
		}
	case Test:
		for _, leaf := range c.Test(o).Leaves() {
			if err := c.checkField(leaf.Path, suitsTest(leaf)); err != nil {
				return err
			}
		}
	}
	return nil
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

func (c Config) checkPatterns() error {
	for _, pattern := range c.Gate.Patterns {
		if pattern == "" {
			return fmt.Errorf("%s has a bad pattern: it is empty", c.Gate.Name)
		}
		if _, err := regexp.Compile(pattern); err != nil {
			return fmt.Errorf("%s has a bad pattern: %w", c.Gate.Name, err)
		}
	}
	return nil
}

func (c Config) checkSuite() error {
	var names []string
	for _, suite := range c.Kind.Contract.TestSuites {
		names = append(names, suite.Name)
	}
	switch {
	case names == nil:
		return fmt.Errorf("%s needs a suite under test_suites, such as unit: {argv: [go, test, -json, ./...]}", c.Gate.Name)
	case len(c.Suites()) == 0:
		return fmt.Errorf("%s names the suite %q, but the suites are %s", c.Gate.Name, c.Gate.Suite, strings.Join(names, ", "))
	}
	return nil
}

func (c Config) checkField(path shape.Path, want FieldType) error {
	types, err := path.Types(c.Kind.Type)
	if err != nil {
		return fmt.Errorf("%s reads %s, but %w", c.Gate.Name, path, err)
	}
	for _, t := range types {
		if want.Suits != nil && !want.Suits(t) {
			return fmt.Errorf("%s reads %s, which is not %s", c.Gate.Name, path, want.Name)
		}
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
