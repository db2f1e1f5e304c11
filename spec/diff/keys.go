package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

var anyObject = sample.Goal{Accept: func(v *jsontree.Value) bool { return v.Type == jsontree.Object }}

// withEntry returns the probe for an object that has one more key.
func withEntry(home side, key string, value *jsontree.Value) probe {
	return probe{home: home, goal: anyObject, edit: func(v *jsontree.Value) { v.Set(key, value) }}
}

func keyTypeOf(entries *shape.Type) *shape.Type {
	return cmp.Or(entries.Key, anyParts[jsontree.String]).Resolve()
}

// compareKeys compares the keys that two maps admit. The owners are the maps themselves, or the
// objects whose further keys they are.
func (c *comparison) compareKeys(p *pair, maps, owners both[*shape.Type]) {
	keys := both[*shape.Type]{keyTypeOf(maps[older]), keyTypeOf(maps[newer])}
	if keys[older].Form != keys[newer].Form && !c.Schemas {
		message := fmt.Sprintf("has keys of type %s in place of %s", describe(keys[newer]), describe(keys[older]))
		p.add(&finding{sort: TypeChanged, message: message, inCodeOnly: true})
	}
	// No key shows a change to the members of an open enum.
	if keys[older].Open && keys[newer].Open {
		c.link(p, both[node]{}, pairKey{types: keys})
	}
	for s := range maps {
		home := side(s)
		key, impossible := c.keyOutside(maps[home], maps[home.other()], owners)
		if impossible {
			continue
		}
		f := &finding{
			sort:          both[Sort]{ConstraintTightened, ConstraintLoosened}[home],
			message:       both[string]{"no longer takes some of the keys that it did", "takes keys that it did not"}[home],
			needsDocument: true, undecided: key == nil,
		}
		if value, _ := sample.Find(c.stamp, maps[home].Elem, sample.Goal{}); key != nil && value != nil {
			f.message += ", such as " + clip(jsontree.NewString(key.Text))
			f.probes = []probe{withEntry(home, key.Text, value)}
			f.probes[0].bothAccept = home == older && ignoresOthers(owners[newer])
		}
		// A key that was ignored could hold anything, and must now fit the type of the values.
		if home == newer && key != nil && ignoresOthers(owners[older]) {
			if strays := c.strays(older, key.Text, maps[newer].Elem); strays != nil {
				f.sort, f.probes = ConstraintTightened, strays
			}
		}
		p.add(f)
	}
}

func ignoresOthers(owner *shape.Type) bool {
	return owner.Form == shape.Object && owner.Unknown == shape.Ignore
}

// keyOutside looks for a key that one map admits and the other does not, and that is no field of
// the owners. Without one, impossible says whether there surely is none.
func (c *comparison) keyOutside(own, other *shape.Type, owners both[*shape.Type]) (key *jsontree.Value, impossible bool) {
	if other.Key == nil {
		return nil, true
	}
	keys, others := keyTypeOf(own), keyTypeOf(other)
	goals := []sample.Goal{{}}
	if (keys.Form == shape.Int) == (others.Form == shape.Int) && (others.Form != shape.Enum || len(others.Members) > 0) {
		goals = c.escapes(keys, others)
	}
	impossible = true
	for _, goal := range goals {
		goal.Accept = func(v *jsontree.Value) bool {
			return !other.AdmitsKey(v.Text) && owners[older].Field(v.Text) == nil && owners[newer].Field(v.Text) == nil
		}
		key, none := sample.Find(c.stamp, keys, goal)
		if key != nil {
			return key, false
		}
		impossible = impossible && none
	}
	return nil, impossible
}

// strays returns a probe for each sort of value that the type refuses, under a key that one version does not look at.
func (c *comparison) strays(home side, key string, values *shape.Type) (probes []probe) {
	for _, v := range oddValues() {
		if !c.valid(home.other(), values, v) {
			probes = append(probes, withEntry(home, key, v))
		}
	}
	return probes
}

// compareFurther compares what two objects make of the keys beyond their fields, where at least one gives them a type.
func (c *comparison) compareFurther(p *pair, objects both[*shape.Type]) {
	further := both[*shape.Type]{objects[older].Further, objects[newer].Further}
	at := both[node]{entryNode(p.types[older], ""), entryNode(p.types[newer], "")}
	present := func(home side) []probe { return []probe{{home: home, goal: sample.Goal{At: at[home].Place}}} }
	switch {
	case further[older] != nil && further[newer] != nil:
		c.compareKeys(p, further, objects)
		compareDocs(p, both[node]{}, further)
		c.compareUse(p, at, both[*shape.Type]{further[older].Elem, further[newer].Elem})
		if further[older].Key != nil && further[newer].Key != nil {
			c.compareUnknown(p, objects)
		}
	case further[older] == nil && objects[older].Unknown == shape.Reject:
		p.add(&finding{sort: UnknownFieldsAllowed, message: "now takes further keys", probes: present(newer)})
	case further[older] == nil:
		if probes := c.narrowings(older, objects); probes != nil {
			p.add(&finding{sort: ConstraintTightened, message: "now gives a type to the keys that it does not declare", probes: probes, needsDocument: true})
		} else if further[newer].Key != nil && objects[older].Unknown == shape.Keep && !c.Schemas {
			p.add(&finding{sort: UnknownFieldsLost, message: "now keeps only some of the keys that it does not declare"})
		} else if !c.Schemas {
			p.add(&finding{sort: UnknownFieldsAllowed, message: "now takes further keys"})
		}
	case objects[newer].Unknown == shape.Reject:
		p.add(&finding{sort: UnknownFieldsLost, message: "now refuses further keys", probes: present(older), needsDocument: c.Schemas})
	case c.Schemas:
		if probes := c.narrowings(newer, objects); probes != nil {
			p.add(&finding{sort: ConstraintLoosened, message: "no longer gives a type to the keys that it does not declare", probes: probes})
		}
	default:
		probes := present(older)
		probes[0].bothAccept = objects[newer].Unknown == shape.Ignore
		p.add(&finding{sort: UnknownFieldsLost, message: "no longer has typed further keys", probes: probes})
	}
}

// compareDeclaredKey compares the type of an object's further keys with that of a new field, which
// takes one of them over. Since the field is new, it is free to take null or other JSON types as well.
func (c *comparison) compareDeclaredKey(p *pair, at both[node], types both[*shape.Type]) {
	if jsonTypes(types[older])&^jsonTypes(types[newer]) != 0 || types[older].AdmitsNull() && !types[newer].AdmitsNull() ||
		types[older].Resolve().Form == shape.Any {
		c.compareUse(p, at, types)
		return
	}
	for _, jsonType := range nonNullTypes {
		if own := part(types[older], jsonType); own != nil && types[newer].Resolve().Form != shape.Any {
			c.link(p, at, pairKey{types: both[*shape.Type]{own, part(types[newer], jsonType)}})
		}
	}
}

// entryNode returns the node of a further key of an object, or of an entry of a map that stands for one.
func entryNode(t *shape.Type, key string) node {
	if t.Form == shape.Map {
		return stepInto(sample.Entry, key)[older]
	}
	return stepInto(sample.Extra, key)[older]
}

// narrowings returns probes for keys that one version's object leaves alone, and that the further
// keys of the other refuse.
func (c *comparison) narrowings(home side, objects both[*shape.Type]) (probes []probe) {
	typed, anyKey := objects[home.other()], anyParts[jsontree.Object]
	if key, _ := c.keyOutside(anyKey, typed.Further, objects); key != nil && typed.Unknown == shape.Reject {
		probes = append(probes, withEntry(home, key.Text, jsontree.NewBool(true)))
	}
	// Any key that the further keys admit is outside a map that admits none.
	noKey := &shape.Type{Form: shape.Map, Key: &shape.Type{Form: shape.Enum}}
	if key, _ := c.keyOutside(typed.Further, noKey, objects); key != nil {
		probes = slices.Concat(probes, c.strays(home, key.Text, typed.Further.Elem))
	}
	return probes
}
