package envelope

import (
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// object checks an Object. It also returns the keys of the fields that have a problem.
func (c *checker) object(t *shape.Type, v *Document) (object *Document, faulty []string) {
	given, unknown := c.sortKeys(t, v)
	object = jsontree.NewObject(make([]jsontree.Member, 0, len(t.Fields))...)
	for i, f := range t.Fields {
		before := c.count
		c.trail.Key(f.Key)
		if value := c.field(f, given[i]); value != nil {
			object.Members = append(object.Members, jsontree.Member{Key: f.Key, Value: value})
		}
		c.trail.Back()
		if c.count > before {
			faulty = append(faulty, f.Key)
		}
	}
	for _, m := range unknown {
		c.trail.Key(m.Key)
		switch {
		case t.Further != nil && c.admitsKey(t.Further, m.Key):
			c.keyFitsGo(t.Further, m.Key)
			object.Members = append(object.Members, jsontree.Member{Key: m.Key, Value: c.value(t.Further.Elem, m.Value, nil)})
		case t.Unknown == shape.Keep:
			object.Members = append(object.Members, m)
		case t.Unknown == shape.Reject:
			c.problem("unknown_key", func() string { return "this key is not allowed; expected only " + allowedKeys(t) })
		}
		c.trail.Back()
	}
	c.rules(t, object, faulty)
	return object, faulty
}

// field returns the field's value, or nil if it stays absent.
func (c *checker) field(f *shape.Field, given *Document) *Document {
	if given.Is(jsontree.Null) && !f.Required() && !f.Type.AdmitsNull() && c.repaired("null_for_absent", "read null as absent") {
		given = nil
	}
	if given != nil {
		return c.value(f.Type, given, f)
	}
	if f.Required() {
		c.problem("missing", func() string { return "this key is missing; expected " + phrase(f.Type, c.contract, true) })
	}
	return f.Default.Clone()
}

// sortKeys returns the value of each of t's fields, and the keys that are none of them.
func (c *checker) sortKeys(t *shape.Type, v *Document) (given []*Document, unknown []jsontree.Member) {
	index := c.indexOf(t)
	given = make([]*Document, len(t.Fields))
	for _, m := range v.Members {
		if i, known := index.exact[m.Key]; known {
			given[i] = m.Value
		} else {
			unknown = append(unknown, m)
		}
	}
	if c.reply {
		unknown = slices.DeleteFunc(unknown, func(m jsontree.Member) bool { return c.respell(t, m, given) })
	}
	return given, unknown
}

// rules checks each rule that does not look at a faulty field, where it could only mislead.
func (c *checker) rules(t *shape.Type, object *Document, faulty []string) {
	for _, rule := range t.Rules {
		leaves := slices.Concat(rule.When.Leaves(), rule.Require.Leaves(), rule.Otherwise.Leaves())
		if slices.ContainsFunc(leaves, func(leaf *shape.Test) bool { return slices.Contains(faulty, leaf.Path[0].Key) }) {
			continue
		}
		broken := rule.Broken(t, object)
		if broken == nil {
			continue
		}
		var place shape.Path
		if i := slices.IndexFunc(broken.Leaves(), func(leaf *shape.Test) bool { return !leaf.Holds(t, object) }); i >= 0 {
			place = broken.Leaves()[i].Path
		}
		if i := slices.Index(place, shape.Step{Each: true}); i >= 0 {
			place = place[:i]
		}
		for _, step := range place {
			c.trail.Key(step.Key)
		}
		if rule.Name == shape.ExpectedValue {
			c.problem("expected_value", func() string {
				return "got " + quoteAll(place.Select(object)) + "; expected exactly " + broken.Values.String()
			})
		} else {
			c.problem("rule", func() string { return ruleMessage(rule, leaves, object) })
		}
		for range place {
			c.trail.Back()
		}
	}
}

func ruleMessage(rule *shape.Rule, leaves []*shape.Test, object *Document) string {
	var got []string
	for _, leaf := range leaves {
		if text := leaf.Path.String() + " is " + quoteAll(leaf.Path.Select(object)); !slices.Contains(got, text) {
			got = append(got, text)
		}
	}
	message := fmt.Sprintf("the rule %s is broken (%s): %s", oneLine(rule.Name), rule, strings.Join(got, ", and "))
	if rule.Hint != "" {
		message += ". " + oneLine(rule.Hint)
	}
	return message
}

// envelope checks a reply's last object, which may be a command's result with the envelope in it.
func (c *checker) envelope(t *shape.Type, v *Document) *Document {
	key := c.contract.Within
	if key == "" || !v.Get(key).Is(jsontree.Object) {
		return c.document(t, v)
	}
	// The object itself is the envelope if it is valid, unless any object would be.
	direct := *c
	document := direct.document(t, v.Clone())
	if direct.refusal("") == nil && slices.ContainsFunc(t.Objects(), func(object *shape.Type) bool {
		return object.Field(key) != nil || slices.ContainsFunc(object.Fields, (*shape.Field).Required)
	}) {
		*c = direct
		return document
	}
	c.duplicates(v)
	for _, flag := range []string{"ok", "success"} {
		if jsontree.Equal(v.Get(flag), jsontree.NewBool(false)) {
			c.problem("failed_result", func() string { return "the result around the envelope has " + flag + ": false" })
		}
	}
	return c.document(t, v.Get(key))
}
