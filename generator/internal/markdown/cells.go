package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func (p *page) typeName(t *shape.Type) string {
	name := string(t.Form)
	switch t.Form {
	case shape.Ref:
		switch target := t.Target; {
		case target.Name != "":
			name = p.link(target, "")
		case target.Form == shape.Union || target.Form == shape.Enum && saysMoreThanMembers(target):
			name = p.link(target, string(target.Form))
		default:
			name = p.typeName(target)
		}
	case shape.List, shape.Map:
		if t.Key != nil {
			name += " from " + p.operand(t.Key) + " to " + p.operand(t.Elem)
		} else {
			name += " of " + p.operand(t.Elem)
		}
	case shape.Tuple:
		name = p.tupleName(t)
	case shape.String:
		name = cmp.Or(t.Format, name)
	case shape.Either:
		options := make([]string, len(t.Options))
		for i, option := range t.Options {
			options[i] = p.typeName(option)
		}
		name = strings.Join(options, ", or ")
	}
	if t.Nullable {
		name += ", or null"
	}
	return name
}

// operand is typeName for a type inside another.
func (p *page) operand(t *shape.Type) string {
	if t.Nullable || t.Form == shape.Either {
		return "(" + p.typeName(t) + ")"
	}
	return p.typeName(t)
}

func (p *page) tupleName(t *shape.Type) string {
	required, _ := t.IntRange()
	var items []string
	for i, item := range t.Items {
		items = append(items, p.operand(item))
		if int64(i) >= required {
			items[i] = "optional " + items[i]
		}
	}
	if t.Elem != nil {
		items = append(items, "any number of "+p.operand(t.Elem))
	}
	return "tuple of (" + strings.Join(items, ", ") + ")"
}

func saysMoreThanMembers(enum *shape.Type) bool {
	return len(enum.Groups) > 0 ||
		slices.ContainsFunc(enum.Members, func(m *shape.Member) bool { return m.Doc != "" || m.Action != "" })
}

// withoutTag says how a union reads an object that has no tag. It is empty if there can be none.
func withoutTag(union *shape.Type) string {
	var names []string
	for _, m := range union.Members {
		if !m.NeedsTag() {
			names = append(names, word(m.Value))
		}
	}
	fitting := "must be valid as exactly one"
	if union.FirstMatch {
		fitting = "is the first that it is valid as"
	}
	switch {
	case union.Tag == "":
		return "An object " + fitting + " of these."
	case len(names) == 1:
		return " Without that key, it is " + codes(names) + "."
	case len(names) > 1:
		return " Without that key, it " + fitting + " of " + codes(names) + "."
	}
	return ""
}

func presence(f *shape.Field) string {
	switch {
	case f.Optional:
		return "optional"
	case f.Default != nil:
		return "default " + code(f.Default.String())
	}
	return "required"
}

func meaning(f *shape.Field) string {
	doc := text(cmp.Or(f.Doc, f.Type.Resolve().Doc))
	if f.Deprecated != "" {
		return lines(doc, "**Deprecated:** "+text(f.Deprecated))
	}
	return doc
}

// values says whether the type's values are a closed set, and what bounds them if they are not. It
// is empty for an object, whose fields say that.
func values(t *shape.Type) string {
	named := t.Form == shape.Ref && t.Target.Name != ""
	t = t.Resolve()
	switch t.Form {
	case shape.Enum:
		members := make([]string, len(t.Members))
		for i, m := range t.Members {
			members[i] = word(m.Value)
		}
		if t.Open {
			return "open: " + codes(members) + ", or a member of a later version"
		}
		return "closed: " + codes(members)
	case shape.Const:
		literals := make([]string, len(t.Values))
		for i, v := range t.Values {
			literals[i] = v.String()
		}
		return "closed: " + codes(literals)
	case shape.Bool:
		return "closed: `true`, `false`"
	case shape.Object, shape.Union:
		return ""
	case shape.List, shape.Tuple, shape.Map, shape.Either:
		parts := []string{strings.Join(constraints(t), ", ")}
		for i, part := range t.Parts() {
			if named {
				break // A named list may hold itself, and has a section of its own.
			}
			switch said := values(part); {
			case said != "" && part == t.Key:
				parts = append(parts, "keys "+said)
			case said != "" && i < len(t.Items):
				parts = append(parts, fmt.Sprintf("item %d %s", i, said))
			default:
				parts = append(parts, said)
			}
		}
		return lines(slices.Compact(parts)...)
	}
	return strings.Join(append([]string{"open"}, constraints(t)...), ", ")
}

// word quotes a member or a key unless it is plainly one word.
func word(s string) string { return jsontree.PathKey(s) }

func constraints(t *shape.Type) (said []string) {
	say := func(applies bool, words string) {
		if applies {
			said = append(said, words)
		}
	}
	subject := ""
	if t.Form == shape.String || t.Form == shape.List || t.Form == shape.Tuple {
		subject = "length "
	}
	say(t.Min != "" && !t.ExclusiveMin, subject+"at least "+t.Min.String())
	say(t.ExclusiveMin, "more than "+t.Min.String())
	say(t.Max != "" && !t.ExclusiveMax, subject+"at most "+t.Max.String())
	say(t.ExclusiveMax, "less than "+t.Max.String())
	for _, keyword := range t.Keywords() {
		say(keyword.Words != "", keyword.Words)
	}
	say(t.Form == shape.Timestamp, "an RFC 3339 date and time")
	say(t.Form == shape.Version, "a semantic version, of no higher major than the contract's")
	if format, ok := shape.FormatNamed(t.Format); ok {
		said = append(said, format.Phrase+" such as "+code(format.Example))
	} else if t.Pattern != nil {
		said = append(said, "matches "+code(t.Pattern.Source))
	}
	return said
}
