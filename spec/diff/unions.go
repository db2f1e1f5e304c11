package diff

import (
	"slices"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// variant is a union's member, or an object that stands where a union does in the other version.
type variant struct {
	// tag is the value of its tag, or its name if it has none.
	tag    *jsontree.Value
	object *shape.Type
	at     node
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
		if key != "" {
			v.tag = tagOf(object, key)
		} else if t.Form == shape.Union && t.Tag == "" {
			v.tag = jsontree.NewString(t.Members[i].Value)
		}
		if v.tag == nil || seen[v.tag.Fingerprint()] {
			return nil
		}
		if seen[v.tag.Fingerprint()] = true; t.Form == shape.Union {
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

func (c *comparison) compareUnions(p *pair) {
	for _, t := range p.types {
		if all := (both[[]variant]{variants(p.types[older], t.Tag), variants(p.types[newer], t.Tag)}); all[older] != nil && all[newer] != nil {
			c.compareVariants(p, all)
			c.compareChoice(p, all)
			return
		}
	}
	c.typeChanged(p)
}

func (c *comparison) compareVariants(p *pair, all both[[]variant]) {
	var byTag both[map[string]variant]
	for s, own := range all {
		byTag[s] = map[string]variant{}
		for _, v := range own {
			byTag[s][v.tag.Fingerprint()] = v
		}
	}
	for s, own := range all {
		home := side(s)
		for _, v := range own {
			if _, shared := byTag[home.other()][v.tag.Fingerprint()]; shared {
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
		after, shared := byTag[newer][before.tag.Fingerprint()]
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
