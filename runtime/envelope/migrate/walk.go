package migrate

import (
	"github.com/envgen/envgen/runtime/envelope"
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
		if t.Form != shape.Map && t.ItemType(i) != nil {
			trail.Index(i)
			walk(t.ItemType(i), item, trail, visit)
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
		if m := memberOf(t, v); m != nil {
			return m.Type
		}
	}
	return nil
}

// memberOf returns the member of a union that v is, or nil. An object that is no member yet, since a
// key is still to be filled, counts as the one member that declares the most of its keys.
func memberOf(t *shape.Type, v *jsontree.Value) *shape.Member {
	candidates := t.Candidates(v)
	if len(candidates) > 1 {
		if read, problems := envelope.CheckValue(t, v, nil); problems == nil {
			return t.MemberOf(read)
		}
	}
	if len(candidates) > 0 || t.TagIn(v) != nil || !v.Is(jsontree.Object) {
		return t.MemberOf(v)
	}
	var closest *shape.Member
	most := -1
	for _, m := range t.Members {
		shared := 0
		for _, f := range m.Type.Resolve().Fields {
			if v.Get(f.Key) != nil {
				shared++
			}
		}
		switch {
		case m.NeedsTag():
		case shared > most:
			closest, most = m, shared
		case shared == most:
			closest = nil
		}
	}
	return closest
}

func narrowest(t *shape.Type, v *jsontree.Value) *shape.Type {
	for next := t; next != nil; next = narrow(t, v) {
		t = next
	}
	return t
}

func typeOfKey(t *shape.Type, key string) *shape.Type {
	switch index, isIndex := (shape.Step{Key: key}).Index(); {
	case t.Form == shape.Map:
		return t.Elem
	case t.Form == shape.Tuple && isIndex:
		return t.ItemType(index)
	}
	return t.ValueType(key)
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
