package envelope

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// expectedValue is the name of the rules that Expect adds. A spec cannot spell it.
const expectedValue = "\x00expected"

// Expect returns a kind that demands one value at a path such as unit.id. Its prompt, schema and
// parser all say so. The value is taken as encoding/json writes it, except that a string may spell
// a boolean, a number or a list.
func (k *Kind[T]) Expect(path string, value any) (*Kind[T], error) {
	kind, schema := k.editable()
	place, want, err := expectation(kind, path, value)
	if err != nil {
		return nil, fmt.Errorf("expected value of %s: %w", path, err)
	}
	// Where the value would make the example break a rule, the legend alone has it.
	example := kind.Example.Clone()
	last := len(place) - 1
	if parent := place[:last].Select(example)[0]; parent.Is(jsontree.Object) {
		parent.Set(place[last].Key, want)
		if _, problems := CheckValue(kind.Type, example, kind.Contract); problems == nil {
			kind.Example = example
		}
	}
	test := &shape.Test{Op: shape.Equal, Path: place, Values: shape.Values{want}}
	root := *kind.Type.Resolve()
	root.Rules = append(slices.Clip(root.Rules), &shape.Rule{Name: expectedValue, Require: test})
	kind.Type = shape.RefTo(&root)
	if schema != nil {
		all := child(schema, "allOf", jsontree.Array)
		all.Items = append(all.Items, expectationSchema(test, place, kind.Type))
	}
	return k.edited(kind, schema), nil
}

func expectation(kind *shape.Kind, path string, value any) (shape.Path, *Document, error) {
	place, err := shape.ParsePath(path)
	if err != nil {
		return nil, nil, err
	}
	if slices.Contains(place, shape.Step{Each: true}) {
		return nil, nil, fmt.Errorf("the path goes through a list")
	}
	types, err := place.Types(kind.Type)
	if err != nil {
		return nil, nil, err
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil, nil, err
	}
	for _, t := range types {
		given, syntax := jsontree.Parse(string(text))
		if syntax != nil {
			return nil, nil, syntax
		}
		c := checker{contract: kind.Contract, reply: true, maxDepth: DefaultMaxDepth}
		want := c.document(t, given)
		refused := c.refusal(path)
		if refused == nil {
			return place, want, nil
		}
		err = fmt.Errorf("%s", refused.Problems[0])
	}
	return nil, nil, err
}

// expectationSchema demands the test's value at the rest of its path, unless a default gives it.
func expectationSchema(test *shape.Test, rest shape.Path, t *shape.Type) *Document {
	if len(rest) == 0 {
		return pair("const", test.Values[0])
	}
	var field *shape.Field
	for _, object := range t.Objects() {
		if f := object.Field(rest[0].Key); f != nil {
			field = f
		}
	}
	schema := pair("type", jsontree.NewString("object"))
	if field == nil {
		return schema
	}
	schema.Set("properties", pair(field.Key, expectationSchema(test, rest[1:], field.Type)))
	if !test.HoldsAt(rest[1:], field.Type, field.Default) {
		schema.Set("required", jsontree.NewArray(jsontree.NewString(field.Key)))
	}
	return schema
}
