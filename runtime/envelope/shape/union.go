package shape

import (
	"slices"
	"strconv"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Tag returns the value that a Union's tag has for this member, or nil if the union has no tag.
func (m *Member) Tag() *jsontree.Value {
	if object := m.Type.Resolve(); object.Tag != "" {
		return object.Fields[0].Type.Values[0]
	}
	return nil
}

// NeedsTag reports whether only an object with the union's tag can be this member.
func (m *Member) NeedsTag() bool {
	object := m.Type.Resolve()
	return object.Tag != "" && object.Fields[0].Required()
}

// OwnFields returns an Object's fields, without the tag that it has as the member of a Union.
func (t *Type) OwnFields() []*Field {
	if t.Tag != "" && len(t.Fields) > 0 {
		return t.Fields[1:]
	}
	return t.Fields
}

// TagIn returns the value of a Union's tag in v, or nil if v or the union has none.
func (t *Type) TagIn(v *jsontree.Value) *jsontree.Value {
	if t.Tag == "" {
		return nil
	}
	return v.Get(t.Tag)
}

// Tagged returns the member of a Union whose tag has the given value, or nil.
func (t *Type) Tagged(tag *jsontree.Value) *Member {
	switch {
	case t.TagType == Int:
		if n, ok := tag.Int(); ok {
			return t.Member(strconv.FormatInt(n, 10))
		}
	case t.TagType == Bool && tag.Is(jsontree.Bool), t.TagType == "" && tag.Is(jsontree.String):
		return t.Member(tag.Text)
	}
	return nil
}

// Candidates returns the members of a Union that v may be, going by its keys: the one that its tag
// names or, if it has no tag, each one whose required keys it has.
func (t *Type) Candidates(v *jsontree.Value) []*Member {
	if tag := t.TagIn(v); tag != nil {
		if m := t.Tagged(tag); m != nil {
			return []*Member{m}
		}
		return nil
	}
	if !v.Is(jsontree.Object) {
		return nil
	}
	present := make(map[string]bool, len(v.Members))
	for _, m := range v.Members {
		present[m.Key] = true
	}
	return slices.DeleteFunc(slices.Clone(t.Members), func(m *Member) bool {
		return slices.ContainsFunc(m.Type.Resolve().Fields, func(f *Field) bool { return f.Required() && !present[f.Key] })
	})
}

// MemberOf returns the member of a Union that a valid value is, or nil. Among several candidates it
// takes the one that the interpreter chose or, if the value does not come from the interpreter, the
// first that has a place for each of its keys.
func (t *Type) MemberOf(v *jsontree.Value) *Member {
	candidates := t.Candidates(v)
	if len(candidates) == 0 {
		// The interpreter checks a faulty object's rules as those of the member that was meant.
		if t.Tag == "" && v.Is(jsontree.Object) && 0 < v.Choice && int(v.Choice) <= len(t.Members) {
			return t.Members[v.Choice-1]
		}
		return nil
	}
	if len(candidates) > 1 {
		if i := int(v.Choice) - 1; i >= 0 && i < len(t.Members) && slices.Contains(candidates, t.Members[i]) {
			return t.Members[i]
		}
		if m := find(candidates, func(m *Member) bool { return m.Type.Resolve().hasPlacesFor(v) }); m != nil {
			return m
		}
	}
	return candidates[0]
}

// hasPlacesFor reports whether an Object keeps each key of v, and admits the JSON type of its value.
func (t *Type) hasPlacesFor(v *jsontree.Value) bool {
	return !slices.ContainsFunc(v.Members, func(m jsontree.Member) bool {
		if place := t.ValueType(m.Key); place != nil {
			return !place.Admits(m.Value.Type)
		}
		return t.Unknown != Keep
	})
}
