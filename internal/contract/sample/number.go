package sample

import (
	"math"
	"math/big"
	"strconv"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// numbers yields round numbers near zero first.
func (b *builder) numbers(t *shape.Type, r request, yield sink) {
	offer := func(text string) bool {
		v := &jsontree.Value{Type: jsontree.Number, Text: text}
		if !b.valid(t, v) {
			b.giveUp() // The number has more digits than a float64.
			return b.spend(maxSteps / maxMisses)
		}
		return yield(v)
	}
	if t.Min == "" && t.Max == "" && len(r.demands) == 0 && !yield(jsontree.NewInt(0)) {
		return
	}
	lo, hi := numberRange(t, r.demands)
	if lo == nil || hi == nil || lo.Cmp(hi) > 0 {
		return
	}
	step, stepped := new(big.Rat).SetString(string(t.MultipleOf))
	if !stepped {
		step = big.NewRat(1, 1)
	}
	if !multiples(step, lo, hi, offer) || stepped || t.Form == shape.Int {
		return
	}
	if lo.Cmp(hi) < 0 {
		for divisor := int64(10); divisor <= 1e15; divisor *= 10 {
			if !multiples(big.NewRat(5, divisor), lo, hi, offer) {
				return
			}
		}
		b.giveUp()
	}
	_ = offer(decimal(hi)) && offer(decimal(lo))
}

// numberRange returns the least and the greatest value that t and the demands allow, or a nil.
func numberRange(t *shape.Type, demands []demand) (lo, hi *big.Rat) {
	if t.Form == shape.Int {
		least, most := t.IntRange()
		lo, hi = big.NewRat(least, 1), big.NewRat(most, 1)
	} else {
		least, most := t.FloatRange()
		lo, hi = shortest(least), shortest(most)
	}
	for _, d := range demands {
		op := d.test.Op
		if !d.here() || d.test.Length || op[0] != '<' && op[0] != '>' || lo == nil || hi == nil {
			continue
		}
		isMin, strict := (op[0] == '>') == d.affirms(), (len(op) == 1) == d.affirms()
		switch bound := limit(t, d.test.Values[0], isMin, strict); {
		case bound == nil:
		case isMin && bound.Cmp(lo) > 0:
			lo = bound
		case !isMin && bound.Cmp(hi) < 0:
			hi = bound
		}
	}
	return lo, hi
}

// limit returns the inclusive bound that a comparison with v sets.
func limit(t *shape.Type, v *jsontree.Value, isMin, strict bool) *big.Rat {
	inward := int64(-1)
	if isMin {
		inward = 1
	}
	if n, whole := v.Int(); whole && t.Form == shape.Int {
		bound := big.NewRat(n, 1)
		if strict {
			bound.Add(bound, big.NewRat(inward, 2))
		}
		return bound
	}
	f, _ := v.Float()
	if strict {
		f = math.Nextafter(f, math.Inf(int(inward)))
	}
	return shortest(f)
}

// shortest returns the decimal that people write for f, or nil for an infinity.
func shortest(f float64) *big.Rat {
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64))
	return r
}

func decimal(r *big.Rat) string {
	digits, _ := r.FloatPrec()
	if text := r.FloatString(digits); len(text) <= 24 {
		return text
	}
	f, _ := r.Float64()
	return strconv.FormatFloat(f, 'g', -1, 64)
}

// multiples offers those of step from lo to hi: upwards from the nearest to zero, then downwards.
func multiples(step, lo, hi *big.Rat, offer func(string) bool) bool {
	floor := func(r *big.Rat) *big.Rat {
		count := new(big.Rat).Quo(r, step)
		count.SetInt(new(big.Int).Div(count.Num(), count.Denom()))
		return count.Mul(count, step)
	}
	up := new(big.Rat)
	if lo.Sign() > 0 {
		up.Neg(floor(up.Neg(lo)))
	}
	for ; up.Cmp(hi) <= 0; up.Add(up, step) {
		if !offer(decimal(up)) {
			return false
		}
	}
	down := new(big.Rat).Neg(step)
	if hi.Sign() < 0 {
		down = floor(hi)
	}
	for ; down.Cmp(lo) >= 0; down.Sub(down, step) {
		if !offer(decimal(down)) {
			return false
		}
	}
	return true
}
