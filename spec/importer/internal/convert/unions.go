package convert

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/logic"
)

// division is an object's formula, divided by the values of one key.
type division struct {
	tag     string
	values  shape.Values
	members []*logic.Formula
	// conditions counts those that the members are left with.
	conditions int
}

// fillUnion makes o a union if its conditions choose between shapes by a required string.
func (c *converter) fillUnion(o *object) bool {
	l := layoutOf(o.formula)
	choices := slices.DeleteFunc(l.conditions, func(f *logic.Formula) bool {
		return !c.split[o.formula] && f.Op != logic.One && !c.declaresMore(f, l)
	})
	best := c.bestDivision(o.formula, choices)
	if best == nil {
		return false
	}
	o.Form, o.Tag = shape.Union, best.tag
	o.Doc = sentences(o.Doc, c.docOf(c.chain(propertyNodes(l.keyed[o.Tag])...)))
	for i, value := range best.values {
		if c.impossible[variant{best.members[i], value.String()}] {
			continue
		}
		member := c.track(&shape.Type{Form: shape.Object}, best.members[i])
		member.member = value.String()
		member.add(&shape.Field{Key: o.Tag, Type: &shape.Type{Form: shape.Const, Values: shape.Values{value}}})
		c.Pointers[member.Type] = c.Pointers[o.Type]
		if branch := c.branchFor(choices, o.Tag, value); branch != nil {
			origin := c.Origins(branch)[0]
			tagDoc := c.docOf(c.chain(propertyNodes(layoutOf(branch).keyed[o.Tag])...))
			member.Doc, c.Pointers[member.Type] = sentences(c.takeDoc(origin), tagDoc), origin.Pointer()
		}
		o.Members = append(o.Members, &shape.Member{Value: value.Text, Type: shape.RefTo(member.Type)})
	}
	if len(o.Members) == 0 {
		c.ruleOut(o, o.formula, "no value of "+jsontree.PathKey(o.Tag)+" leaves an object that can meet this")
	}
	return true
}

// declaresMore reports whether a condition gives a type to a key that the object does not declare.
func (c *converter) declaresMore(f *logic.Formula, l layout) (more bool) {
	c.Atoms(f, func(atom *logic.Formula) {
		more = more || atom.Op == logic.Property && propertyNodes(l.keyed[atom.Key]) == nil
	})
	return more
}

// bestDivision tries each key for which the choices name strings, and takes the one that leaves the fewest conditions.
func (c *converter) bestDivision(f *logic.Formula, choices []*logic.Formula) (best *division) {
	var tags []string
	c.Atoms(c.Join(logic.And, choices...), func(atom *logic.Formula) {
		if atom.Op == logic.Property && atom.Key != "" { // A spec's tag cannot be the empty key.
			if values, _ := c.Finite(atom.Child.Set()[jsontree.String], jsontree.String); len(values) > 0 {
				tags = append(tags, atom.Key)
			}
		}
	})
	for _, tag := range distinct(tags) {
		d := c.divide(f, tag)
		if d != nil && (best == nil || d.conditions < best.conditions) {
			if best = d; d.conditions == 0 {
				break
			}
		}
	}
	return best
}

func (c *converter) divide(f *logic.Formula, tag string) *division {
	if !c.requires(f, tag) {
		return nil
	}
	set := c.valuesAt(f, tag)
	values, finite := c.Finite(set[jsontree.String], jsontree.String)
	if set[jsontree.String] = logic.False; !finite || set != logic.Nothing {
		return nil
	}
	d := &division{tag: tag}
	for _, value := range values {
		if member := c.Given(f, tag, value); member != logic.False {
			d.values, d.members = append(d.values, value), append(d.members, member)
			d.conditions += len(layoutOf(member).conditions)
		}
	}
	// A union of one is a last resort, for when a rule leaves one of several branches.
	if len(values) == 1 && c.split[f] && len(d.members) == 1 && slices.ContainsFunc(f.Conjuncts(), func(part *logic.Formula) bool {
		return (part.Op == logic.One || part.Op == logic.Or) && c.Given(part, tag, values[0]).Op != part.Op
	}) {
		return d
	}
	// A key that leaves every member the same, such as an enum that all branches share, tells nothing apart.
	if len(distinct(slices.Clone(d.members))) < 2 && d.conditions > 0 && len(values) == len(d.members) || len(values) < 2 {
		return nil
	}
	return d
}

// branchFor returns the one alternative among the choices that a value of the tag leaves, if the schema spells it out.
func (c *converter) branchFor(choices []*logic.Formula, tag string, value *jsontree.Value) *logic.Formula {
	for _, choice := range choices {
		if choice.Op != logic.One && choice.Op != logic.Or {
			continue
		}
		left := slices.DeleteFunc(slices.Clone(choice.Parts), func(f *logic.Formula) bool { return c.Given(f, tag, value) == logic.False })
		if len(left) != 1 {
			continue
		}
		if inner := c.branchFor(left[0].Conjuncts(), tag, value); inner != nil {
			return inner
		}
		if len(c.Origins(left[0])) > 0 {
			return left[0]
		}
	}
	return nil
}
