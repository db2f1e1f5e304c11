package diff

import (
	"slices"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// variant is a union's member, or an object that stands where a union does in the other version.
type variant struct {
	tag    string
	object *shape.Type
	at     node
	// rules holds the union's and the member's own.
	rules []*shape.Rule
}

// variants tells t's objects apart by a key. It returns nil if the key does not serve as a tag.
func variants(t *shape.Type, key string) []variant {
	var all []variant
	seen := map[string]bool{}
	for i, object := range t.Objects() {
		f := object.Field(key)
		if f == nil || !f.Required() || f.Type.AdmitsNull() {
			return nil
		}
		tags := finite(f.Type.Resolve())
		if len(tags) != 1 || tags[0].Type != jsontree.String || seen[tags[0].Text] {
			return nil
		}
		v := variant{tag: tags[0].Text, object: object, rules: object.Rules}
		if seen[v.tag] = true; t.Form == shape.Union {
			v.at = node{Member: t.Members[i], Place: sample.Place{{Into: sample.Member, Name: t.Members[i].Value}}}
			v.rules = slices.Concat(t.Rules, object.Rules)
		}
		all = append(all, v)
	}
	return all
}

func (c *comparison) compareUnions(p *pair) {
	for _, t := range p.types {
		if all := (both[[]variant]{variants(p.types[older], t.Tag), variants(p.types[newer], t.Tag)}); all[older] != nil && all[newer] != nil {
			c.compareVariants(p, all)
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
			byTag[s][v.tag] = v
		}
	}
	for s, own := range all {
		home := side(s)
		for _, v := range own {
			if _, shared := byTag[home.other()][v.tag]; shared {
				continue
			}
			f := &finding{
				sort:          both[Sort]{UnionMemberRemoved, UnionMemberAdded}[home],
				message:       both[string]{"no longer has the member ", "has the new member "}[home] + clip(jsontree.NewString(v.tag)),
				probes:        []probe{{home: home, goal: sample.Goal{At: v.at.Place, Tests: []*shape.Test{noneOf(jsontree.NewNull())}}}},
				needsDocument: c.Schemas,
			}
			f.at[home] = node{Member: v.at.Member, Value: jsontree.NewString(v.tag)}
			p.add(f)
		}
	}
	for _, before := range all[older] {
		after, shared := byTag[newer][before.tag]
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
