package convert

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/logic"
)

// sorts are the JSON types but null, in the order in which alternatives are written.
var sorts = []jsontree.Type{jsontree.String, jsontree.Number, jsontree.Bool, jsontree.Array, jsontree.Object}

var (
	anything = &shape.Type{Form: shape.Any}
	noValue  = &shape.Type{Form: shape.Any}
	anyList  = &shape.Type{Form: shape.List, Elem: anything}
	anyMap   = &shape.Type{Form: shape.Map, Elem: anything}
)

// typeOf returns a type that holds all of the set, or nil if the set is plainly empty.
func (c *converter) typeOf(set logic.Set) *shape.Type {
	if c.isEverything(set, map[logic.Set]bool{}) {
		return anything
	}
	nullable := set[jsontree.Null] != logic.False
	set[jsontree.Null] = logic.False
	t := c.withoutNull(set)
	switch {
	case !nullable:
		return t
	case t == nil:
		return &shape.Type{Form: shape.Const, Values: shape.Values{jsontree.NewNull()}}
	}
	orNull := *t
	orNull.Nullable = true
	return &orNull
}

// isEverything also knows the recursive definition of "any JSON value".
func (c *converter) isEverything(set logic.Set, assumed map[logic.Set]bool) bool {
	if assumed[set] {
		return true
	}
	assumed[set] = true
	for _, f := range set {
		for _, part := range f.Conjuncts() {
			c.Spend(1)
			switch {
			case part.Op == logic.Names && part.Child.Set()[jsontree.String] == logic.True:
			case part.Op != logic.Items && part.Op != logic.Others, !c.isEverything(part.Child.Set(), assumed):
				return false
			}
		}
	}
	return true
}

// alias is the type of a set without null.
type alias struct {
	use *shape.Type
	// declared is set if the type needs a name.
	declared *shape.Type
	building bool
}

func (c *converter) withoutNull(set logic.Set) *shape.Type {
	if a := c.aliases[set]; a != nil {
		// A type must be named if it holds itself, or if writing it out could double at each level.
		if a.declared == nil && (a.building || a.use != nil && a.use.Option(jsontree.Array) != nil && a.use.Option(jsontree.Object) != nil) {
			a.declare("Value")
		}
		return a.use
	}
	a := &alias{building: true}
	c.aliases[set] = a
	t := c.alternatives(set)
	a.building = false
	if t == nil {
		t = &shape.Type{Form: shape.Any} // Only a type that holds itself is still in use then.
		if a.declared == nil {
			return nil
		}
	}
	definition := c.definitionOf(set)
	if a.declared != nil {
		*a.declared = *t
		a.declared.Name = "Value"
	} else if a.use = t; definition != nil && t.Form != shape.Ref {
		a.declare("")
	}
	if definition != nil && a.declared != nil {
		a.declared.Name, a.declared.Doc = nameOf(definition), c.takeDoc(definition)
		a.declared.Example = c.example(c.chain(definition), set)
		c.Pointers[a.declared] = definition.Pointer()
	}
	return a.use
}

func (a *alias) declare(name string) {
	a.declared = new(shape.Type)
	if a.use != nil {
		*a.declared = *a.use
	}
	a.declared.Name, a.use = name, shape.RefTo(a.declared)
}

// definitionOf returns the entry of $defs that is the set, but for null.
func (c *converter) definitionOf(set logic.Set) *logic.Node {
	for _, f := range set {
		for _, n := range c.Origins(f) {
			c.Spend(1)
			if own := n.Set(); n.IsDefinition() && slices.Equal(own[jsontree.Bool:], set[jsontree.Bool:]) {
				return n
			}
		}
	}
	return nil
}

// declare returns a new object, union or enum for f, with the name and the doc that the schema has for it.
func (c *converter) declare(f *logic.Formula, form shape.Form) *shape.Type {
	t := &shape.Type{Form: form}
	if f.Op != logic.Constant {
		c.declared[f] = t
	}
	origins := c.Origins(f)
	if len(origins) == 0 {
		c.Pointers[t] = cmp.Or(f.Pointer(), "#")
		return t
	}
	origin := origins[max(0, slices.IndexFunc(origins, (*logic.Node).IsDefinition))]
	if origin.IsDefinition() {
		t.Name = nameOf(origin)
	}
	t.Doc, c.Pointers[t] = c.takeDoc(origin), origin.Pointer()
	t.Example = c.example(c.chain(origin), origin.Set())
	return t
}

func nameOf(definition *logic.Node) string { return cmp.Or(definition.Token, "Value") }

func (c *converter) alternatives(set logic.Set) *shape.Type {
	var options []*shape.Type
	var constants shape.Values
	onlyConstants := true
	for _, sort := range sorts {
		values, finite := c.Finite(set[sort], sort)
		var option *shape.Type
		switch {
		case !finite:
			option = c.infinite(set[sort], sort)
			onlyConstants = onlyConstants && option == nil
		case len(values) == 0:
		case sort == jsontree.Bool && len(values) == 2:
			option = &shape.Type{Form: shape.Bool}
		case sort == jsontree.String && (len(values) > 1 || set[sort].Keyword == "enum"):
			option = c.enum(set[sort], values)
		default:
			option = &shape.Type{Form: shape.Const, Values: values}
		}
		if constants = append(constants, values...); option != nil {
			options = append(options, option)
		}
	}
	switch {
	case len(options) == 0:
		return nil
	case len(options) == 1:
		return options[0]
	case onlyConstants:
		return &shape.Type{Form: shape.Const, Values: constants}
	}
	return &shape.Type{Form: shape.Either, Options: options}
}

func (c *converter) infinite(f *logic.Formula, sort jsontree.Type) *shape.Type {
	switch sort {
	case jsontree.String:
		return text(f)
	case jsontree.Number:
		return c.number(f)
	case jsontree.Array:
		return c.list(f)
	}
	return c.objectOrMap(f)
}

func (c *converter) enum(f *logic.Formula, values shape.Values) *shape.Type {
	if t := c.declared[f]; t != nil {
		return shape.RefTo(t)
	}
	t := c.declare(f, shape.Enum)
	// A member that has a subschema of its own may have a doc and a name there.
	own := map[string]*logic.Node{}
	c.Atoms(f, func(atom *logic.Formula) {
		if atom != f && atom.Op == logic.Values && len(atom.Values) == 1 {
			own[atom.Values[0].Text] = atom.Node
		}
	})
	for _, v := range values {
		member := &shape.Member{Value: v.Text}
		if n := own[v.Text]; n != nil {
			member.Doc, member.GoName = c.takeDoc(n), goNameOf(n)
		}
		t.Members = append(t.Members, member)
	}
	return shape.RefTo(t)
}

// sizes returns the bounds that f plainly puts on a length.
func sizes(f *logic.Formula) (lo, hi int64) {
	hi = math.MaxInt64
	for _, part := range f.Conjuncts() {
		switch {
		case part.Op == logic.MinSize:
			lo = max(lo, part.Count)
		case part.Op == logic.MaxSize, endsList(part):
			hi = min(hi, part.Count)
		}
	}
	return lo, hi
}

// endsList reports whether the atom allows no item at its index.
func endsList(f *logic.Formula) bool {
	return (f.Op == logic.Item || f.Op == logic.Items) && f.Child.Set() == logic.Nothing
}

// bounded gives t the inclusive range, but for ends that say nothing. It returns nil for an empty range.
func bounded(t *shape.Type, lo, hi int64) *shape.Type {
	if lo > hi {
		return nil
	}
	least, most := t.IntRange()
	if lo > least {
		t.Min = json.Number(strconv.FormatInt(lo, 10))
	}
	if hi < most {
		t.Max = json.Number(strconv.FormatInt(hi, 10))
	}
	return t
}

func text(f *logic.Formula) *shape.Type {
	t := &shape.Type{Form: shape.String}
	for _, part := range f.Conjuncts() {
		if part.Op == logic.DateTime {
			t.Form = shape.Timestamp
		} else if part.Op == logic.Matches && t.Pattern == nil {
			t.Pattern = part.Pattern
		}
	}
	if t.Form == shape.Timestamp {
		return t
	}
	for _, format := range shape.Formats() {
		if t.Pattern != nil && t.Pattern.Source == format.Pattern {
			t.Format = format.Name
		}
	}
	lo, hi := sizes(f)
	return bounded(t, lo, hi)
}

func (c *converter) list(f *logic.Formula) *shape.Type {
	if t := c.declared[f]; t != nil {
		return shape.RefTo(t)
	}
	t := &shape.Type{Form: shape.List}
	lo, hi := sizes(f)
	items := logic.Everything
	var tuple []*logic.Node
	for _, part := range f.Conjuncts() {
		switch {
		case part.Op == logic.Unique:
			t.Unique = true
		case part.Op == logic.Items && part.Count == 0:
			items = c.JoinSets(logic.And, items, part.Child.Set())
		case part.Op == logic.Item && part.Count == int64(len(tuple)):
			tuple = append(tuple, part.Child)
		}
	}
	if tuple != nil {
		alike, ok := c.itemsIfAlike(f, tuple, hi)
		if !ok {
			return c.tuple(f, min(int64(len(tuple)), hi), t.Unique)
		}
		items = c.JoinSets(logic.And, items, alike)
	} else if items == logic.Everything {
		items = c.Bound(f, func(atom *logic.Formula) logic.Set {
			if atom.Op == logic.Items && atom.Count == 0 {
				return atom.Child.Set()
			}
			return logic.Everything
		})
	}
	if t.Elem = c.typeOf(items); t.Elem == nil {
		t.Elem, hi = anything, 0
	}
	return bounded(t, lo, hi)
}
