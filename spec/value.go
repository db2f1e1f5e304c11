package spec

import (
	"cmp"
	"maps"
	"slices"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// maxFilledIn bounds defaults inside defaults, which can double at each level.
const maxFilledIn = 500_000

// givenValue is a default, an example or the like, which is checked once all types are there.
type givenValue struct {
	place place
	// json is nil for a value that the place's node spells in YAML.
	json *jsontree.Value
	t    *shape.Type
	what string
	into **jsontree.Value

	state progress
	// size counts the values in it, with its defaults filled in. It is 0 if it has a mistake.
	size int
}

// valueChecker is the sixth stage. It holds the values that the author gave against their types.
type valueChecker struct {
	*draft
	// filledIn counts the values that nested defaults have added to other defaults.
	filledIn int
}

func (c *valueChecker) checkValues() {
	for _, given := range c.values {
		c.checkValue(given)
	}
}

func (c *valueChecker) checkValue(given *givenValue) {
	if given.state != unstarted {
		return
	}
	given.state = started
	defer func() { given.state = finished }()
	v := given.json
	if v == nil {
		v = nodeValue(given.place.node, given.t)
		if v == nil {
			return
		}
	}
	size, ok := c.prepare(given, given.t, v)
	if !ok {
		return
	}
	normalized, problems := envelope.CheckValue(given.t, v, c.spec.Contract)
	if len(problems) == 0 && size > jsontree.DefaultMaxDepth && !isJSON(normalized.String()) {
		c.report(given.place, "limit", "with its own defaults, this nests deeper than %d levels",
			jsontree.DefaultMaxDepth).
			hint("make some of the fields optional instead")
		return
	}
	if len(problems) == 0 {
		*given.into = normalized
		given.size = size
		return
	}
	problem := problems[0].Message
	if problems[0].Path != "" {
		problem = problems[0].Path + ": " + problem
	}
	switch given.what {
	case "tag":
		c.report(given.place, "bad_type", "this field is the union's tag, and does not allow the member %s", v).
			hint("remove it; each member gets the tag by itself")
	case "const":
		c.report(given.place, "bad_type", "no document can have this value: %s", problem)
	default:
		d := c.report(given.place, "bad_"+given.what, "the %s does not fit its type: %s", given.what, problem)
		d.Hint = memberHint([]*shape.Type{given.t}, v)
		switch {
		case v.Type == jsontree.Null && given.what == "default":
			d.hint("end the type with | null, or put a ? on the name for a key that may be absent")
		case given.t.Resolve().Form == shape.List && v.Type != jsontree.Array:
			d.hint("write the whole list, in brackets")
		}
	}
}

// prepare checks the defaults that will be filled into v, and counts the values of the result.
func (c *valueChecker) prepare(given *givenValue, t *shape.Type, v *jsontree.Value) (size int, ok bool) {
	t = typeFor(t, v.Type)
	size = 1
	ok = true
	add := func(t *shape.Type, v *jsontree.Value) {
		if ok {
			var part int
			part, ok = c.prepare(given, t, v)
			size += part
		}
	}
	for i, item := range v.Items {
		add(itemOf(t, i), item)
	}
	if v.Type != jsontree.Object {
		return size, ok
	}
	if t.Form == shape.Union {
		t = objectOf(t, v)
	}
	fields := fieldsByKey(t)
	for _, m := range v.Members {
		if f := fields[m.Key]; f != nil {
			add(f.Type, m.Value)
			delete(fields, m.Key)
		} else if t.Form == shape.Object && t.Unknown != shape.Keep && !c.flawed[t] && t.ValueType(m.Key) == nil {
			c.report(given.place, "bad_"+given.what, "the %s has the key %s, which %s does not", given.what,
				quote(m.Key), cmp.Or(t.Name, t.GoName)).
				Hint = c.choose(m.Key, "its fields", slices.Sorted(maps.Keys(fieldsByKey(t))))
			return 0, false
		} else {
			add(valueOf(t, m.Key), m.Value)
		}
	}
	for _, f := range t.Fields {
		if inner := c.defaults[f]; ok && inner != nil && fields[f.Key] != nil {
			ok = c.fillIn(given, inner, f)
			size += inner.size
		}
	}
	return size, ok
}

func (c *valueChecker) fillIn(outer, inner *givenValue, f *shape.Field) bool {
	if inner.state == started {
		c.report(inner.place, "recursion", "this default never ends, since it takes in the default of %s again",
			jsontree.PathKey(f.Key)).
			hint("write %s out inside it, or make the field optional", jsontree.PathKey(f.Key))
		return false
	}
	c.checkValue(inner)
	if inner.size == 0 || c.filledIn > maxFilledIn {
		return false
	}
	c.filledIn += inner.size
	if c.filledIn > maxFilledIn {
		c.report(outer.place, "limit", "defaults inside defaults come to more than %d values", maxFilledIn).
			hint("make some of the fields optional instead")
	}
	return c.filledIn <= maxFilledIn
}

var anyType = &shape.Type{Form: shape.Any}

// typeFor returns the part of t that takes values of a JSON type.
func typeFor(t *shape.Type, jsonType jsontree.Type) *shape.Type {
	for t = t.Resolve(); t.Form == shape.Either; {
		t = cmp.Or(t.Option(jsonType), anyType).Resolve()
	}
	return t
}

func itemOf(t *shape.Type, index int) *shape.Type { return cmp.Or(t.ItemType(index), anyType) }

func valueOf(t *shape.Type, key string) *shape.Type { return cmp.Or(t.ValueType(key), anyType) }

// objectOf returns the object of the member that v is, or else any.
func objectOf(union *shape.Type, v *jsontree.Value) *shape.Type {
	if member := union.MemberOf(v); member != nil {
		return member.Type.Resolve()
	}
	return anyType
}

func fieldsByKey(t *shape.Type) map[string]*shape.Field {
	fields := make(map[string]*shape.Field, len(t.Fields))
	for _, f := range t.Fields {
		fields[f.Key] = f
	}
	return fields
}
