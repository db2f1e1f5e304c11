package convert

import (
	"slices"
	"strconv"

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

// fillUnion makes o a union if its conditions choose between shapes: by a required tag if there is
// one, and otherwise by the alternatives of an anyOf or a oneOf.
func (c *converter) fillUnion(o *object) bool {
	if !c.fillTaggedUnion(o) && !c.fillByAlternatives(o) {
		return false
	}
	if len(o.Members) == 0 && o.Tag != "" {
		c.ruleOut(o, o.formula, "no value of "+jsontree.PathKey(o.Tag)+" leaves an object that can meet this")
	} else if len(o.Members) == 0 {
		c.ruleOut(o, o.formula, "no object can meet any of these alternatives")
	}
	return true
}

func (c *converter) fillTaggedUnion(o *object) bool {
	if c.untagged[o.formula] {
		return false
	}
	l := layoutOf(o.formula)
	choices := slices.DeleteFunc(l.conditions, func(f *logic.Formula) bool {
		return !c.split[o.formula] && f.Op != logic.One && !c.declaresMore(f, l)
	})
	best := c.bestDivision(o.formula, choices)
	if best == nil {
		return false
	}
	c.setTag(o, best.tag, best.values[0])
	for i, value := range best.values {
		c.addMember(o, value.Text, value, best.members[i], c.branchFor(choices, o.Tag, value))
	}
	return true
}

// setTag makes o a union whose tag has values like the given one.
func (c *converter) setTag(o *object, tag string, value *jsontree.Value) {
	o.Form, o.Tag = shape.Union, tag
	o.TagType = map[jsontree.Type]shape.Form{jsontree.Bool: shape.Bool, jsontree.Number: shape.Int}[value.Type]
	o.Doc = sentences(o.Doc, c.docOf(c.chain(propertyNodes(layoutOf(o.formula).keyed[tag])...)))
}

// addMember adds a member for the formula f, and returns it unless no object can meet f. The tag is
// nil in a union without one, and so is the branch if the schema does not spell the member out.
func (c *converter) addMember(union *object, name string, tag *jsontree.Value, f, branch *logic.Formula) *object {
	key := variant{f, strconv.Quote(name)}
	if c.impossible[key] {
		return nil
	}
	member := c.track(&shape.Type{Form: shape.Object, Tag: union.Tag}, f)
	member.variant, member.union = key, union
	c.Pointers[member.Type] = c.Pointers[union.Type]
	if branch != nil && len(c.Origins(branch)) > 0 {
		origin := c.Origins(branch)[0]
		member.Doc, c.Pointers[member.Type] = c.takeDoc(origin), origin.Pointer()
	}
	if tag != nil {
		member.add(&shape.Field{Key: union.Tag, Type: &shape.Type{Form: shape.Const, Values: shape.Values{tag}}})
	}
	if tag != nil && branch != nil {
		member.Doc = sentences(member.Doc, c.docOf(c.chain(propertyNodes(layoutOf(branch).keyed[union.Tag])...)))
	}
	union.Members = append(union.Members, &shape.Member{Value: name, Type: shape.RefTo(member.Type)})
	return member
}

// tagValues lists a set's values if they can be a tag's: all strings, all booleans or all whole numbers.
func (c *converter) tagValues(set logic.Set) (values shape.Values) {
	for _, sort := range []jsontree.Type{jsontree.String, jsontree.Bool, jsontree.Number} {
		others := set
		if others[sort] = logic.False; others == logic.Nothing && set[sort] != logic.False {
			values, _ = c.Finite(set[sort], sort)
		}
	}
	for i, v := range values {
		if n, ok := v.Int(); ok {
			values[i] = jsontree.NewInt(n)
		} else if v.Type == jsontree.Number {
			return nil
		}
	}
	return values
}

// declaresMore reports whether a condition gives a type to a key that the object does not declare.
func (c *converter) declaresMore(f *logic.Formula, l layout) (more bool) {
	c.Atoms(f, func(atom *logic.Formula) {
		more = more || atom.Op == logic.Property && propertyNodes(l.keyed[atom.Key]) == nil
	})
	return more
}

// bestDivision tries each key for which the choices name values, and takes the one that leaves the
// fewest conditions. Strings come first.
func (c *converter) bestDivision(f *logic.Formula, choices []*logic.Formula) (best *division) {
	var tags, otherTags []string
	for _, choice := range choices {
		// An if that asks about a flag or a number reads better as a rule, where it can be one.
		takesOthers := choice.Op == logic.Or || choice.Op == logic.One || c.split[f]
		c.Atoms(choice, func(atom *logic.Formula) {
			if atom.Op != logic.Property || atom.Key == "" { // A spec's tag cannot be the empty key.
				return
			}
			set := atom.Child.Set()
			if values, _ := c.Finite(set[jsontree.String], jsontree.String); len(values) > 0 {
				tags = append(tags, atom.Key)
			} else if takesOthers && c.tagValues(set) != nil && set[jsontree.Bool] != logic.True {
				otherTags = append(otherTags, atom.Key)
			}
		})
	}
	for _, tag := range distinct(append(tags, otherTags...)) {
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
	values := c.tagValues(c.valuesAt(f, tag))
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
