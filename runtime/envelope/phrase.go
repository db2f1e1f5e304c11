package envelope

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// maxChoices is how many members or keys a problem's message lists. The legend lists them all.
const maxChoices = 30

// phrase says in words what a type allows. For a problem it also gives the keys of objects.
func phrase(t *shape.Type, contract *shape.Contract, problem bool) string {
	return phraser{contract, problem}.of(t, 3)
}

type phraser struct {
	contract *shape.Contract
	problem  bool
}

// of goes at most depth levels into lists and maps, which may be recursive.
func (p phraser) of(t *shape.Type, depth int) string {
	text := p.nonNull(t.Resolve(), depth)
	if resolved := t.Resolve(); t.AdmitsNull() && resolved.Form != shape.Any && !resolved.Values.Contains(jsontree.NewNull()) {
		text += ", or null"
	}
	return text
}

func (p phraser) nonNull(t *shape.Type, depth int) string {
	switch t.Form {
	case shape.String:
		if format, ok := shape.FormatNamed(t.Format); ok {
			return format.Phrase + lengthPhrase(t, "character") + fmt.Sprintf(" such as %q", format.Example)
		}
		return "a string" + lengthPhrase(t, "character") + patternPhrase(t)
	case shape.Int:
		return "a whole number" + rangePhrase(t)
	case shape.Number:
		return "a number" + rangePhrase(t)
	case shape.Bool:
		return "true or false"
	case shape.Timestamp:
		return `an RFC 3339 time such as "2026-01-31T09:30:00Z"` + patternPhrase(t)
	case shape.Version:
		if p.contract == nil {
			return "a version"
		}
		return fmt.Sprintf("the contract's version, %q", p.contract.Version)
	case shape.Const:
		return p.choices(t.Values)
	case shape.Enum:
		return p.choices(memberValues(t))
	case shape.List:
		text := "a list" + lengthPhrase(t, "item")
		if t.Unique {
			text += " without repeats"
		}
		return text + p.element(", each item ", t.Elem, depth)
	case shape.Tuple:
		return p.tuple(t, depth)
	case shape.Map:
		if t.Key != nil {
			return "an object, each key " + keyPhrase(t.Key, p.problem) + p.element(", each value ", t.Elem, depth)
		}
		return "an object with keys of your choice" + p.element(", each value ", t.Elem, depth)
	case shape.Either:
		options := make([]string, len(t.Options))
		for i, option := range t.Options {
			options[i] = p.of(option, depth)
		}
		return "either " + strings.Join(options, "; or ")
	case shape.Union:
		if t.Tag == "" {
			return "an object that is " + memberList(t.Members, " or ")
		}
		return "an object whose " + jsontree.PathKey(t.Tag) + " is " + p.choices(tagValues(t))
	case shape.Object:
		if p.problem && len(t.Fields) > 0 {
			return "an object with " + keyList(t.Fields)
		}
		return "an object"
	}
	return "any JSON value"
}

// tuple gives the items in brackets, as in: a list of exactly 2 items, in this order: [a string; a number].
func (p phraser) tuple(t *shape.Type, depth int) string {
	text := "a list" + lengthPhrase(t, "item")
	if t.Unique {
		text += " without repeats"
	}
	if depth == 0 {
		return text
	}
	var items []string
	for _, item := range t.Items {
		items = append(items, p.element("", item, depth))
	}
	if t.Elem != nil {
		items = append(items, p.element("each further item ", t.Elem, depth))
	}
	return text + ", in this order: [" + strings.Join(items, "; ") + "]"
}

// keyPhrase says in words what the keys of a map may be.
func keyPhrase(keys *shape.Type, problem bool) string {
	if keys = keys.Resolve(); keys.Form == shape.Int {
		return "the plain digits of " + phrase(keys, nil, problem)
	}
	return phrase(keys, nil, problem)
}

// allowedKeys says which keys an object that rejects unknown ones may have.
func allowedKeys(t *shape.Type) string {
	if t.Further == nil {
		return keyList(t.Fields)
	}
	further := "keys that are each " + keyPhrase(t.Further.Key, true)
	if len(t.Fields) == 0 {
		return further
	}
	return keyList(t.Fields) + ", and further " + further
}

func (p phraser) element(lead string, t *shape.Type, depth int) string {
	if depth == 0 {
		return ""
	}
	if t.AdmitsNull() {
		return lead + "(" + p.of(t, depth-1) + ")"
	}
	return lead + p.of(t, depth-1)
}

func (p phraser) choices(values shape.Values) string {
	switch {
	case len(values) == 1:
		return "exactly " + values.String()
	case p.problem && len(values) > maxChoices:
		return fmt.Sprintf("one of %s and %d more", values[:maxChoices], len(values)-maxChoices)
	}
	return "one of " + values.String()
}

func lengthPhrase(t *shape.Type, unit string) string {
	switch lo, hi := t.IntRange(); {
	case lo == hi:
		return " of exactly " + counted(lo, unit)
	case lo > 0 && hi < math.MaxInt64:
		return fmt.Sprintf(" of %d to %s", lo, counted(hi, unit))
	case lo > 0:
		return " of at least " + counted(lo, unit)
	case hi < math.MaxInt64:
		return " of at most " + counted(hi, unit)
	}
	return ""
}

func rangePhrase(t *shape.Type) string {
	var parts []string
	add := func(bound string, exclusive bool, inclusiveWord, exclusiveWord string) {
		if exclusive {
			inclusiveWord = exclusiveWord
		}
		if bound != "" {
			parts = append(parts, inclusiveWord+bound)
		}
	}
	add(string(t.Min), t.ExclusiveMin, "at least ", "above ")
	add(string(t.Max), t.ExclusiveMax, "at most ", "below ")
	for _, keyword := range t.Keywords() {
		parts = append(parts, keyword.Words)
	}
	if parts == nil {
		return ""
	}
	return " that is " + strings.Join(parts, " and ")
}

func patternPhrase(t *shape.Type) string {
	if t.Pattern == nil {
		return ""
	}
	return " that matches /" + printable(t.Pattern.Source) + "/"
}

// keyList gives an object's shape, as in: "met" (boolean), "evidence" (string, optional).
func keyList(fields []*shape.Field) string {
	var keys []string
	for _, f := range fields[:min(len(fields), maxChoices)] {
		var about []string
		for _, jsonType := range []jsontree.Type{jsontree.String, jsontree.Number, jsontree.Bool, jsontree.Array, jsontree.Object, jsontree.Null} {
			if f.Type.Admits(jsonType) {
				about = append(about, jsonType.String())
			}
		}
		text := strings.Join(about, " or ")
		if f.Type.Resolve().Form == shape.Any {
			text = "any"
		}
		if !f.Required() {
			text += ", optional"
		}
		keys = append(keys, jsontree.NewString(f.Key).String()+" ("+text+")")
	}
	switch {
	case len(fields) == 0:
		return "an empty object"
	case len(fields) > maxChoices:
		keys = append(keys, fmt.Sprintf("and %d more", len(fields)-maxChoices))
	}
	return strings.Join(keys, ", ")
}

func counted(n int64, unit string) string {
	if n != 1 {
		unit += "s"
	}
	return strconv.FormatInt(n, 10) + " " + unit
}

// quote shows what came, briefly and on one line.
func quote(v *Document) string {
	const room = 80
	switch {
	case v == nil:
		return "absent"
	case v.Type == jsontree.String:
		return printable(jsontree.NewString(jsontree.Clip(v.Text, room)).String())
	}
	return printable(jsontree.Clip(v.Head(4*room+1), room))
}

func quoteAll(values []*Document) string {
	if len(values) == 0 {
		return "absent"
	}
	texts := make([]string, min(len(values), 5))
	for i := range texts {
		texts[i] = quote(values[i])
	}
	if len(values) > len(texts) {
		texts = append(texts, "…")
	}
	return strings.Join(texts, ", ")
}

// printable escapes what could break a line or drive a terminal.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// oneLine keeps a doc within the line that it is quoted in.
func oneLine(doc string) string { return printable(strings.Join(strings.Fields(doc), " ")) }

// sentence is oneLine for a doc that other text may follow.
func sentence(doc string) string { return shape.Sentence(oneLine(doc)) }
