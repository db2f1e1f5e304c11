package diff

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// constraint is one way in which a type can narrow its values.
type constraint struct {
	// describe returns the constraint's name, and its setting on t, which is empty if there is none.
	describe func(t *shape.Type) (name, setting string)
	// breaches returns goals for the values of t that break this constraint of other.
	breaches func(t, other *shape.Type) []sample.Goal
}

var constraints = []constraint{
	{
		func(t *shape.Type) (string, string) { return describeBound(t, "minimum", t.Min, t.ExclusiveMin) },
		func(_, other *shape.Type) []sample.Goal {
			return beyond(other, shape.Less, other.Min, other.ExclusiveMin)
		},
	},
	{
		func(t *shape.Type) (string, string) { return describeBound(t, "maximum", t.Max, t.ExclusiveMax) },
		func(_, other *shape.Type) []sample.Goal {
			return beyond(other, shape.Greater, other.Max, other.ExclusiveMax)
		},
	},
	{func(t *shape.Type) (string, string) { return "step", string(t.MultipleOf) }, notMultiple},
	{describePattern, notMatching},
}

// compareConstraints compares types of one form. A constraint is tightened only if some old value
// breaks it, so one that the others make idle may come and go.
func (c *comparison) compareConstraints(p *pair) {
	for _, constraint := range constraints {
		name, before := constraint.describe(p.types[older])
		_, after := constraint.describe(p.types[newer])
		if before == after {
			continue
		}
		message := fmt.Sprintf("has the %s %s in place of %s", name, after, before)
		if before == "" {
			message = fmt.Sprintf("now has the %s %s", name, after)
		} else if after == "" {
			message = fmt.Sprintf("no longer has the %s %s", name, before)
		}
		var f *finding
		for _, home := range []side{newer, older} {
			var probes []probe
			for _, goal := range constraint.breaches(p.types[home], p.types[home.other()]) {
				if goal, possible := c.settle(p.types[home], goal); possible {
					probes = append(probes, probe{home: home, goal: goal})
				}
			}
			if probes != nil {
				sort := both[Sort]{ConstraintTightened, ConstraintLoosened}[home]
				f = &finding{sort: sort, message: message, probes: probes, needsDocument: true, otherwise: f}
			}
		}
		if f != nil {
			p.add(f)
		}
	}
	c.compareUnique(p)
}

func describeBound(t *shape.Type, name string, bound json.Number, exclusive bool) (string, string) {
	switch {
	case t.Form == shape.String || t.Admits(jsontree.Array):
		name += " length"
	case exclusive && bound != "":
		bound += " (exclusive)"
	}
	return name, string(bound)
}

func beyond(t *shape.Type, op shape.Op, bound json.Number, exclusive bool) []sample.Goal {
	if bound == "" {
		return nil
	}
	if exclusive {
		op += "="
	}
	limit := &jsontree.Value{Type: jsontree.Number, Text: string(bound)}
	return []sample.Goal{where(&shape.Test{Op: op, Length: !t.Admits(jsontree.Number), Values: shape.Values{limit}})}
}

func notMultiple(t, other *shape.Type) []sample.Goal {
	step, ok := new(big.Rat).SetString(string(other.MultipleOf))
	if !ok {
		return nil
	}
	own, stepped := new(big.Rat).SetString(string(t.MultipleOf))
	if !stepped && t.Form == shape.Int {
		own, stepped = big.NewRat(1, 1), true
	}
	if stepped && own.Quo(own, step).IsInt() {
		return nil
	}
	goal := sample.Goal{Accept: func(v *jsontree.Value) bool {
		if n, whole := v.Int(); whole && t.Form == shape.Int {
			return !new(big.Rat).Quo(big.NewRat(n, 1), step).IsInt()
		}
		f, ok := v.Float()
		return ok && !shape.IsMultiple(f, string(other.MultipleOf))
	}}
	// Whole numbers come first in a search, and there may be no end of them.
	size, _ := step.Float64()
	lo, hi := t.FloatRange()
	for _, f := range []float64{size / 2, lo + size/2, hi - size/2, lo + size/4, hi - size/4} {
		if !stepped {
			goal.Try = append(goal.Try, &jsontree.Value{Type: jsontree.Number, Text: strconv.FormatFloat(f, 'g', 15, 64)})
		}
	}
	return []sample.Goal{goal}
}

func describePattern(t *shape.Type) (string, string) {
	if t.Pattern == nil {
		return "pattern", ""
	}
	return "pattern", t.Pattern.Source
}

func notMatching(_, other *shape.Type) []sample.Goal {
	if other.Pattern == nil {
		return nil
	}
	return []sample.Goal{where(&shape.Test{Op: shape.Matches, Not: true, Pattern: other.Pattern})}
}

func (c *comparison) compareUnique(p *pair) {
	for s, t := range p.types {
		home := side(s)
		if t.Unique || !p.types[home.other()].Unique {
			continue
		}
		goal := where(&shape.Test{Op: shape.AtLeast, Length: true, Values: shape.Values{jsontree.NewInt(2)}})
		goal.Accept = func(v *jsontree.Value) bool {
			return len(v.Items) > 1 && slices.ContainsFunc(v.Items[1:], func(item *jsontree.Value) bool { return jsontree.Equal(item, v.Items[0]) })
		}
		if goal, possible := c.settle(t, goal); possible {
			p.add(&finding{
				sort:    both[Sort]{ConstraintTightened, ConstraintLoosened}[home],
				message: both[string]{"may no longer repeat an item", "may now repeat an item"}[home],
				probes:  []probe{{home: home, goal: goal}}, needsDocument: true,
			})
		}
	}
}
