package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

var openObject = &shape.Type{Form: shape.Object, Unknown: shape.Keep}

// asObject returns t if it is an object. In a schema, so is a map: it has no properties yet.
func (c *comparison) asObject(t *shape.Type) *shape.Type {
	switch {
	case t.Form == shape.Object:
		return t
	case !c.Schemas || t.Form != shape.Map:
	case t.Key != nil:
		return &shape.Type{Form: shape.Object, Further: t, Unknown: shape.Reject}
	case t.Elem.Resolve().Form != shape.Any:
		return &shape.Type{Form: shape.Object, Further: t}
	default:
		return openObject
	}
	return nil
}

func (c *comparison) compareObjects(p *pair, objects both[*shape.Type]) {
	fields := both[map[string]*shape.Field]{fieldsByKey(objects[older]), fieldsByKey(objects[newer])}
	nodes := func(key string) both[node] {
		at := stepInto(sample.Field, key)
		for s := range at {
			if at[s].Owner, at[s].Field = objects[s], fields[s][key]; at[s].Field != nil {
				at[s].Type = at[s].Field.Type.Resolve()
			}
		}
		return at
	}
	added := slices.DeleteFunc(slices.Clone(objects[newer].Fields), func(f *shape.Field) bool { return fields[older][f.Key] != nil })
	for _, f := range objects[older].Fields {
		at := nodes(f.Key)
		if counterpart := fields[newer][f.Key]; counterpart != nil {
			c.comparePresence(p, at)
			c.compareUse(p, at, both[*shape.Type]{f.Type, counterpart.Type})
			continue
		}
		further := objects[newer].ValueType(f.Key)
		if further != nil && c.Schemas { // To a schema, the key is still there, and has the type of the further keys.
			at[newer] = entryNode(p.types[newer], f.Key)
			c.compareUse(p, at, both[*shape.Type]{f.Type, further})
			if !f.Required() {
				continue
			}
			at = nodes(f.Key)
		}
		accepted := objects[newer].Unknown != shape.Reject || further != nil
		p.add(&finding{
			sort: FieldRemoved, message: "is removed" + renameHint(f, added), at: at, needsDocument: c.Schemas,
			probes: []probe{{home: older, goal: where(noneOf(jsontree.NewNull())), bothAccept: accepted}, {home: older, bothAccept: accepted}},
		})
	}
	for _, f := range added {
		at, further := nodes(f.Key), objects[older].ValueType(f.Key)
		change := fieldAdded(f, at, objects[older].Unknown == shape.Reject && further == nil)
		if f.Required() && p.types[older].Form == shape.Map {
			// A map has no field to leave out, so the search is for a whole map without the key.
			change.at[older] = node{}
			change.probes = []probe{{home: older, goal: sample.Goal{Accept: func(v *jsontree.Value) bool { return v.Get(f.Key) == nil }}}}
		}
		p.add(change)
		if further != nil { // Old documents may have the key among their further keys.
			at[older] = entryNode(p.types[older], f.Key)
			c.compareDeclaredKey(p, at, both[*shape.Type]{further, f.Type})
		}
	}
	if objects[older].Further == nil && objects[newer].Further == nil {
		c.compareUnknown(p, objects)
	} else {
		c.compareFurther(p, objects)
	}
	if !p.inUnion {
		c.compareRules(p, both[node]{}, objects, both[[]*shape.Rule]{objects[older].Rules, objects[newer].Rules})
	}
	c.comparePredicates(p)
}

func fieldsByKey(object *shape.Type) map[string]*shape.Field {
	fields := make(map[string]*shape.Field, len(object.Fields))
	for _, f := range object.Fields {
		fields[f.Key] = f
	}
	return fields
}

// renameHint names the one new field that is like the removed one, if there is such.
func renameHint(removed *shape.Field, added []*shape.Field) string {
	hint, want := "", describe(removed.Type)
	for _, f := range added {
		if f.Required() != removed.Required() || describe(f.Type) != want {
			continue
		}
		if hint != "" {
			return ""
		}
		hint = ", or renamed to " + jsontree.PathKey(f.Key)
	}
	return hint
}

func fieldAdded(f *shape.Field, at both[node], refusedBefore bool) *finding {
	if f.Required() {
		// An old document is without the key, which its version does not know.
		return &finding{sort: RequiredFieldAdded, message: "is new and required", at: at, probes: []probe{{home: older, goal: sample.Goal{Absent: true}}}}
	}
	added := &finding{sort: OptionalFieldAdded, message: "is new and optional", at: at}
	if f.Default != nil {
		added.message = "is new, with the default " + clip(f.Default)
	}
	if refusedBefore {
		added.probes = []probe{{home: newer}}
	}
	return added
}

// comparePresence compares what becomes of a field that a document leaves out.
func (c *comparison) comparePresence(p *pair, at both[node]) {
	before, after := at[older].Field, at[newer].Field
	absent := sample.Goal{Absent: true}
	f := &finding{at: at, needsDocument: c.Schemas}
	switch {
	case before.Required() && after.Required():
		return
	case after.Required():
		f.sort, f.message, f.probes = FieldNowRequired, "is now required", []probe{{home: older, goal: absent}}
	case before.Required():
		f.sort, f.message, f.probes = FieldNowOptional, "may now be absent", []probe{{home: newer, goal: absent}}
	case readSame(before.Type, before.Default, after.Default):
		return
	default:
		f.sort, f.probes = DefaultChanged, []probe{{home: older, goal: absent, bothAccept: true}, {home: newer, goal: absent, bothAccept: true}}
		f.message = fmt.Sprintf("reads as %s when it is left out, and no longer as %s", clip(after.Default), clip(before.Default))
	}
	p.add(f)
}

// readSame reports whether a reader that knows only the fields of t sees the same in both values.
func readSame(t *shape.Type, a, b *jsontree.Value) bool {
	if a == nil || b == nil || a.Type != b.Type || a.Type == jsontree.Null {
		return a == nil && b == nil || jsontree.Equal(a, b)
	}
	if t = part(t, a.Type); t != nil && t.Form == shape.Union && t.MemberOf(a) != nil {
		t = t.MemberOf(a).Type.Resolve()
	}
	switch {
	case t == nil:
	case t.Form == shape.List || t.Form == shape.Tuple:
		same := len(a.Items) == len(b.Items)
		for i := 0; same && i < len(a.Items); i++ {
			same = readSame(cmp.Or(t.ItemType(i), anything), a.Items[i], b.Items[i])
		}
		return same
	case t.Form == shape.Map && len(a.Members) != len(b.Members):
		return false
	case t.Form == shape.Map || t.Form == shape.Object:
		return !slices.ContainsFunc(t.Fields, func(f *shape.Field) bool { return !readSame(f.Type, a.Get(f.Key), b.Get(f.Key)) }) &&
			!slices.ContainsFunc(a.Members, func(m jsontree.Member) bool {
				return t.Field(m.Key) == nil && !readSame(cmp.Or(t.ValueType(m.Key), anything), m.Value, b.Get(m.Key))
			})
	}
	return jsontree.Equal(a, b)
}

func (c *comparison) compareUnknown(p *pair, objects both[*shape.Type]) {
	before, after := objects[older].Unknown, objects[newer].Unknown
	// A schema cannot say whether unknown keys are kept.
	if before == after || c.Schemas && before != shape.Reject && after != shape.Reject {
		return
	}
	verbs := map[shape.UnknownFields]string{shape.Ignore: "ignores", shape.Keep: "keeps", shape.Reject: "refuses"}
	f := &finding{sort: UnknownFieldsAllowed, message: fmt.Sprintf("now %s keys that it does not declare", verbs[after])}
	stray := withEntry(older, unusedKey(objects[:]...), jsontree.NewBool(true))
	switch {
	case before == shape.Reject:
		stray.home = newer
		f.probes = []probe{stray}
	case after != shape.Keep:
		stray.bothAccept = after == shape.Ignore
		f.sort, f.probes, f.needsDocument = UnknownFieldsLost, []probe{stray}, c.Schemas
	}
	p.add(f)
}

func unusedKey(objects ...*shape.Type) string {
	key := "other"
	for slices.ContainsFunc(objects, func(object *shape.Type) bool { return object.Field(key) != nil }) {
		key += "_"
	}
	return key
}
