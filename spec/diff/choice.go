package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// compareChoice looks at how two unions choose a member for an object without a tag. There a change
// to one member, even one that only allows more, can take objects away from another or make them ambiguous.
func (c *comparison) compareChoice(p *pair, all both[[]variant]) {
	// A union that has lost its tag chooses for every old object.
	var untagged both[[]variant]
	for s, own := range all {
		untagged[s] = slices.DeleteFunc(slices.Clone(own), func(v variant) bool { return v.needsTag && p.types[newer].Tag != "" })
	}
	if len(untagged[newer]) < 2 {
		return
	}
	switch wasFirst, isFirst := p.types[older].FirstMatch, p.types[newer].FirstMatch; {
	case len(untagged[older]) < 2 || wasFirst == isFirst || neverOverlap(untagged[older]) && neverOverlap(untagged[newer]):
	case wasFirst:
		p.add(&finding{sort: ConstraintTightened, message: "now refuses an object that is valid as several members", probes: c.blends(p, older, untagged[older]), undecided: true})
		return
	default:
		p.add(&finding{sort: ConstraintLoosened, message: "now reads an object that is valid as several members as the first", probes: c.blends(p, newer, untagged[newer]), undecided: true})
	}
	if c.Schemas && p.types[newer].FirstMatch {
		return // An anyOf does not say which of its alternatives a valid object is.
	}
	c.findTakenObjects(p, untagged)
}

// findTakenObjects adds a finding for each member whose old objects may now be valid as a rival too.
func (c *comparison) findTakenObjects(p *pair, untagged both[[]variant]) {
	positions := both[map[string]int]{{}, {}}
	for s, own := range untagged {
		for i, v := range own {
			positions[s][v.id] = i
		}
	}
	for j, rival := range untagged[newer] {
		oldPosition, existed := positions[older][rival.id]
		unchanged := existed && outline(untagged[older][oldPosition].object) == outline(rival.object)
		for i, owner := range untagged[older] {
			newPosition, stays := positions[newer][owner.id]
			competes := stays && j != newPosition && (j < newPosition || !p.types[newer].FirstMatch)
			competedBefore := unchanged && (oldPosition < i || !p.types[older].FirstMatch)
			if !competes || competedBefore || excludes(rival.object, owner.object) {
				continue
			}
			taken := sample.Goal{At: owner.at.Place, Accept: func(v *jsontree.Value) bool { return c.valid(newer, rival.object, v) }}
			taken.Try = c.blend(owner.object, rival.object)
			p.add(&finding{
				sort: ConstraintTightened, undecided: true, probes: []probe{{home: older, goal: taken, bothAccept: p.types[newer].FirstMatch}},
				message: fmt.Sprintf("may now find an object of the member %s valid as the member %s", clip(owner.tag), clip(rival.tag)),
			})
		}
	}
}

// blends returns probes for objects that have the keys of two members.
func (c *comparison) blends(p *pair, home side, variants []variant) []probe {
	goal := sample.Goal{Accept: func(v *jsontree.Value) bool { return !c.valid(home.other(), p.types[home.other()], v) }}
	for i := 1; i < len(variants); i++ {
		goal.Try = append(goal.Try, c.blend(variants[i-1].object, variants[i].object)...)
	}
	return []probe{{home: home, goal: goal}}
}

// blend returns a small object of each of two members and one that has the keys of both, all without their tags.
func (c *comparison) blend(a, b *shape.Type) (objects []*jsontree.Value) {
	merged := jsontree.NewObject()
	for _, t := range []*shape.Type{a, b} {
		v, _ := sample.Find(c.stamp, t, sample.Goal{})
		if v == nil {
			continue
		}
		if t.Tag != "" {
			v.Delete(t.Tag)
		}
		for _, m := range v.Members {
			merged.Set(m.Key, m.Value)
		}
		objects = append(objects, v)
	}
	return append(objects, merged)
}

// excludes reports whether plainly no object with only the keys that owner knows is valid as rival.
func excludes(rival, owner *shape.Type) bool {
	return slices.ContainsFunc(rival.OwnFields(), func(f *shape.Field) bool {
		own := owner.ValueType(f.Key)
		return f.Required() && (own == nil || disjoint(own, f.Type))
	}) || refusesAll(rival, owner)
}

// refusesAll reports whether rival plainly refuses a key or a value that every object of owner has.
func refusesAll(rival, owner *shape.Type) bool {
	return slices.ContainsFunc(owner.OwnFields(), func(f *shape.Field) bool {
		other := rival.ValueType(f.Key)
		return f.Required() && (other == nil && rival.Unknown == shape.Reject || other != nil && disjoint(other, f.Type))
	})
}

// neverOverlap reports whether plainly no object, whatever its keys, is valid as two of the variants.
func neverOverlap(variants []variant) bool {
	for i, a := range variants {
		if slices.ContainsFunc(variants[:i], func(b variant) bool { return !refusesAll(a.object, b.object) && !refusesAll(b.object, a.object) }) {
			return false
		}
	}
	return true
}

// disjoint reports whether two types plainly have no value in common.
func disjoint(a, b *shape.Type) bool {
	if a.AdmitsNull() && b.AdmitsNull() {
		return false
	}
	own, others := finite(a.Resolve()), finite(b.Resolve())
	bothClosed := own != nil && others != nil && !a.Resolve().Open && !b.Resolve().Open
	return jsonTypes(a)&jsonTypes(b) == 0 || bothClosed && !slices.ContainsFunc(own, others.Contains)
}

// outline is the same for two types that are written alike, but for docs and names.
func outline(root *shape.Type) string {
	var b strings.Builder
	numbers := map[*shape.Type]int{}
	root.Walk(func(t *shape.Type) { numbers[t] = len(numbers) })
	root.Walk(func(t *shape.Type) {
		fmt.Fprintln(&b, t.Form, t.Nullable, numbers[t.Target], t.Min, t.Max, t.ExclusiveMin, t.ExclusiveMax, t.Format, t.Keywords(),
			t.Values, t.Unknown, t.Tag, t.FirstMatch, t.Rules, len(t.Items), t.Key != nil, t.Open)
		for _, part := range t.Parts() {
			fmt.Fprintln(&b, numbers[part])
		}
		for _, f := range t.Fields {
			fmt.Fprintln(&b, f.Key, f.Optional, f.Default)
		}
		for _, m := range t.Members {
			fmt.Fprintln(&b, m.Value)
		}
	})
	return b.String()
}
