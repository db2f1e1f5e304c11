package spec

import (
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/contract/pattern"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/syntax"
)

func (r *resolver) bound(t *shape.Type, written *syntax.Type) {
	t.Min = r.limit(t.Form, written.Min)
	t.Max = r.limit(t.Form, written.Max)
	t.ExclusiveMin = written.Min.Exclusive && t.Min != ""
	t.ExclusiveMax = written.Max.Exclusive && t.Max != ""
	if t.Min == "0" && (t.Form == shape.String || t.Form == shape.List) {
		t.Min = ""
	}
	empty := false
	if t.Form == shape.Number {
		lo, hi := t.FloatRange()
		empty = lo > hi
	} else if t.Min != "" && t.Max != "" {
		lo, hi := t.IntRange()
		empty = lo > hi
	}
	if empty {
		r.report(inside(r.node, written.Min.Offset), "bad_range", "no value lies in this range").
			hint("write the lesser bound first, with room between the two")
		t.Min = ""
		t.Max = ""
		t.ExclusiveMin = false
		t.ExclusiveMax = false
	}
}

func (r *resolver) limit(form shape.Form, bound syntax.Bound) json.Number {
	if bound.Number == nil {
		return ""
	}
	where := inside(r.node, bound.Offset)
	text := jsontree.Clip(bound.Number.Text, 40)
	whole, isWhole := bound.Number.Int()
	switch _, isFloat := bound.Number.Float(); {
	case form == shape.Number && isFloat:
		return json.Number(bound.Number.Text)
	case form == shape.Number || !isWhole && bound.Number.IsWhole():
		r.report(where, "bad_range", "%s does not fit 64 bits", text).hint("leave that end of the range open")
	case !isWhole:
		r.report(where, "bad_range", "%s is not a whole number", text).hint("only number takes a bound with a fraction")
	case bound.Exclusive:
		r.report(where, "bad_range", "only number takes an exclusive bound").hint("drop the < and move the bound by one")
	case whole < 0 && form != shape.Int:
		r.report(where, "bad_range", "a length cannot be negative").hint("leave that end of the range open")
	default:
		return json.Number(strconv.FormatInt(whole, 10))
	}
	return ""
}

// constrain applies pattern, unique and multiple_of to the parts of t that they suit. With failed,
// a part that would have suited may be missing.
func (r *reader) constrain(t *shape.Type, m mapping, failed bool) {
	suiting := func(key, want string, forms ...shape.Form) []*shape.Type {
		parts := outermost(t, forms)
		if len(parts) == 0 && !failed {
			d := r.report(at(m.first(key)), "conflicting_keys", "%s needs %s, and this type has none", key, want).
				hint("remove it, or change the type")
			if t.Form == shape.Ref && t.Target.Name != "" {
				d.hint("put it on the type %s itself, or spell the type out here", t.Target.Name)
			} else if t.Key != nil && key == "pattern" {
				d.hint("for the keys, name a type that has the pattern under types, and write map(Name, ...)")
			}
		}
		return parts
	}
	if source, ok := r.text(m.get("pattern")); ok && !r.checkCutShort(m.get("pattern")) {
		compiled := r.compilePattern(source, func(offset int) place { return inside(m.get("pattern"), offset) })
		for _, part := range suiting("pattern", "a string", shape.String, shape.Timestamp) {
			if part.Format != "" {
				r.report(at(m.first("pattern")), "conflicting_keys", "%s has a pattern of its own", part.Format).
					hint("write string in its place, or add a rule with matches")
				continue
			}
			part.Pattern = compiled
		}
	}
	if r.boolean(m.get("unique")) {
		for _, part := range suiting("unique", "a list", shape.List, shape.Tuple) {
			part.Unique = true
		}
	}
	if _, ok := r.text(m.get("multiple_of")); ok {
		for _, part := range suiting("multiple_of", "an int or a number", shape.Int, shape.Number) {
			r.setMultiple(part, m.get("multiple_of"))
		}
	}
}

// outermost returns t if it has one of the forms, and else looks into its items, values and alternatives.
func outermost(t *shape.Type, forms []shape.Form) []*shape.Type {
	if t.Form == shape.Ref && t.Target.Form == shape.Tuple && t.Target.Name == "" {
		t = t.Target // The tuple is written here, although it is declared.
	}
	if slices.Contains(forms, t.Form) {
		return []*shape.Type{t}
	}
	var found []*shape.Type
	for _, part := range t.Parts() {
		if part != t.Key {
			found = append(found, outermost(part, forms)...)
		}
	}
	return found
}

func (r *reader) compilePattern(source string, where func(offset int) place) *shape.Pattern {
	compiled, err := pattern.Compile(source)
	if cause, ok := errors.AsType[*pattern.Error](err); ok {
		message, hint, _ := strings.Cut(cause.Message, "; ")
		r.report(where(cause.Offset), "bad_pattern", "%s", message).Hint = hint
	}
	return compiled
}

func (r *reader) setMultiple(t *shape.Type, n *node) {
	step, _ := jsontree.Parse(n.Text)
	size, _ := step.Float()
	whole, isWhole := step.Int()
	switch {
	case size <= 0 || math.IsInf(size, 0) || len(n.Text) > 100:
		r.mismatch(n, "multiple_of", "a number above 0")
		return
	case t.Form == shape.Number:
		t.MultipleOf = json.Number(step.Text)
	case isWhole:
		t.MultipleOf = json.Number(strconv.FormatInt(whole, 10))
	default:
		r.mismatch(n, "multiple_of on an int", "a whole number that fits 64 bits")
		return
	}
	if !hasMultiple(t) {
		r.report(at(n), "bad_range", "no multiple of %s lies in the type's range", n.Text).hint("widen the range")
		t.MultipleOf = ""
	}
}

func hasMultiple(t *shape.Type) bool {
	if t.Min == "" || t.Max == "" {
		return true
	}
	exact := func(n json.Number) *big.Rat {
		if f, _ := n.Float64(); t.Form == shape.Number {
			n = json.Number(strconv.FormatFloat(f, 'e', -1, 64)) // 1e-999999999 would take long to expand.
		}
		r, _ := new(big.Rat).SetString(string(n))
		return r
	}
	lo := exact(t.Min)
	hi := exact(t.Max)
	lo.Quo(lo, exact(t.MultipleOf))
	hi.Quo(hi, exact(t.MultipleOf))
	last := new(big.Int).Div(hi.Num(), hi.Denom())
	if t.ExclusiveMax && hi.IsInt() {
		last.Sub(last, big.NewInt(1))
	}
	order := new(big.Rat).SetInt(last).Cmp(lo)
	return order > 0 || order == 0 && !t.ExclusiveMin
}
