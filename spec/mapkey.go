package spec

import (
	"github.com/envgen/envgen/internal/contract/pattern"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// numberKeys matches the keys of map(number, T): numbers as JSON writes them.
const numberKeys = `^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?$`

// checkMapKeys holds the key types of maps to what a JSON key can spell. It runs once references
// can be followed.
func (c *typeChecker) checkMapKeys() {
	seen := map[*shape.Type]bool{} // Inherited fields share their types.
	var visit func(*shape.Type)
	visit = func(t *shape.Type) {
		if t.Form == shape.Ref || seen[t] {
			return
		}
		seen[t] = true
		if t.Key != nil {
			c.checkKeyType(t)
		}
		for _, part := range t.Parts() {
			visit(part)
		}
		if t.Further != nil && t.Further.Key == nil {
			t.Unknown = shape.Ignore // No key is left to be unknown.
		} else if t.Further != nil && t.Unknown == shape.Ignore && !c.flawed[t] {
			c.checkOpenKeys(t)
		}
	}
	for _, t := range c.spec.Types {
		visit(t)
	}
}

// checkKeyType leaves a map without a key type if that admits every key, or has a mistake.
func (c *typeChecker) checkKeyType(t *shape.Type) {
	where := c.spec.places[t.Key]
	switch keys := t.Key.Resolve(); {
	case c.flawed[keys]:
	case t.Key.AdmitsNull():
		c.report(where, "bad_type", "a key cannot be null").hint("remove the null from the type of the keys")
	case keys.Form == shape.String && !keys.Constrained():
		c.goChoices.plainKeys = append(c.goChoices.plainKeys, plainKeys{t, t.Key})
	case keys.Form == shape.String, keys.Form == shape.Enum, keys.Form == shape.Int && keys.Keywords() == nil:
		return
	case keys.Form == shape.Number && !keys.Constrained():
		t.Key = &shape.Type{Form: shape.String, Pattern: pattern.MustCompile(numberKeys)}
		return
	default:
		c.report(where, "bad_type", "this type cannot be that of a map's keys").
			hint("use a string, an enum, an int with or without a range, or a plain number")
	}
	t.Key = nil
}

// checkOpenKeys looks at an object that ignores the keys which its further does not admit. A JSON
// Schema can say that only with a pattern, which then applies to the fields as well.
func (c *typeChecker) checkOpenKeys(object *shape.Type) {
	const hint = "remove unknown_fields: ignore, so that other keys are refused"
	where := c.spec.places[object.Further]
	if keys := object.Further.Key.Resolve(); keys.Form != shape.String || keys.Min+keys.Max != "" {
		c.report(where, "conflicting_keys",
			"where other keys are ignored, the further keys must be told by a pattern alone").
			hint(hint)
		return
	}
	for _, f := range object.Fields {
		if object.Further.AdmitsKey(f.Key) {
			c.report(where, "conflicting_keys",
				"where other keys are ignored, the pattern of the further keys must not match the field %s", quote(f.Key)).
				hint(hint)
			return
		}
	}
}
