package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func (b *builder) text(t *shape.Type) *node {
	s := &node{Type: "string"}
	if b.has(stringLengths) {
		s.MinLength, s.MaxLength = count(t.Min), count(t.Max)
	} else {
		noteLength(s, t, "character")
	}
	switch t.Form {
	case shape.Timestamp:
		s.Format = "date-time"
	case shape.Version:
		if !b.standard() {
			note(s, "A semantic version. Write "+b.version+".")
		}
		if b.has(simplePatterns) {
			s.Pattern = versionPattern(b.major)
		}
	}
	if format, ok := shape.FormatNamed(t.Format); ok {
		note(s, "Write "+format.Phrase+", such as "+format.Example+".")
	}
	switch {
	case t.Pattern == nil:
	case b.takesPattern(t.Pattern.Source):
		s.Pattern = t.Pattern.Source
	default:
		note(s, "Matches the regular expression /"+t.Pattern.Source+"/.")
	}
	return s
}

// versionPattern matches the stamps that shape.StampMajor reads as major or less.
func versionPattern(major uint64) string {
	digits := strconv.FormatUint(major, 10)
	var majors []string
	for width := 1; width < len(digits); width++ {
		if width == 1 {
			majors = append(majors, "[0-9]")
		} else {
			majors = append(majors, "[1-9]"+strings.Repeat("[0-9]", width-1))
		}
	}
	// As many digits as major: the same up to some place, and less there.
	for i := range len(digits) {
		least := byte('0')
		if i == 0 && len(digits) > 1 {
			least = '1'
		}
		if digits[i] > least {
			majors = append(majors, fmt.Sprintf("%s[%c-%c]%s", digits[:i], least, digits[i]-1, strings.Repeat("[0-9]", len(digits)-1-i)))
		}
	}
	return "^(" + strings.Join(append(majors, digits), "|") + `)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)([-+][0-9A-Za-z.+-]+)?$`
}

func (b *builder) number(t *shape.Type) *node {
	s := &node{Type: "number"}
	if t.Form == shape.Int {
		s.Type = "integer"
	}
	bound := func(value json.Number, exclusive bool, inclusiveSlot, exclusiveSlot *json.Number, words, exclusiveWords string) {
		switch {
		case value == "":
		case exclusive && b.has(exclusiveBounds):
			*exclusiveSlot = value
		default:
			if b.has(numberBounds) {
				*inclusiveSlot = value
			}
			if exclusive {
				note(s, exclusiveWords+" "+value.String()+".")
			} else if !b.has(numberBounds) {
				note(s, words+" "+value.String()+".")
			}
		}
	}
	bound(t.Min, t.ExclusiveMin, &s.Minimum, &s.ExclusiveMinimum, "At least", "More than")
	bound(t.Max, t.ExclusiveMax, &s.Maximum, &s.ExclusiveMaximum, "At most", "Less than")
	if b.has(multiples) {
		s.MultipleOf = t.MultipleOf
	} else if t.MultipleOf != "" {
		note(s, "A multiple of "+t.MultipleOf.String()+".")
	}
	return s
}

func (b *builder) list(t *shape.Type) *node {
	return b.withListBounds(&node{Items: b.describe(t.Elem)}, t)
}

// withListBounds gives the schema of a list or a tuple all that does not concern its items' types.
func (b *builder) withListBounds(s *node, t *shape.Type) *node {
	s.Type, s.UniqueItems = "array", t.Unique && b.has(uniqueItems)
	if b.has(listLengths) {
		s.MinItems, s.MaxItems = count(t.Min), count(t.Max)
	} else {
		noteLength(s, t, "item")
		if least, _ := t.IntRange(); least > 0 {
			s.MinItems = count("1")
		}
	}
	if t.Unique && !s.UniqueItems {
		note(s, "No two items are equal.")
	}
	return s
}

func count(n json.Number) *uint64 {
	value, err := strconv.ParseUint(n.String(), 10, 64)
	if err != nil {
		return nil
	}
	return &value
}

func noteLength(s *node, t *shape.Type, unit string) {
	counted := func(n json.Number) string {
		if n == "1" {
			return "1 " + unit + "."
		}
		return n.String() + " " + unit + "s."
	}
	switch bounded := t.Min != "" && t.Min != "0"; {
	case bounded && t.Min == t.Max:
		note(s, "Exactly "+counted(t.Max))
	case bounded && t.Max != "":
		note(s, t.Min.String()+" to "+counted(t.Max))
	case bounded:
		note(s, "At least "+counted(t.Min))
	case t.Max != "":
		note(s, "At most "+counted(t.Max))
	}
}

// constant names the values' type where there is one. Providers need one, and so get a branch for each.
func (b *builder) constant(values shape.Values) *node {
	groups := byJSONType(values)
	switch {
	case len(groups) == 1:
		return b.constantOfOneType(values)
	case b.standard():
		return oneOfValues(values)
	}
	s := new(node)
	for _, group := range groups {
		s.AnyOf = append(s.AnyOf, b.constantOfOneType(group))
	}
	return s
}

func (b *builder) constantOfOneType(values shape.Values) *node {
	s := new(node)
	switch jsonType := values[0].Type; {
	case jsonType == jsontree.Null:
	case jsonType == jsontree.Bool && !b.has(booleanConsts), jsonType >= jsontree.Array && !b.standard(), !b.takesValues(values):
		note(s, "Write one of: "+values.String()+".")
	default:
		if s = oneOfValues(values); s.Const != nil && !b.has(constKeyword) {
			s.Const, s.Enum = nil, shape.Values{s.Const}
		}
	}
	s.Type = values[0].Type.String()
	if !slices.ContainsFunc(values, func(v *jsontree.Value) bool { _, fits := v.Int(); return !fits }) {
		s.Type = "integer"
	}
	return s
}

func byJSONType(values shape.Values) (groups []shape.Values) {
	for _, v := range values {
		i := slices.IndexFunc(groups, func(group shape.Values) bool { return group[0].Type == v.Type })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], v)
	}
	return groups
}

// oneOfValues drops repeats, which draft-07 forbids.
func oneOfValues(values shape.Values) *node {
	var distinct shape.Values
	seen := make(map[string]bool, len(values))
	for _, v := range values {
		if fingerprint := v.Fingerprint(); !seen[fingerprint] {
			seen[fingerprint], distinct = true, append(distinct, v)
		}
	}
	switch len(distinct) {
	case 0:
		return never
	case 1:
		return &node{Const: distinct[0]}
	}
	return &node{Enum: distinct}
}
