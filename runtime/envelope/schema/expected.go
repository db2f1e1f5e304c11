package schema

import (
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// withExpectedConstants turns each expected value into a required constant. A provider cannot
// enforce the rule that stands for it, and can enforce that.
func withExpectedConstants(kind *shape.Kind) *shape.Kind {
	pinned := *kind
	for _, rule := range kind.Type.Resolve().Rules {
		if rule.Name != shape.ExpectedValue || rule.Require.Values[0].Type >= jsontree.Array {
			continue
		}
		values := rule.Require.Values
		pin := func(t *shape.Type) *shape.Type {
			if !canBe(t, values[0]) {
				return t // This is another member of a union, which only the rule keeps out.
			}
			return &shape.Type{Form: shape.Const, Values: values, Doc: t.Resolve().Doc}
		}
		require := func(f *shape.Field) {
			f.Optional = false
			f.Default = nil
		}
		pinned.Type = rule.Require.Path.Replace(pinned.Type, pin, require)
	}
	return &pinned
}

func canBe(t *shape.Type, v *jsontree.Value) bool {
	if resolved := t.Resolve(); resolved.Form == shape.Const && v.Type != jsontree.Null {
		return resolved.Values.Contains(v)
	}
	return t.Admits(v.Type)
}
