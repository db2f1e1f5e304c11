package schema

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func (b *builder) tuple(t *shape.Type) *node {
	s := new(node)
	for _, item := range t.Items {
		s.PrefixItems = append(s.PrefixItems, b.describe(item))
	}
	if t.Elem != nil {
		s.Items = b.describe(t.Elem)
	}
	if !b.hasTuples() {
		// Each item may then have any of the types, and the description gives their order.
		options, places := s.PrefixItems, make([]string, len(t.Items))
		for i := range places {
			places[i] = fmt.Sprintf("item %d is alternative %[1]d", i+1)
		}
		if s.Items != nil {
			options, places = append(options, s.Items), append(places, "any further item is the last alternative")
		}
		s.PrefixItems, s.Items = nil, &node{AnyOf: options}
		note(s, "A tuple: "+strings.Join(places, ", ")+".")
	}
	return b.withListBounds(s, t)
}

// hasTuples reports whether the dialect can give each place of a list a type. Of the providers,
// only Gemini documents prefixItems.
func (d *dialect) hasTuples() bool { return d.standard() || d.name == Gemini }

// entries describes a map.
func (b *builder) entries(t *shape.Type) *node {
	s := &node{Type: "object", AdditionalProperties: b.describe(t.Elem)}
	switch {
	case t.Key == nil:
	case b.standard():
		s.PropertyNames = b.keys(t.Key)
	default:
		note(s, "Each key is "+keyWords(t.Key)+".")
	}
	return s
}

// further adds the keys that an object may have beyond its fields.
func (b *builder) further(s *node, t *shape.Type) {
	values := b.describe(t.Further.Elem)
	annotate(values, t.Further.Doc)
	b.isolateRef(values)
	switch keys := t.Further.Key; {
	case keys == nil:
		s.AdditionalProperties = values
	case !b.standard():
		s.AdditionalProperties = values
		note(s, "Each further key is "+keyWords(keys)+".")
	case t.Unknown == shape.Ignore: // The loader has seen to it that the pattern says all, and matches no field.
		s.PatternProperties = map[string]*node{keys.Resolve().Pattern.Source: values}
	case len(t.Fields) == 0:
		s.AdditionalProperties, s.PropertyNames = values, b.keys(keys)
	default:
		declared := new(node)
		for _, f := range t.Fields {
			declared.Enum = append(declared.Enum, jsontree.NewString(f.Key))
		}
		s.AdditionalProperties, s.PropertyNames = values, anyOf(declared, b.keys(keys))
	}
}

func (b *builder) keys(t *shape.Type) *node {
	if t.Resolve().Form == shape.Int {
		return &node{Type: "string", Description: "The key is " + keyWords(t) + ".", Pattern: digitsPattern(t.Resolve().IntRange())}
	}
	return b.describe(t)
}

// keyWords says what the keys of a map may be, for a description.
func keyWords(t *shape.Type) string {
	var words []string
	switch t = t.Resolve(); t.Form {
	case shape.Enum:
		for _, m := range t.Members {
			words = append(words, strconv.Quote(m.Value))
		}
		return "one of " + strings.Join(words, ", ")
	case shape.Int:
		words = append(words, "a whole number")
	default:
		words = append(words, "a string")
	}
	unit := map[shape.Form]string{shape.String: " characters"}[t.Form]
	if t.Min != "" {
		words = append(words, "at least "+t.Min.String()+unit)
	}
	if t.Max != "" {
		words = append(words, "at most "+t.Max.String()+unit)
	}
	if t.Pattern != nil {
		words = append(words, "matching the regular expression /"+t.Pattern.Source+"/")
	}
	return strings.Join(words, ", ")
}

// digitsPattern matches the keys that shape.IntKey reads as a number from lo to hi. As for values,
// the schema leaves out the limit of 64 bits.
func digitsPattern(lo, hi int64) string {
	// magnitudes matches the numbers from least, which is positive, to most. An empty most is no limit.
	magnitudes := func(least, most string) string {
		var ways []string
		for width := len(least); width <= max(len(least), len(most)); width++ {
			from, to := "1"+strings.Repeat("0", width-1), strings.Repeat("9", width)
			if width == len(least) {
				from = least
			}
			if width == len(most) {
				to = most
			}
			ways = append(ways, sameWidth(from, to)...)
		}
		if most == "" {
			ways = append(ways, fmt.Sprintf("[1-9][0-9]{%d,}", len(least)))
		}
		return strings.Join(ways, "|")
	}
	digits := func(n int64) string {
		if n == math.MinInt64 || n == math.MaxInt64 {
			return ""
		}
		return strings.TrimPrefix(strconv.FormatInt(n, 10), "-")
	}
	var ways []string
	if lo < 0 {
		ways = append(ways, "-(?:"+magnitudes(digits(max(min(hi, -1), math.MinInt64+1)), digits(lo))+")")
	}
	if lo <= 0 && hi >= 0 {
		ways = append(ways, "0")
	}
	if hi > 0 {
		ways = append(ways, magnitudes(digits(min(max(lo, 1), math.MaxInt64-1)), digits(hi)))
	}
	return "^(?:" + strings.Join(ways, "|") + ")$"
}

// sameWidth returns patterns that together match the digits from one number to another of the same width.
func sameWidth(from, to string) []string {
	if from == to {
		return []string{from}
	}
	prefixed := func(digit byte, ways []string) []string {
		for i := range ways {
			ways[i] = string(digit) + ways[i]
		}
		return ways
	}
	if from[0] == to[0] {
		return prefixed(from[0], sameWidth(from[1:], to[1:]))
	}
	rest := len(from) - 1
	zeros, nines := strings.Repeat("0", rest), strings.Repeat("9", rest)
	first, last := from[0], to[0]
	var ways []string
	if from[1:] != zeros {
		ways, first = prefixed(first, sameWidth(from[1:], nines)), first+1
	}
	if to[1:] != nines {
		ways, last = append(ways, prefixed(last, sameWidth(zeros, to[1:]))...), last-1
	}
	if first <= last {
		ways = append(ways, fmt.Sprintf("[%c-%c]%s", first, last, strings.Repeat("[0-9]", rest)))
	}
	return ways
}
