package migrate

import (
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// walk visits a document beside its type, parents first. A value is visited once for each type that
// describes it, such as a union and then its member. The value need not be valid.
func walk(t *shape.Type, v *jsontree.Value, trail *jsontree.Trail, visit func(*shape.Type, *jsontree.Value)) {
	if v.Is(jsontree.Null) {
		return
	}
	for next := t; next != nil; next = narrow(t, v) {
		t = next
		visit(t, v)
	}
	for i, item := range v.Items {
		if t.Form == shape.List {
			trail.Index(i)
			walk(t.Elem, item, trail, visit)
			trail.Back()
		}
	}
	for _, m := range v.Members {
		if inner := typeOfKey(t, m.Key); inner != nil {
			trail.Key(m.Key)
			walk(inner, m.Value, trail, visit)
			trail.Back()
		}
	}
}

func eachChild(v *jsontree.Value, trail *jsontree.Trail, visit func(*jsontree.Value, *jsontree.Trail)) {
	for i, item := range v.Items {
		trail.Index(i)
		visit(item, trail)
		trail.Back()
	}
	for _, m := range v.Members {
		trail.Key(m.Key)
		visit(m.Value, trail)
		trail.Back()
	}
}

// narrow returns the type that says more about v than t does, or nil.
func narrow(t *shape.Type, v *jsontree.Value) *shape.Type {
	switch t.Form {
	case shape.Ref:
		return t.Target
	case shape.Either:
		return t.Option(v.Type)
	case shape.Union:
		if tag := v.Get(t.Tag); tag.Is(jsontree.String) && t.Member(tag.Text) != nil {
			return t.Member(tag.Text).Type
		}
	}
	return nil
}

func narrowest(t *shape.Type, v *jsontree.Value) *shape.Type {
	for next := t; next != nil; next = narrow(t, v) {
		t = next
	}
	return t
}

func typeOfKey(t *shape.Type, key string) *shape.Type {
	if t.Form == shape.Map {
		return t.Elem
	}
	if f := t.Field(key); f != nil {
		return f.Type
	}
	return nil
}

// slot is a place for a value: an item of a list or a member of an object. While steps run, a slot
// whose value was taken holds nil, so that its neighbours keep their positions.
type slot struct {
	parent *jsontree.Value
	index  int
}

func (s slot) inList() bool { return s.parent.Type == jsontree.Array }

func (s slot) value() **jsontree.Value {
	if s.inList() {
		return &s.parent.Items[s.index]
	}
	return &s.parent.Members[s.index].Value
}

func (s slot) key() string { return s.parent.Members[s.index].Key }

func size(v *jsontree.Value) int { return len(v.Items) + len(v.Members) }

// follow calls reach for each value along a path, with the part of the path that is still to go and
// the slots that each [] so far has stood for. The slot of v itself is at.
func follow(v *jsontree.Value, at slot, rest shape.Path, each []slot, reach func(v *jsontree.Value, at slot, rest shape.Path, each []slot)) {
	reach(v, at, rest, each)
	if len(rest) == 0 {
		return
	}
	for i := range size(v) {
		switch next := (slot{v, i}); {
		case rest[0].Each:
			follow(*next.value(), next, rest[1:], append(each[:len(each):len(each)], next), reach)
		case !next.inList() && next.key() == rest[0].Key:
			follow(*next.value(), next, rest[1:], each, reach)
		}
	}
}
