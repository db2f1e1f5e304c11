package convert

import (
	"encoding/json"
	"math"
	"math/big"
	"strconv"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/logic"
)

// maxSafeInt is JavaScript's greatest safe integer, by which zod bounds every integer.
const maxSafeInt = 1<<53 - 1

func (c *converter) number(f *logic.Formula) *shape.Type {
	isInt := c.Implies(f, func(atom *logic.Formula) bool {
		if atom.Op != logic.Values {
			return atom.Op == logic.Integer
		}
		for _, v := range atom.Values {
			if _, fits := v.Int(); !fits {
				return false
			}
		}
		return true
	})
	if !isInt {
		return float(f)
	}
	t := integer(f)
	if t == nil || t.MultipleOf != "" {
		return t
	}
	if lo, hi := t.IntRange(); lo != -maxSafeInt || hi != maxSafeInt {
		return t
	}
	if c.safeInt == nil {
		c.safeInt, t.Name = t, "SafeInt"
	}
	return shape.RefTo(c.safeInt)
}

func integer(f *logic.Formula) *shape.Type {
	lo, hi, step := big.NewInt(math.MinInt64), big.NewInt(math.MaxInt64), big.NewInt(1)
	for _, part := range f.Conjuncts() {
		switch {
		case part.Op == logic.Minimum && wholeBound(part).Cmp(lo) > 0:
			lo = wholeBound(part)
		case part.Op == logic.Maximum && wholeBound(part).Cmp(hi) < 0:
			hi = wholeBound(part)
		case part.Op == logic.MultipleOf:
			// The whole multiples of p/q in lowest terms are the multiples of p.
			p := part.Number.Num()
			if both := new(big.Int).Mul(step, p); both.Div(both, new(big.Int).GCD(nil, nil, step, p)).IsInt64() {
				step = both
			}
		}
	}
	if greatest := new(big.Int).Div(hi, step); greatest.Mul(greatest, step).Cmp(lo) < 0 {
		return nil
	}
	t := &shape.Type{Form: shape.Int}
	if step.Int64() > 1 {
		t.MultipleOf = json.Number(step.String())
	}
	return bounded(t, lo.Int64(), hi.Int64())
}

// wholeBound returns the outermost whole number that a Minimum or a Maximum admits.
func wholeBound(f *logic.Formula) *big.Int {
	n := new(big.Int).Div(f.Number.Num(), f.Number.Denom())
	switch {
	case f.Op == logic.Minimum && (f.Exclusive || !f.Number.IsInt()):
		n.Add(n, big.NewInt(1))
	case f.Op == logic.Maximum && f.Exclusive && f.Number.IsInt():
		n.Sub(n, big.NewInt(1))
	}
	return n
}

// floatBound is wholeBound for float64, and is infinite for a bound past its range.
func floatBound(f *logic.Formula) float64 {
	bound, _ := f.Number.Float64()
	switch {
	case !f.Exclusive:
		return bound
	case f.Op == logic.Minimum:
		return math.Nextafter(bound, math.Inf(1))
	}
	return math.Nextafter(bound, math.Inf(-1))
}

func float(f *logic.Formula) *shape.Type {
	t := &shape.Type{Form: shape.Number}
	lo, hi := t.FloatRange()
	for _, part := range f.Conjuncts() {
		switch {
		case part.Op == logic.Minimum && floatBound(part) > lo:
			lo, t.Min, t.ExclusiveMin = floatBound(part), floatText(part.Number), part.Exclusive
		case part.Op == logic.Maximum && floatBound(part) < hi:
			hi, t.Max, t.ExclusiveMax = floatBound(part), floatText(part.Number), part.Exclusive
		case part.Op == logic.MultipleOf && t.MultipleOf == "":
			if step := floatText(part.Number); logic.Rat(step.String()) != nil && logic.Rat(step.String()).Cmp(part.Number) == 0 {
				t.MultipleOf = step
			}
		}
	}
	if lo > hi || !hasMultiple(t) {
		return nil
	}
	return t
}

func hasMultiple(t *shape.Type) bool {
	if t.Min == "" || t.Max == "" || t.MultipleOf == "" {
		return true
	}
	step := logic.Rat(t.MultipleOf.String())
	steps := func(op logic.Op, bound json.Number, exclusive bool) *big.Int {
		return wholeBound(&logic.Formula{Op: op, Number: new(big.Rat).Quo(logic.Rat(bound.String()), step), Exclusive: exclusive})
	}
	return steps(logic.Minimum, t.Min, t.ExclusiveMin).Cmp(steps(logic.Maximum, t.Max, t.ExclusiveMax)) <= 0
}

func floatText(n *big.Rat) json.Number {
	f, _ := n.Float64()
	format := byte('f')
	if size := math.Abs(f); size >= 1e21 || size != 0 && size < 1e-9 {
		format = 'g'
	}
	return json.Number(strconv.FormatFloat(f, format, -1, 64))
}

// numberTest is atomTest for an Int or a Number.
func (c *converter) numberTest(f *logic.Formula, t *shape.Type) *shape.Test {
	if f.Op == logic.Minimum || f.Op == logic.Maximum {
		return boundTest(f, t)
	}
	step, wanted := logic.Rat(t.MultipleOf.String()), big.NewRat(1, 1)
	if step == nil && t.Form == shape.Int {
		step = big.NewRat(1, 1)
	}
	if f.Op == logic.MultipleOf {
		wanted = f.Number
	}
	switch {
	case step != nil && step.Quo(step, wanted).IsInt():
		return always
	case f.Op == logic.Integer:
		return c.obstacle(f, "a rule cannot test whether a value is an integer")
	}
	return c.obstacle(f, "a field has one multiple_of that fits 64 bits, and a rule cannot test for a multiple")
}

func boundTest(f *logic.Formula, t *shape.Type) *shape.Test {
	// How the least and the greatest of t's values compare with the outermost one that passes.
	var least, greatest int
	op := map[logic.Op]shape.Op{logic.Minimum: shape.AtLeast, logic.Maximum: shape.AtMost}[f.Op]
	var bound string
	if t.Form == shape.Int {
		lo, hi := t.IntRange()
		whole := wholeBound(f)
		least, greatest, bound = big.NewInt(lo).Cmp(whole), big.NewInt(hi).Cmp(whole), whole.String()
	} else {
		lo, hi := t.FloatRange()
		outermost := big.NewFloat(floatBound(f))
		least, greatest, bound = big.NewFloat(lo).Cmp(outermost), big.NewFloat(hi).Cmp(outermost), floatText(f.Number).String()
		if f.Exclusive {
			op = op[:1]
		}
	}
	if f.Op == logic.Maximum {
		least, greatest = -greatest, -least
	}
	switch {
	case least >= 0:
		return always
	case greatest < 0:
		return never
	}
	return &shape.Test{Op: op, Values: shape.Values{{Type: jsontree.Number, Text: bound}}}
}
