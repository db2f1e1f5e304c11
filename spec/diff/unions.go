package diff

import (
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// variant is a union's member, or an object that stands where a union does in the other version.
type variant struct {
	// tag is the value of its tag, or its name if it has none.
	tag *jsontree.Value
	// id is what it shares with its counterpart in the other version.
	id string
	// needsTag is false if an object without the tag can be this variant.
	needsTag bool
	object   *shape.Type
	at       node
	// rules holds the union's and the member's own.
	rules []*shape.Rule
}

// variants tells t's objects apart by a key, or by their names if the key is empty. It returns nil
// if that does not tell them apart.
func variants(t *shape.Type, key string) []variant {
	var all []variant
	seen := map[string]bool{}
	for i, object := range t.Objects() {
		v := variant{object: object, rules: object.Rules}
		switch {
		case key != "":
			v.tag = tagOf(object, key)
			v.needsTag = v.tag != nil && object.Field(key).Required()
		case t.Form == shape.Object:
			v.tag = jsontree.NewString(t.GoName)
		default:
			v.tag, v.needsTag = jsontree.NewString(t.Members[i].Value), t.Members[i].NeedsTag()
		}
		if v.tag == nil || seen[v.tag.Fingerprint()] {
			return nil
		}
		v.id = v.tag.Fingerprint()
		if seen[v.id] = true; t.Form == shape.Union {
			v.at = node{Member: t.Members[i], Place: sample.Place{{Into: sample.Member, Name: t.Members[i].Value}}}
			v.rules = slices.Concat(t.Rules, object.Rules)
		}
		all = append(all, v)
	}
	return all
}

// tagOf returns the one value that an object can have under a key, or nil.
func tagOf(object *shape.Type, key string) *jsontree.Value {
	f := object.Field(key)
	if f == nil || f.Optional || f.Type.AdmitsNull() {
		return nil
	}
	if tags := finite(f.Type.Resolve()); len(tags) == 1 && tags[0].Type < jsontree.Array {
		return tags[0]
	}
	return nil
}

// compareUnions pairs the members by a tag of either version, and failing that as if they had none.
func (c *comparison) compareUnions(p *pair) {
	var keys []string
	for _, t := range p.types {
		if t.Form == shape.Union {
			keys = append(keys, t.Tag)
		}
	}
	if keys[0] == "" {
		slices.Reverse(keys)
	}
	for _, key := range keys {
		all := both[[]variant]{variants(p.types[older], key), variants(p.types[newer], key)}
		if all[older] != nil && all[newer] != nil && (key != "" || c.matchUntagged(all, keys[0]) > 0) {
			c.compareVariants(p, all)
			c.compareChoice(p, all)
			return
		}
	}
	c.typeChanged(p)
}

// matchUntagged gives each variant without a tag the id of its counterpart, and returns how many
// have one. No document holds their names, and a schema has none, so their fields count as well,
// but for the tag that one version may have.
func (c *comparison) matchUntagged(all both[[]variant], tag string) (matched int) {
	byName := func(v variant) string { return v.tag.Text }
	byOutline := func(v variant) string { return outline(v.object) }
	byRequiredKeys := func(v variant) string {
		return keySet(v.object, func(f *shape.Field) bool { return f.Key != tag && f.Required() })
	}
	byKeys := func(v variant) string { return keySet(v.object, func(f *shape.Field) bool { return f.Key != tag }) }
	likenesses := []func(variant) string{byName, byOutline, byRequiredKeys, byKeys}
	if c.Schemas {
		likenesses = []func(variant) string{byOutline, byRequiredKeys, byKeys, byName}
	}
	var unmatched both[[]*variant]
	for s, own := range all {
		for i := range own {
			own[i].id, unmatched[s] = fmt.Sprint(s, ".", i), append(unmatched[s], &own[i])
		}
	}
	for _, likeness := range likenesses {
		waiting := map[string][]*variant{}
		for _, v := range unmatched[older] {
			mark := likeness(*v)
			waiting[mark] = append(waiting[mark], v)
		}
		taken := map[*variant]bool{}
		for _, v := range unmatched[newer] {
			if mark := likeness(*v); len(waiting[mark]) > 0 {
				counterpart := waiting[mark][0]
				v.id, waiting[mark], taken[v], taken[counterpart] = counterpart.id, waiting[mark][1:], true, true
				matched++
			}
		}
		for s := range unmatched {
			unmatched[s] = slices.DeleteFunc(unmatched[s], func(v *variant) bool { return taken[v] })
		}
	}
	// The last one of each version is taken for one member that changed, if the two have a key in common.
	if before, after := unmatched[older], unmatched[newer]; len(before) == 1 && len(after) == 1 && c.Schemas &&
		slices.ContainsFunc(before[0].object.OwnFields(), func(f *shape.Field) bool { return after[0].object.Field(f.Key) != nil }) {
		after[0].id = before[0].id
		matched++
	}
	return matched
}

// keySet spells the keys of an object's chosen fields, whatever their order.
func keySet(object *shape.Type, chosen func(*shape.Field) bool) string {
	var keys []string
	for _, f := range object.Fields {
		if chosen(f) {
			keys = append(keys, f.Key)
		}
	}
	slices.Sort(keys)
	return fmt.Sprintf("%q", keys)
}

func (c *comparison) compareVariants(p *pair, all both[[]variant]) {
	var byID both[map[string]variant]
	for s, own := range all {
		byID[s] = map[string]variant{}
		for _, v := range own {
			byID[s][v.id] = v
		}
	}
	for s, own := range all {
		home := side(s)
		for _, v := range own {
			if _, shared := byID[home.other()][v.id]; shared {
				continue
			}
			f := &finding{
				sort:          both[Sort]{UnionMemberRemoved, UnionMemberAdded}[home],
				message:       both[string]{"no longer has the member ", "has the new member "}[home] + clip(v.tag),
				probes:        []probe{{home: home, goal: sample.Goal{At: v.at.Place, Tests: []*shape.Test{noneOf(jsontree.NewNull())}}}},
				needsDocument: c.Schemas,
			}
			f.at[home] = node{Member: v.at.Member, Value: v.tag}
			p.add(f)
		}
	}
	for _, before := range all[older] {
		after, shared := byID[newer][before.id]
		if !shared {
			continue
		}
		at, objects := both[node]{before.at, after.at}, both[*shape.Type]{before.object, after.object}
		if before.at.Member != nil && after.at.Member != nil {
			compareDocs(p, at, both[*shape.Type]{before.at.Member.Type, after.at.Member.Type})
		}
		c.link(p, at, pairKey{types: objects, inUnion: true})
		c.compareRules(p, at, objects, both[[]*shape.Rule]{before.rules, after.rules})
	}
	c.comparePredicates(p)
}
