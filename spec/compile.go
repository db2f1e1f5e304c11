package spec

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/suggest"
	"github.com/envgen/envgen/spec/internal/syntax"
)

// testCompiler checks tests against the object or union that they look at.
type testCompiler struct {
	*draft
	owner *declaration
	// optOut is how a kind says that the test is not for it.
	optOut string
	node   *node
	failed bool
}

func (c *testCompiler) fail(offset int, code, format string, args ...any) *Diagnostic {
	c.failed = true
	return c.report(inside(c.node, offset), code, format, args...)
}

func (c *testCompiler) compile(parsed *parsedTest) *shape.Test {
	if parsed == nil {
		return nil
	}
	if parsed.Test == nil {
		c.failed = true
		return nil
	}
	c.node = parsed.node
	return c.test(parsed.Test)
}

func (c *testCompiler) test(written *syntax.Test) *shape.Test {
	test := &shape.Test{
		Op:         written.Op,
		Not:        written.Not,
		Quantifier: written.Quantifier,
		Path:       written.Path,
		Length:     written.Length,
	}
	c.spec.places[test] = inside(c.node, written.Offset)
	c.failed = c.failed || !c.mayInherit(c.owner, 1+len(written.Values))
	if c.inherited > maxInherited {
		return test
	}
	for _, part := range written.Tests {
		test.Tests = append(test.Tests, c.test(part))
	}
	if written.Path == nil {
		return test
	}
	types := c.pathTypes(written.Path, written.PathOffset)
	if types == nil {
		return test
	}
	switch throughList := slices.Contains(written.Path, shape.Step{Each: true}); {
	case throughList && written.Quantifier == "":
		c.fail(written.Offset, "bad_test", "%s has a value for each item of a list", written.Path).
			hint("start the condition with some or every")
	case !throughList && written.Quantifier != "":
		d := c.fail(written.Offset, "bad_test", "%s needs a path with [] in it", written.Quantifier).hint("remove it")
		if admits(types, jsontree.Array) {
			d.hint("did you mean %s[]?", written.Path)
		}
	default:
		c.operation(test, written, types)
	}
	return test
}

// pathTypes returns nil if the path leads nowhere, or to something flawed.
func (c *testCompiler) pathTypes(path shape.Path, offset int) []*shape.Type {
	types, err := path.Types(c.owner.t)
	if c.meetsFlaw(c.owner.t, path, err) {
		c.failed = true
		return nil
	}
	if cause, ok := errors.AsType[*shape.PathError](err); ok {
		if len(cause.At) > 0 && strings.HasPrefix(c.node.Text[offset:], cause.At.String()+".") {
			offset += len(cause.At.String()) + 1
		}
		d := c.fail(offset, "unknown_field", "%s", pathMessage(c.owner, cause))
		d.Hint = c.pathHint(c.owner.t, cause)
		if c.optOut != "" && len(cause.At) == 0 && suggest.Closest(cause.Step.Key, cause.Known) == "" {
			d.hint("add the field, or give the kind a condition of its own or %s", c.optOut)
		}
	}
	return types
}

// meetsFlaw reports whether a path ends at a flawed type, or gets lost in one.
func (d *draft) meetsFlaw(root *shape.Type, path shape.Path, err error) bool {
	if len(d.flawed) == 0 {
		return false
	}
	cause, lost := errors.AsType[*shape.PathError](err)
	if lost {
		path = cause.At
	}
	types, _ := path.Types(root)
	return slices.ContainsFunc(types, func(t *shape.Type) bool {
		t = t.Resolve()
		if !lost && t.Form == shape.List {
			t = t.Elem.Resolve()
		}
		return d.flawed[t] || slices.ContainsFunc(t.Objects(), func(object *shape.Type) bool { return d.flawed[object] })
	})
}

func pathMessage(owner *declaration, cause *shape.PathError) string {
	if len(cause.At) > 0 {
		return cause.Error()
	}
	name := cmp.Or(owner.t.Name, owner.t.GoName)
	if owner.kind != nil {
		name = "the kind " + owner.kind.Name
	}
	return name + " has no field " + jsontree.PathKey(cause.Step.Key)
}

func (r *reporter) pathHint(root *shape.Type, cause *shape.PathError) string {
	types, _ := cause.At.Types(root)
	switch form := types[0].Resolve().Form; {
	case cause.Step.Each && form != shape.Any && form != shape.Either && form != shape.Map:
		return "remove the []"
	case form == shape.List:
		return "did you mean " + append(slices.Clone(cause.At), shape.Step{Each: true}, cause.Step).String() + "?"
	case form != shape.Object && form != shape.Union:
		return "a path goes only through objects, unions and lists"
	}
	seen := map[string]bool{}
	known := slices.DeleteFunc(cause.Known, func(key string) bool {
		defer func() { seen[key] = true }()
		return seen[key]
	})
	return r.choose(cause.Step.Key, "its fields", known)
}

func admits(types []*shape.Type, jsonTypes ...jsontree.Type) bool {
	return slices.ContainsFunc(types, func(t *shape.Type) bool { return slices.ContainsFunc(jsonTypes, t.Admits) })
}

func (c *testCompiler) operation(test *shape.Test, written *syntax.Test, types []*shape.Type) {
	path := written.Path
	if written.Length {
		switch {
		case !admits(types, jsontree.String, jsontree.Array):
			c.fail(written.PathOffset, "bad_test", "%s is neither a string nor a list, so it has no length", path).
				hint("for a map, write is empty")
			return
		case test.Op == shape.Empty || test.Op == shape.Present || test.Op == shape.Matches || written.Group.Text != "":
			c.fail(written.OpOffset, "bad_test", "a length can only be compared with a number").
				hint("write one such as length(%s) > 0", path)
			return
		}
		types = []*shape.Type{{Form: shape.Int, Min: "0"}}
	}
	switch {
	case test.Op == shape.Present:
	case test.Op == shape.Empty:
		if !admits(types, jsontree.Null, jsontree.String, jsontree.Array, jsontree.Object) &&
			alwaysPresent(c.owner.t, path) {
			c.fail(written.OpOffset, "bad_test", "%s is never empty, since 0 and false are not", path).
				hint("compare it with ==")
		}
	case test.Op == shape.Matches:
		if !admits(types, jsontree.String) {
			d := c.fail(written.OpOffset, "bad_test", "%s is not a string, so no pattern matches it", path)
			d.Hint = listHint(types, path)
		}
		operand := written.Values[0]
		test.Pattern = c.compilePattern(operand.JSON.Text, func(int) place { return inside(c.node, operand.Offset) })
		c.failed = c.failed || test.Pattern == nil
	case written.Group.Text != "":
		c.group(test, written.Group, types)
	case test.Op == shape.Equal:
		for _, operand := range written.Values {
			test.Values = append(test.Values, c.value(operand, written, types))
		}
	case !admits(types, jsontree.Number):
		c.fail(written.OpOffset, "bad_test", "%s needs a number, and %s is not one", test.Op, path).
			hint("compare length(%s), or list the values with in [a, b]", path)
	default:
		operand := written.Values[0]
		bound, _ := jsontree.Parse(operand.Text)
		if _, ok := bound.Float(); !ok {
			c.fail(operand.Offset, "bad_test", "%s needs a number here", test.Op).
				hint("a condition compares a field with a fixed value")
		}
		test.Values = shape.Values{bound}
	}
}

func listHint(types []*shape.Type, path shape.Path) string {
	if types[0].Resolve().Form == shape.List {
		return "to test its items, write some " + path.String() + "[]"
	}
	return ""
}

func alwaysPresent(t *shape.Type, path shape.Path) bool {
	for _, step := range path {
		if t.AdmitsNull() {
			return false
		}
		t = t.Resolve()
		if step.Each && t.Form == shape.List {
			t = t.Elem
		} else if f := t.Field(step.Key); f != nil && !f.Optional {
			t = f.Type
		} else {
			return false
		}
	}
	return true
}

func (c *testCompiler) group(test *shape.Test, name syntax.Word, types []*shape.Type) {
	var known []string
	for _, t := range types {
		for _, group := range t.Resolve().Groups {
			known = append(known, group.Name)
			if group.Name != name.Text {
				continue
			}
			for _, member := range group.Members {
				test.Values = append(test.Values, jsontree.NewString(member))
			}
			test.Group = name.Text
			c.failed = c.failed || !c.mayInherit(c.owner, len(group.Members))
			return
		}
	}
	c.fail(name.Offset, "unknown_group", "the type of %s has no group %s", test.Path, quote(name.Text)).Hint =
		cmp.Or(c.choose(name.Text, "its groups", known), "declare it under the enum's groups, or write in [a, b]")
}

// value reads what a path is compared with, which must be one of its values.
func (c *testCompiler) value(operand syntax.Operand, written *syntax.Test, types []*shape.Type) *jsontree.Value {
	v := operand.JSON
	if v == nil {
		v = bareValue(operand.Text, func(jsonType jsontree.Type) bool { return admits(types, jsonType) })
	}
	var problem string
	for _, t := range types {
		_, problems := envelope.CheckValue(t, v, c.spec.Contract)
		if len(problems) == 0 {
			c.refuseFieldName(operand, t)
			return v
		}
		problem = cmp.Or(problem, problems[0].Message)
	}
	subject := written.Path.String()
	if written.Length {
		subject = "a length"
	}
	d := c.fail(operand.Offset, "bad_test", "%s can never be this value: %s", subject, problem)
	switch t := types[0].Resolve(); {
	case v.Type == jsontree.Null:
		d.hint("it cannot be null; test it with is present or is empty")
	case t.Form == shape.Enum && slices.ContainsFunc(t.Groups, func(g *shape.Group) bool { return g.Name == v.Text }):
		d.hint("%s is a group; write in %[1]s", v.Text)
	default:
		d.Hint = cmp.Or(memberHint(types, v), listHint(types, written.Path))
	}
	return v
}

// refuseFieldName catches a == b, which reads as two fields but would compare a with the text "b".
func (c *testCompiler) refuseFieldName(operand syntax.Operand, t *shape.Type) {
	if form := t.Resolve().Form; operand.JSON != nil || form != shape.String && form != shape.Any {
		return
	}
	if path, err := shape.ParsePath(operand.Text); err == nil && !isJSON(operand.Text) {
		if _, err := path.Types(c.owner.t); err == nil {
			c.fail(operand.Offset, "bad_test", "a condition cannot compare two fields").
				hint("for the text itself, write %s", quote(operand.Text))
		}
	}
}

func memberHint(types []*shape.Type, v *jsontree.Value) string {
	var known []string
	for _, t := range types {
		for _, member := range t.Resolve().Members {
			known = append(known, member.Value)
		}
		for _, value := range t.Resolve().Values {
			known = append(known, value.Text)
		}
	}
	if meant := suggest.Closest(v.Text, known); meant != "" && v.Type == jsontree.String {
		return "did you mean " + jsontree.PathKey(meant) + "?"
	}
	return ""
}
