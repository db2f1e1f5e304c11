package convert

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/logic"
)

// object is a declared object or union, with the formula that it and its rules will enforce.
type object struct {
	*shape.Type
	variant
	enforces map[*logic.Formula]bool
	fields   map[string]*shape.Field
	// forbidden holds the fields that no value fits, which a rule keeps absent.
	forbidden []*shape.Field
	// union is set for a member.
	union *object
}

func (c *converter) track(t *shape.Type, f *logic.Formula) *object {
	o := &object{Type: t, variant: variant{formula: f}, enforces: map[*logic.Formula]bool{f: true}, fields: map[string]*shape.Field{}}
	for _, part := range f.Conjuncts() {
		o.enforces[part] = true
	}
	c.objects, c.byType[t] = append(c.objects, o), o
	return o
}

// isClosed reports whether the object has no keys but its fields.
func (o *object) isClosed() bool { return o.Unknown == shape.Reject && o.Further == nil }

func (o *object) add(field *shape.Field) {
	o.Fields, o.fields[field.Key] = append(o.Fields, field), field
}

func (c *converter) objectOrMap(f *logic.Formula) *shape.Type {
	if c.impossible[variant{formula: f}] {
		return nil
	}
	if t := c.declared[f]; t != nil {
		return shape.RefTo(t)
	}
	isRecord := has(f, logic.Record) && !has(f, logic.Others)
	if len(c.keys(f)) == 0 && !isRecord {
		if entries, open := c.entries(f); entries != nil && !open {
			return entries
		}
	}
	return shape.RefTo(c.declareObject(f))
}

func has(f *logic.Formula, op logic.Op) bool {
	return slices.ContainsFunc(f.Conjuncts(), func(part *logic.Formula) bool { return part.Op == op })
}

// declareObject leaves the fields to fill, so that recursive types need no recursion here.
func (c *converter) declareObject(f *logic.Formula) *shape.Type {
	t := c.declare(f, shape.Object)
	c.track(t, f)
	return t
}

// keys returns every key that f mentions, the declared ones first and in the schema's order.
func (c *converter) keys(f *logic.Formula) []string {
	var declared, conditional, mentioned []string
	for _, part := range f.Conjuncts() {
		c.Atoms(part, func(atom *logic.Formula) {
			switch {
			case atom.Op == logic.Property && atom == part:
				declared = append(declared, atom.Key)
			case atom.Op == logic.Property:
				conditional = append(conditional, atom.Key)
			case atom.Op == logic.Required:
				mentioned = append(mentioned, atom.Key)
			case atom.Op == logic.Others:
				mentioned = append(mentioned, atom.Excepted()...)
			case atom.Op == logic.Names:
				names, _ := c.Finite(atom.Child.Set()[jsontree.String], jsontree.String)
				for _, name := range names {
					conditional = append(conditional, name.Text)
				}
			}
		})
	}
	return distinct(slices.Concat(declared, conditional, mentioned))
}

func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// otherValues bounds the values of the keys that f does not mention.
func (c *converter) otherValues(f *logic.Formula) logic.Set {
	return c.Bound(f, func(atom *logic.Formula) logic.Set {
		switch {
		case atom.Op == logic.Others && atom.CoversRest():
			return atom.Child.Set()
		case atom.Op == logic.MaxSize && atom.Count == 0:
			return logic.Nothing
		case atom.Op == logic.Names:
			if _, finite := c.Finite(atom.Child.Set()[jsontree.String], jsontree.String); finite {
				return logic.Nothing
			}
		}
		return logic.Everything
	})
}

// valuesAt bounds the values that f allows for a key.
func (c *converter) valuesAt(f *logic.Formula, key string) logic.Set {
	return c.Bound(f, func(atom *logic.Formula) logic.Set {
		switch {
		case atom.Op == logic.Property && atom.Key == key, atom.Op == logic.Others && atom.Covers(key):
			return atom.Child.Set()
		case atom.Op == logic.Names && c.Judge(atom.Child.Set()[jsontree.String], jsontree.NewString(key)) == logic.False:
			return logic.Nothing
		}
		return logic.Everything
	})
}

func (c *converter) requires(f *logic.Formula, key string) bool {
	return c.Implies(f, func(atom *logic.Formula) bool { return atom.Op == logic.Required && atom.Key == key })
}

// layout sorts the conjuncts of an object's formula.
type layout struct {
	// keyed holds the Property and Required atoms by key, and general the other atoms.
	keyed      map[string][]*logic.Formula
	general    []*logic.Formula
	conditions []*logic.Formula
}

func layoutOf(f *logic.Formula) layout {
	l := layout{keyed: map[string][]*logic.Formula{}}
	for _, part := range f.Conjuncts() {
		switch {
		case !part.IsAtom():
			l.conditions = append(l.conditions, part)
		case part.Keyed:
			l.keyed[part.Key] = append(l.keyed[part.Key], part)
		default:
			l.general = append(l.general, part)
		}
	}
	return l
}

func (c *converter) fill(o *object) {
	if o.union == nil && c.fillUnion(o) {
		return
	}
	l := layoutOf(o.formula)
	switch entries, open := c.entries(o.formula); {
	case entries == nil:
		o.Unknown = shape.Reject
	case entries.Key != nil && !open:
		o.Further, o.Unknown = entries, shape.Reject
	case entries.Key != nil || entries.Elem != anything:
		o.Further = entries
	case o.formula == logic.True && o.union == nil || c.invitesOthers(o.formula):
		o.Unknown = shape.Keep
	}
	conditions := c.Join(logic.And, l.conditions...)
	declarations := map[string][]*logic.Node{}
	c.Atoms(conditions, func(atom *logic.Formula) {
		if atom.Op == logic.Property {
			declarations[atom.Key] = append(declarations[atom.Key], atom.Child)
		}
	})
	for _, key := range c.keys(o.formula) {
		if o.fields[key] != nil {
			continue
		}
		plain := c.Join(logic.And, slices.Concat(l.keyed[key], l.general)...)
		values := c.valuesAt(plain, key)
		nodes := propertyNodes(l.keyed[key])
		onlyInBranches := nodes == nil
		if values == logic.Everything {
			values, nodes = c.valuesAt(conditions, key), append(nodes, declarations[key]...)
		}
		field := &shape.Field{Key: key, Type: c.typeOf(values), Optional: !c.requires(plain, key) && !c.requires(conditions, key)}
		if field.Type == nil {
			if o.isClosed() {
				continue
			}
			field.Type, field.Optional, o.forbidden = noValue, true, append(o.forbidden, field)
		}
		c.Pointers[field] = c.Pointers[o.Type]
		if nodes != nil {
			c.Pointers[field] = nodes[0].Pointer()
		}
		c.annotate(field, nodes, values)
		if onlyInBranches && field.Default != nil {
			mention(field) // One branch's default must not turn up in another's documents.
			field.Optional = true
		}
		if onlyInBranches && field.Type == anything && slices.ContainsFunc(nodes, func(n *logic.Node) bool { return n.Get("type") != nil || n.Get("$ref") != nil }) {
			c.untyped = append(c.untyped, logic.Problem{Pointer: c.Pointers[field], Message: "this field is of type any, since other branches let its key hold anything; " + tellApart})
		}
		o.add(field)
	}
}

// invitesOthers reports whether f, or one of its branches, says in so many words that other keys may come.
func (c *converter) invitesOthers(f *logic.Formula) (invites bool) {
	c.Atoms(f, func(atom *logic.Formula) {
		invites = invites || atom.Op == logic.Others && atom.Child.Set() != logic.Nothing
	})
	return invites
}

func propertyNodes(atoms []*logic.Formula) (nodes []*logic.Node) {
	for _, atom := range atoms {
		if atom.Op == logic.Property {
			nodes = append(nodes, atom.Child)
		}
	}
	return nodes
}
