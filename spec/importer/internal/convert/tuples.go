package convert

import (
	"math"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/logic"
)

// itemsIfAlike returns what each item of a tuple may be, if that is the same for all. Such a tuple
// is a list. It has at most the given number of items.
func (c *converter) itemsIfAlike(f *logic.Formula, tuple []*logic.Node, most int64) (items logic.Set, alike bool) {
	if length := int64(len(tuple)); most <= length {
		tuple = tuple[:most]
	} else if i := slices.IndexFunc(f.Conjuncts(), func(part *logic.Formula) bool { return part.Op == logic.Items && part.Count == length }); i >= 0 {
		tuple = append(tuple, f.Conjuncts()[i].Child)
	} else {
		return logic.Everything, !slices.ContainsFunc(tuple, func(item *logic.Node) bool { return item.Set() != logic.Everything })
	}
	if len(tuple) == 0 {
		return logic.Nothing, true
	}
	return tuple[0].Set(), !slices.ContainsFunc(tuple, func(item *logic.Node) bool { return !jsontree.Equal(item.Value, tuple[0].Value) })
}

// itemAt bounds the values that f allows for the item at an index.
func (c *converter) itemAt(f *logic.Formula, index int64) logic.Set {
	return c.Bound(f, func(atom *logic.Formula) logic.Set {
		if atom.Op == logic.Item && atom.Count == index || atom.Op == logic.Items && atom.Count <= index {
			return atom.Child.Set()
		}
		return logic.Everything
	})
}

// tuple gives each of the first items a type of its own. It returns nil if no list can meet f.
func (c *converter) tuple(f *logic.Formula, count int64, unique bool) *shape.Type {
	t := c.declare(f, shape.Tuple)
	t.Unique = unique
	lo, hi := sizes(f)
	for index := range count {
		item := c.typeOf(c.itemAt(f, index))
		if item == nil {
			hi = index
			break
		}
		t.Items = append(t.Items, item)
	}
	if count = int64(len(t.Items)); hi > count {
		t.Elem = c.typeOf(c.itemAt(f, math.MaxInt64))
	}
	most := int64(math.MaxInt64) // A rule has to say any other bound on the rest.
	if t.Elem == nil {
		most, hi = count, count
	}
	if count == 0 || lo > hi {
		// The items may refer to t by now, so it has to stay a type.
		*t = shape.Type{Form: shape.List, Elem: anything, Max: "0"}
		delete(c.declared, f)
		return bounded(&shape.Type{Form: shape.List, Elem: anything}, lo, min(hi, count))
	}
	return shape.RefTo(bounded(t, min(lo, count), most))
}

// tupleTest is atomTest for the atoms that are about a tuple's items.
func (c *converter) tupleTest(f *logic.Formula, t *shape.Type) *shape.Test {
	const reason = "a rule cannot look inside a tuple"
	if f.Op == logic.Contains {
		return c.obstacle(f, reason)
	}
	if f.Op == logic.Item {
		return c.whole(f, t.ItemType(int(f.Count)), reason)
	}
	var tests []*shape.Test
	for _, item := range t.Items[min(f.Count, int64(len(t.Items))):] {
		tests = append(tests, c.whole(f, item, reason))
	}
	if t.Elem != nil {
		tests = append(tests, c.whole(f, t.Elem, reason))
	}
	return allOf(tests...)
}
