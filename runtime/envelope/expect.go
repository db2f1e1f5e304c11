package envelope

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Expect returns a kind that demands one value at a path such as unit.id. Its prompt, schema and
// parser all say so. The value is taken as encoding/json writes it, except that a string may spell
// a boolean, a number or a list.
func (k *Kind[T]) Expect(path string, value any) (*Kind[T], error) {
	kind := k.editable()
	place, want, err := expectation(kind, path, value)
	if err != nil {
		return nil, fmt.Errorf("expected value of %s: %w", path, err)
	}
	// Where the value would make the example break a rule, the legend alone has it.
	example := kind.Example.Clone()
	last := len(place) - 1
	if parent := place[:last].Select(example)[0]; parent.Is(jsontree.Object) {
		parent.Set(place[last].Key, want)
		if isValid(kind.Type, example, kind.Contract) {
			kind.Example = example
		}
	}
	test := &shape.Test{Op: shape.Equal, Path: place, Values: shape.Values{want}}
	root := *kind.Type.Resolve()
	root.Rules = append(slices.Clip(root.Rules), &shape.Rule{Name: shape.ExpectedValue, Require: test})
	kind.Type = shape.RefTo(&root)
	return k.edited(kind), nil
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
