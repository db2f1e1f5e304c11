package diff

import (
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// compareUse compares two types where a pair uses them: as a field, an item or a kind's document.
func (c *comparison) compareUse(p *pair, at both[node], types both[*shape.Type]) {
	resolved := both[*shape.Type]{types[older].Resolve(), types[newer].Resolve()}
	at[older].Type, at[newer].Type = resolved[older], resolved[newer]
	compareDocs(p, at, types)
	for s, t := range types {
		home := side(s)
		// Where any changes to something else, that says it all.
		if t.AdmitsNull() && !types[home.other()].AdmitsNull() && (t.Resolve().Form != shape.Any || jsonTypes(resolved[home.other()]) == jsonTypes(anything)) {
			p.add(&finding{
				sort: both[Sort]{NullDisallowed, NullAllowed}[home], message: both[string]{"may no longer be null", "may now be null"}[home],
				at: at, probes: []probe{{home: home, goal: where(equalTo(jsontree.NewNull()))}}, needsDocument: c.Schemas,
			})
		}
	}
	c.link(p, at, pairKey{types: resolved})
}

func (c *comparison) compareTypes(p *pair) {
	before, after := p.types[older], p.types[newer]
	switch {
	case before.Form == shape.Any && after.Form == shape.Any:
	case isMixed(before) || isMixed(after) || jsonTypes(before) != jsonTypes(after):
		c.compareParts(p)
	case finite(before) != nil && finite(after) != nil && (before.Form == shape.Bool) == (after.Form == shape.Bool):
		c.compareValues(p)
	case before.Form == shape.Union || after.Form == shape.Union:
		c.compareUnions(p)
	case c.asObject(before) != nil && c.asObject(after) != nil && (before.Form == shape.Object || after.Form == shape.Object):
		c.compareObjects(p, both[*shape.Type]{c.asObject(before), c.asObject(after)})
	case (before.Form == shape.Tuple || after.Form == shape.Tuple) && finite(before) == nil && finite(after) == nil:
		c.compareTuples(p)
	case before.Form != after.Form:
		c.typeChanged(p)
	default:
		if c.compareConstraints(p); before.Form == shape.Map {
			c.compareKeys(p, p.types, p.types)
		}
		if before.Elem != nil {
			into := map[shape.Form]sample.Into{shape.List: sample.Item, shape.Map: sample.Entry}[before.Form]
			c.compareUse(p, stepInto(into, ""), both[*shape.Type]{before.Elem, after.Elem})
		}
	}
}

var (
	anything = &shape.Type{Form: shape.Any}
	// anyParts is indexed by JSON type.
	anyParts = [...]*shape.Type{
		jsontree.Bool: {Form: shape.Bool}, jsontree.Number: {Form: shape.Number}, jsontree.String: {Form: shape.String},
		jsontree.Array: {Form: shape.List, Elem: anything}, jsontree.Object: {Form: shape.Map, Elem: anything},
	}
	// nonNullTypes has those first that make the plainest witnesses.
	nonNullTypes = []jsontree.Type{jsontree.String, jsontree.Number, jsontree.Bool, jsontree.Array, jsontree.Object}
)

// jsonTypes returns a bit for each JSON type, other than null, that t has values of.
func jsonTypes(t *shape.Type) (bits uint) {
	for _, jsonType := range nonNullTypes {
		if t.Admits(jsonType) {
			bits |= 1 << jsonType
		}
	}
	return bits
}

func isMixed(t *shape.Type) bool {
	bits := jsonTypes(t)
	return t.Form == shape.Either || bits&(bits-1) != 0
}

// part returns the resolved type of those of t's values that are of one JSON type, or nil.
func part(t *shape.Type, jsonType jsontree.Type) *shape.Type {
	switch t = t.Resolve(); {
	case !t.Admits(jsonType):
		return nil
	case t.Form == shape.Any:
		return anyParts[jsonType]
	case t.Form == shape.Either:
		return part(t.Option(jsonType), jsonType)
	case isMixed(t):
		values := slices.DeleteFunc(slices.Clone(t.Values), func(v *jsontree.Value) bool { return v.Type != jsonType })
		return &shape.Type{Form: shape.Const, Values: values}
	}
	return t
}

// compareParts compares types that take several JSON types, or not the same one.
func (c *comparison) compareParts(p *pair) {
	before, after := p.types[older], p.types[newer]
	if jsonTypes(before) != jsonTypes(after) {
		if c.typeChanged(p); before.Form == shape.Any || after.Form == shape.Any {
			return
		}
	}
	for _, jsonType := range nonNullTypes {
		if parts := (both[*shape.Type]{part(before, jsonType), part(after, jsonType)}); parts[older] != nil && parts[newer] != nil {
			if before.Form == shape.Either && after.Form == shape.Either {
				compareDocs(p, both[node]{}, both[*shape.Type]{before.Option(jsonType), after.Option(jsonType)})
			}
			c.link(p, both[node]{}, pairKey{types: parts})
		}
	}
}

// finite returns the values of an enum, a const or bool, but for null. It is nil for other types.
func finite(t *shape.Type) shape.Values {
	switch t.Form {
	case shape.Bool:
		return shape.Values{jsontree.NewBool(false), jsontree.NewBool(true)}
	case shape.Const:
		return slices.DeleteFunc(slices.Clone(t.Values), func(v *jsontree.Value) bool { return v.Type == jsontree.Null })
	case shape.Enum:
		values := make(shape.Values, len(t.Members))
		for i, m := range t.Members {
			values[i] = jsontree.NewString(m.Value)
		}
		return values
	}
	return nil
}

func (c *comparison) compareValues(p *pair) {
	values := both[shape.Values]{finite(p.types[older]), finite(p.types[newer])}
	compareOpenness(p, values)
	if len(values[older]) == 1 && len(values[newer]) == 1 && !values[newer].Contains(values[older][0]) {
		p.add(&finding{
			sort: ConstChanged, message: fmt.Sprintf("changes from %s to %s", clip(values[older][0]), clip(values[newer][0])),
			at:     both[node]{valueNode(p.types[older], values[older][0]), valueNode(p.types[newer], values[newer][0])},
			probes: []probe{{home: older, goal: where(equalTo(values[older]...))}, {home: newer, goal: where(equalTo(values[newer]...))}},
		})
		return
	}
	for s, own := range values {
		home, others := side(s), map[string]bool{}
		for _, v := range values[home.other()] {
			others[v.Fingerprint()] = true
		}
		for _, v := range own {
			if others[v.Fingerprint()] {
				continue
			}
			f := &finding{
				sort:    both[Sort]{EnumMemberRemoved, EnumMemberAdded}[home],
				message: both[string]{"may no longer be ", "may now be "}[home] + clip(v),
				probes:  []probe{{home: home, goal: where(equalTo(v))}}, needsDocument: c.Schemas,
			}
			if p.types[home.other()].Open {
				f.probes = nil // The other version takes it as it takes any string.
				f.inCodeOnly = true
			}
			f.at[home] = valueNode(p.types[home], v)
			p.add(f)
		}
	}
	compareMemberDocs(p)
	compareGroups(p)
}

// compareOpenness adds a finding if only one of the two is an open enum.
func compareOpenness(p *pair, values both[shape.Values]) {
	for s, t := range p.types {
		if home := side(s); t.Open && !p.types[home.other()].Open {
			unlisted := noneOf(slices.Concat(values[older], values[newer], shape.Values{jsontree.NewNull()})...)
			p.add(&finding{
				sort:    both[Sort]{ConstraintTightened, ConstraintLoosened}[home],
				message: both[string]{"is no longer an open enum", "is now an open enum"}[home],
				probes:  []probe{{home: home, goal: where(unlisted)}},
			})
		}
	}
}

func valueNode(t *shape.Type, v *jsontree.Value) node {
	return node{Value: v, Member: t.Member(v.Text)}
}

func compareGroups(p *pair) {
	for _, group := range p.types[newer].Groups {
		switch i := slices.IndexFunc(p.types[older].Groups, func(g *shape.Group) bool { return g.Name == group.Name }); {
		case i < 0:
			p.note(PredicateChanged, both[node]{}, "has the new group %s", group.Name)
		case !sameSet(p.types[older].Groups[i].Members, group.Members):
			p.note(PredicateChanged, both[node]{}, "has other members in its group %s", group.Name)
		}
	}
}

// typeChanged adds a finding for types of different sorts, unless they have the same values.
func (c *comparison) typeChanged(p *pair) {
	before, after := p.types[older], p.types[newer]
	f := &finding{sort: TypeChanged, message: fmt.Sprintf("changes from %s to %s", describe(before), describe(after)), needsDocument: c.Schemas}
	if describe(before) == describe(after) {
		f.message = "changes to another " + describe(after)
	}
	for s, t := range p.types {
		home := side(s)
		for _, jsonType := range nonNullTypes {
			own := part(t, jsonType)
			if own == nil {
				continue
			}
			for _, goal := range c.escapes(own, part(p.types[home.other()], jsonType)) {
				goal.Accept = func(v *jsontree.Value) bool {
					return v.Type == jsonType && !c.valid(home.other(), p.types[home.other()], v)
				}
				if goal, possible := c.settle(own, goal); possible {
					f.probes = append(f.probes, probe{home: home, goal: goal})
				}
			}
		}
	}
	// Int and number are different types in Go, even where their values are the same.
	intAndNumber := before.Admits(jsontree.Number) && finite(before) == nil && finite(after) == nil
	if len(f.probes) > 0 || intAndNumber && !c.Schemas {
		p.add(f)
	}
}

// escapes returns goals for values of t that other, which may be nil, refuses. Each such value meets
// one of them.
func (c *comparison) escapes(t, other *shape.Type) []sample.Goal {
	switch {
	case other == nil || finite(t) != nil:
		return []sample.Goal{{}}
	case finite(other) != nil:
		return []sample.Goal{where(noneOf(finite(other)...))}
	case t.Admits(jsontree.Object):
		return []sample.Goal{{Try: c.oddObjects(t, other)}}
	}
	var goals []sample.Goal
	if t.Form == shape.Number && other.Form == shape.Int {
		goals = notMultiple(t, &shape.Type{MultipleOf: "1"})
	}
	for _, constraint := range constraints {
		goals = append(goals, constraint.breaches(t, other)...)
	}
	if t.Form != other.Form && (other.Form == shape.Timestamp || other.Form == shape.Version) {
		goals = append(goals, sample.Goal{})
	}
	return goals
}

// oddObjects returns small objects of t, each with one key set to a value of each JSON type.
func (c *comparison) oddObjects(t, other *shape.Type) []*jsontree.Value {
	places := []sample.Place{nil}
	for _, m := range t.Members {
		places = append(places, sample.Place{{Into: sample.Member, Name: m.Value}})
	}
	objects := slices.Concat(other.Objects(), t.Objects())
	keys := []string{unusedKey(objects...)}
	for _, object := range objects {
		for _, f := range object.Fields {
			keys = append(keys, f.Key)
		}
	}
	var plain, odd []*jsontree.Value
	for _, place := range places {
		base, _ := sample.Find(c.stamp, t, sample.Goal{At: place, Tests: []*shape.Test{noneOf(jsontree.NewNull())}})
		if base == nil {
			continue
		}
		plain = append(plain, base)
		for _, key := range keys[:min(len(keys), 32)] {
			for _, v := range oddValues() {
				object := jsontree.NewObject(slices.Clone(base.Members)...)
				object.Set(key, v)
				odd = append(odd, object)
			}
		}
	}
	return append(plain, odd...)
}

// oddValues returns a value of each sort.
func oddValues() []*jsontree.Value {
	values, _ := jsontree.Parse(`["a", 0, 0.5, true, [], {}, null]`)
	return values.Items
}
