package convert

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/logic"
)

// alternative is one branch of an anyOf or a oneOf, as the member of a union.
type alternative struct {
	// formula is the branch along with all that stands beside the anyOf or the oneOf.
	branch, formula *logic.Formula
	required        []string
}

// alternativesOf returns the anyOf or oneOf of an object's formula whose branches are shapes of
// their own, or nil. One that only ties the object's fields together is left to a rule, if a rule can say it.
func (c *converter) alternativesOf(f *logic.Formula) *logic.Formula {
	l := layoutOf(f)
	for _, condition := range l.conditions {
		if (condition.Op == logic.Or || condition.Op == logic.One) && (c.split[f] || c.untagged[f] || !condition.Keyed && c.declaresMore(condition, l)) {
			return condition
		}
	}
	return nil
}

// giveUpUnion has a union that goes by alternatives tried as one object with rules.
func (c *converter) giveUpUnion(union *object) {
	if slices.ContainsFunc(union.Members, func(m *shape.Member) bool { return !m.NeedsTag() }) {
		c.flat[union.formula] = true
	}
}

// fillByAlternatives makes o a union with a member for each alternative. Validity decides among the
// members just as it does among the alternatives, so nothing more has to tell them apart.
func (c *converter) fillByAlternatives(o *object) bool {
	choice := c.alternativesOf(o.formula)
	if choice == nil || c.flat[o.formula] {
		return false
	}
	beside := slices.DeleteFunc(slices.Clone(o.formula.Conjuncts()), func(part *logic.Formula) bool { return part == choice })
	alternatives := make([]alternative, len(choice.Parts))
	for i, branch := range choice.Parts {
		f := c.Join(logic.And, append(slices.Clip(beside), branch)...)
		alternatives[i] = alternative{branch, f, slices.DeleteFunc(c.keys(f), func(key string) bool { return !c.requires(f, key) })}
	}
	o.Form, o.FirstMatch = shape.Union, choice.Op == logic.Or
	// An alternative that asks for less must not take the objects of one that asks for more, and drop their keys.
	if o.FirstMatch && c.anyHidesAnother(alternatives) {
		slices.SortStableFunc(alternatives, func(a, b alternative) int { return cmp.Compare(len(b.required), len(a.required)) })
	}
	if !c.untagged[o.formula] && slices.ContainsFunc(c.keys(alternatives[0].formula), func(key string) bool { return c.fillWithDefaultTag(o, key, alternatives) }) {
		return true
	}
	for i, name := range c.memberNames(alternatives) {
		c.addMember(o, name, nil, alternatives[i].formula, alternatives[i].branch)
	}
	return true
}

// anyHidesAnother reports whether some alternative requires only some of the keys that a later one does.
func (c *converter) anyHidesAnother(alternatives []alternative) bool {
	for i, earlier := range alternatives {
		for _, later := range alternatives[i+1:] {
			c.Spend(1 + len(earlier.required)*len(later.required)/16)
			if len(earlier.required) < len(later.required) && !slices.ContainsFunc(earlier.required, func(key string) bool { return !slices.Contains(later.required, key) }) {
				return true
			}
		}
	}
	return false
}

// fillWithDefaultTag makes the key o's tag, if each alternative has values of its own for it and
// either requires it or gives it a default.
func (c *converter) fillWithDefaultTag(o *object, key string, alternatives []alternative) bool {
	values, defaults := make([]shape.Values, len(alternatives)), make(shape.Values, len(alternatives))
	taken := map[string]bool{}
	for i, a := range alternatives {
		if values[i] = c.tagValues(c.valuesAt(a.formula, key)); key == "" || len(values[i]) == 0 {
			return false
		}
		for _, v := range values[i] {
			if taken[v.Text] || v.Type != values[0][0].Type {
				return false
			}
			taken[v.Text] = true
		}
		if slices.Contains(a.required, key) {
			continue
		}
		for _, n := range c.chain(propertyNodes(layoutOf(a.formula).keyed[key])...) {
			defaults[i] = cmp.Or(defaults[i], n.Get("default"))
		}
		if defaults[i] == nil || !values[i].Contains(defaults[i]) {
			return false
		}
	}
	c.setTag(o, key, values[0][0])
	for i, a := range alternatives {
		for _, v := range values[i] {
			if member := c.addMember(o, v.Text, v, a.formula, a.branch); member != nil && jsontree.Equal(v, defaults[i]) {
				member.Fields[0].Default = v
			}
		}
	}
	return true
}

// memberNames names each alternative after its definition, or else after a key that it alone requires.
func (c *converter) memberNames(alternatives []alternative) []string {
	requiredBy := map[string]int{}
	for _, a := range alternatives {
		for _, key := range a.required {
			requiredBy[key]++
		}
	}
	names, taken := make([]string, len(alternatives)), map[string]bool{}
	for i, a := range alternatives {
		var name string
		for _, origin := range c.Origins(a.branch) {
			if origin.IsDefinition() {
				name = cmp.Or(name, origin.Token)
			}
		}
		if own := slices.IndexFunc(a.required, func(key string) bool { return requiredBy[key] == 1 }); own >= 0 {
			name = cmp.Or(name, a.required[own])
		}
		if name = strings.Trim(notInWord.ReplaceAllString(jsontree.Clip(name, 40), "_"), "_"); name == "" {
			name = "option" + strconv.Itoa(i+1)
		}
		for taken[strings.ToLower(name)] {
			name += "_" + strconv.Itoa(i+1)
		}
		names[i], taken[strings.ToLower(name)] = name, true
	}
	return names
}

var notInWord = regexp.MustCompile(`[^A-Za-z0-9]+`)
