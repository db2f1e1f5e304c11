package diff

import (
	"github.com/envgen/envgen/internal/release/migration"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// A break of the documents is a break of the generated code too, and is listed only once.

// brokenNodes returns the fields and the types that the major changes so far are about or lie in.
func (c *comparison) brokenNodes() map[any]bool {
	broken := map[any]bool{}
	for _, change := range c.changes {
		if old := change.sides[older]; change.Bump == Major {
			broken[old.Field] = true
			broken[old.Type] = true
			for i := range old.Place {
				if outer := migration.TypeAt(old.Kind.Type, old.Place[:i]); outer != nil {
					broken[outer.Resolve()] = true
				}
			}
		}
	}
	return broken
}

// removedNodes returns what the major changes so far take away, with all that lies inside it.
func (c *comparison) removedNodes() map[any]bool {
	removed := map[any]bool{}
	var addType func(*shape.Type)
	addType = func(t *shape.Type) {
		if t == nil || removed[t] {
			return
		}
		removed[t] = true
		for _, m := range t.Members {
			removed[m] = true
		}
		for _, g := range t.Groups {
			removed[g] = true
		}
		for _, part := range append(t.Parts(), t.Target) {
			addType(part)
		}
	}
	for _, change := range c.changes {
		switch old := change.sides[older]; change.Sort {
		case KindRemoved:
			removed[old.Kind] = true
			addType(old.Type)
		case FieldRemoved:
			removed[old.Field] = true
			addType(old.Field.Type)
		case TypeChanged:
			addType(old.Type)
		case EnumMemberRemoved, UnionMemberRemoved, ConstChanged:
			if old.Member != nil {
				removed[old.Member] = true
				addType(old.Member.Type)
			}
		}
	}
	return removed
}
