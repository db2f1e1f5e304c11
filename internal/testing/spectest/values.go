package spectest

import (
	"fmt"
	"math"
	"math/big"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// maker makes values that fit a type, but for its rules.
type maker struct {
	dice
	major uint64
	// tested holds the values that the kind's tests name, which chance would seldom hit.
	tested map[*shape.Type]shape.Values
}

// value makes nothing that it can leave out once depth is used up.
func (m *maker) value(t *shape.Type, depth int) *jsontree.Value {
	if t.AdmitsNull() && (depth < 0 || m.oneIn(4)) {
		return jsontree.NewNull()
	}
	t = t.Resolve()
	if len(m.tested[t]) > 0 && m.oneIn(2) {
		return pick(m.dice, m.tested[t]).Clone()
	}
	switch t.Form {
	case shape.String:
		return text(m.text(t))
	case shape.Int:
		return m.integer(t)
	case shape.Number:
		return m.number(t)
	case shape.Bool:
		return jsontree.NewBool(m.oneIn(2))
	case shape.Timestamp:
		return text(pick(m.dice, timestamps))
	case shape.Version:
		return text(fmt.Sprint(pick(m.dice, []uint64{m.major, m.major, m.major / 2}),
			pick(m.dice, []string{".0.0", ".10.3", ".0.1-rc.1+b7"})))
	case shape.Const:
		return pick(m.dice, t.Values).Clone()
	case shape.Enum:
		if t.Open && m.oneIn(3) {
			return text("unlisted")
		}
		return text(pick(m.dice, t.Members).Value)
	case shape.List, shape.Tuple:
		return m.list(t, depth)
	case shape.Map:
		return m.withEntries(jsontree.NewObject(), t, t, depth)
	case shape.Object:
		return m.object(t, depth)
	case shape.Union:
		return m.object(pick(m.dice, t.Objects()), depth)
	case shape.Either:
		return m.value(pick(m.dice, t.Options), depth)
	}
	return pick(m.dice, anything).Clone()
}

func (m *maker) object(t *shape.Type, depth int) *jsontree.Value {
	// Only a union whose members recur can get this deep.
	const hopeless = -12
	object := jsontree.NewObject()
	for _, f := range t.Fields {
		if depth > hopeless && (f.Required() || depth > 0 && !m.oneIn(3)) {
			object.Set(f.Key, m.value(f.Type, depth-1))
		}
	}
	if t.Further != nil {
		m.withEntries(object, t, t.Further, depth)
	}
	if m.oneIn(4) {
		object.Members = several(m.dice, object.Members, len(object.Members), len(object.Members))
	}
	return object
}

// withEntries adds up to two entries of a map to an object, under keys that are not the owner's fields.
func (m *maker) withEntries(object *jsontree.Value, owner, t *shape.Type, depth int) *jsontree.Value {
	for _, key := range several(m.dice, hostileKeys, 0, min(2, max(depth, 0))) {
		if t.Key != nil {
			key = m.value(t.Key, 0).Text
		}
		if owner.Field(key) == nil && t.AdmitsKey(key) && (owner == t || m.tested != nil) {
			object.Set(key, m.value(t.Elem, depth-1))
		}
	}
	return object
}

func (m *maker) length(t *shape.Type, spread int) int {
	const longest = 5000
	least, most := t.IntRange()
	least = min(least, longest)
	return m.between(int(least), int(min(most, least+int64(spread))))
}

func (m *maker) list(t *shape.Type, depth int) *jsontree.Value {
	list := jsontree.NewArray()
	for range m.length(t, min(3, max(depth, 0))) {
		// Only scalars are sure to stay different once their defaults are filled in.
		item := m.value(t.ItemType(len(list.Items)), depth-1)
		if !t.Unique || len(list.Items) == 0 ||
			!shape.Values(list.Items).Contains(item) && (m.tested != nil || item.Type < jsontree.Array) {
			list.Items = append(list.Items, item)
		}
	}
	return list
}

func (m *maker) text(t *shape.Type) string {
	if t.Pattern == nil {
		return m.characters(m.length(t, pick(m.dice, []int{0, 3, 3, 40})))
	}
	tree, _ := syntax.Parse(t.Pattern.Go, syntax.Perl)
	least, most := t.IntRange()
	var s string
	for range 50 {
		s = m.matching(tree)
		if n := int64(utf8.RuneCountInString(s)); least <= n && n <= most && t.Pattern.Matches(s) {
			break
		}
	}
	return s
}

func (m *maker) characters(n int) string {
	alphabet := characters
	if m.oneIn(2) {
		alphabet = alphabet[:12]
	}
	runes := make([]rune, n)
	for i := range runes {
		runes[i] = pick(m.dice, alphabet)
	}
	return string(runes)
}

func (m *maker) matching(re *syntax.Regexp) string {
	var b strings.Builder
	times := 1
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return m.characters(1)
	case syntax.OpCharClass:
		if len(re.Rune) == 0 {
			return ""
		}
		i := 2 * m.IntN(len(re.Rune)/2)
		return string(rune(m.between(int(re.Rune[i]), int(min(re.Rune[i+1], re.Rune[i]+100)))))
	case syntax.OpAlternate:
		return m.matching(pick(m.dice, re.Sub))
	case syntax.OpStar:
		times = m.between(0, 2)
	case syntax.OpPlus:
		times = m.between(1, 3)
	case syntax.OpQuest:
		times = m.between(0, 1)
	case syntax.OpRepeat:
		times = pick(m.dice, []int{re.Min, max(re.Min, re.Max)})
	}
	for range times {
		for _, sub := range re.Sub {
			b.WriteString(m.matching(sub))
		}
	}
	return b.String()
}

func (m *maker) integer(t *shape.Type) *jsontree.Value {
	least, most := t.IntRange()
	n := int64(m.between(-2, 6))
	if m.oneIn(8) {
		n = pick(m.dice, []int64{1234567890, -1 << 31, 1<<53 - 1})
	}
	n = min(max(n, least), most)
	if t.MultipleOf != "" {
		step, _ := t.MultipleOf.Int64()
		n -= n % step
		if n < least {
			n += step
		}
	}
	return jsontree.NewInt(n)
}

func (m *maker) number(t *shape.Type) *jsontree.Value {
	least, most := t.FloatRange()
	candidates := []float64{0, 1, -1, 0.1, 0.2, 0.25, 0.3, 1.5, 2, 42, -0.001, 1e21, 1.25e-7}
	if step, ok := new(big.Rat).SetString(t.MultipleOf.String()); ok {
		multiple, _ := step.Mul(step, big.NewRat(int64(m.between(1, 9)), 1)).Float64()
		candidates = append(candidates, multiple)
	}
	candidates = slices.DeleteFunc(candidates, func(f float64) bool {
		return f < least || f > most || t.MultipleOf != "" && !shape.IsMultiple(f, t.MultipleOf.String())
	})
	if len(candidates) == 0 {
		return float(math.Max(least, math.Min(most, 0)))
	}
	return float(pick(m.dice, candidates))
}

func float(f float64) *jsontree.Value { return number(strconv.FormatFloat(f, 'g', -1, 64)) }
