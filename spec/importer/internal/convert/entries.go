package convert

import (
	"cmp"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/logic"
)

// entries returns the map that holds the keys which f does not mention, or nil if there can be none.
// With open, f leaves alone the keys that the map does not admit.
func (c *converter) entries(f *logic.Formula) (t *shape.Type, open bool) {
	values, keys := c.otherValues(f), c.keyType(f)
	patterned := slices.DeleteFunc(slices.Clone(f.Conjuncts()), func(part *logic.Formula) bool { return part.Op != logic.Others || part.Pattern == nil })
	if len(patterned) == 1 && (keys == nil || keys.Resolve().Form == shape.String && keys.Resolve().Pattern == nil) {
		pattern, matching := patterned[0].Pattern, patterned[0].Child.Set()
		closed := slices.ContainsFunc(f.Conjuncts(), func(part *logic.Formula) bool { return part.Op == logic.Others && part.ForbidsAllBut(pattern) })
		open = !closed && keys == nil && values == logic.Everything && matching != logic.Everything && c.typeOf(matching) != nil &&
			!slices.ContainsFunc(c.keys(f), pattern.Matches)
		if closed || open {
			lengths := cmp.Or(keys, anyKey).Resolve()
			keys = &shape.Type{Form: shape.String, Min: lengths.Min, Max: lengths.Max, Pattern: pattern}
			values = c.JoinSets(logic.And, values, matching)
		}
	}
	elem := c.typeOf(values)
	if elem == nil {
		return nil, false
	}
	return &shape.Type{Form: shape.Map, Key: keys, Elem: elem}, open
}

var anyKey = &shape.Type{Form: shape.String}

// keyType returns a type that holds the keys which f does not mention, or nil for any key.
func (c *converter) keyType(f *logic.Formula) *shape.Type {
	set := logic.Nothing
	set[jsontree.String] = logic.True
	for _, part := range f.Conjuncts() {
		switch part.Op {
		case logic.NumberKeys:
			return c.numberKeys(part.Child.Set())
		case logic.Names:
			set[jsontree.String] = c.Join(logic.And, set[jsontree.String], c.withoutKeys(part.Child.Set()[jsontree.String], f))
		}
	}
	if _, finite := c.Finite(set[jsontree.String], jsontree.String); finite {
		return nil // Each of the keys becomes a field.
	}
	t := c.typeOf(set)
	if t == nil || t.Resolve().Form != shape.String || !t.Resolve().Constrained() {
		return nil
	}
	return t
}

// withoutKeys drops the alternatives of names that merely list keys which the object mentions.
func (c *converter) withoutKeys(names, object *logic.Formula) *logic.Formula {
	if names.Op != logic.Or {
		return names
	}
	mentioned := c.keys(object)
	return c.Join(logic.Or, slices.DeleteFunc(slices.Clone(names.Parts), func(part *logic.Formula) bool {
		return part.Op == logic.Values && !slices.ContainsFunc(part.Values, func(v *jsontree.Value) bool { return !slices.Contains(mentioned, v.Text) })
	})...)
}

// numberKeys returns as much of a type of numbers as a map's keys can have.
func (c *converter) numberKeys(set logic.Set) *shape.Type {
	if t := c.typeOf(set); t != nil && t.Resolve().Form == shape.Int {
		return &shape.Type{Form: shape.Int, Min: t.Resolve().Min, Max: t.Resolve().Max}
	}
	return &shape.Type{Form: shape.Number}
}

const noKeyPatterns = "a spec gives all the keys that it does not declare one type of key and one type of value; " +
	"use one pattern with additionalProperties: false, or a list of objects"

// entriesTest returns always if every entry of a map meets an atom that is about all keys, and
// otherwise why a spec cannot say the atom.
func (c *converter) entriesTest(f *logic.Formula, t *shape.Type) *shape.Test {
	keys := cmp.Or(t.Key, anyKey)
	switch spellsNumbers := keys.Admits(jsontree.Number); {
	case f.Op == logic.NumberKeys && !spellsNumbers:
		return c.obstacle(f, noKeyPatterns)
	case f.Op == logic.NumberKeys, f.Op == logic.Names && !spellsNumbers:
		return c.whole(f, keys, noKeyPatterns)
	case f.Op == logic.Names:
		return c.whole(f, anyKey, noKeyPatterns)
	case f.Spares(keys.Resolve().Pattern):
		return always
	case !f.CoversRest():
		return c.whole(f, t.Elem, noKeyPatterns)
	case f.Child.Set() == logic.Nothing:
		return c.obstacle(f, "a rule cannot refuse unknown keys")
	}
	return c.whole(f, t.Elem, "a rule cannot look at the keys that an object does not declare")
}

// undeclaredTest is entriesTest for the keys that an object has beyond its fields.
func (c *converter) undeclaredTest(f *logic.Formula, o *object) *shape.Test {
	switch {
	case o.isClosed():
		return always
	case o.Further == nil:
		return c.entriesTest(f, anyMap)
	case o.Further.Key == nil || o.Unknown == shape.Reject:
		return c.entriesTest(f, o.Further)
	case f.Pattern != nil && f.Pattern.Source == o.Further.Key.Pattern.Source:
		return c.entriesTest(f, o.Further) // The atom is about none of the keys that are ignored.
	}
	return c.entriesTest(f, anyMap)
}
