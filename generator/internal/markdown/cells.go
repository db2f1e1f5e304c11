package markdown

import (
	"cmp"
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
		elem := p.typeName(t.Elem)
		if t.Elem.Nullable || t.Elem.Form == shape.Either {
			elem = "(" + elem + ")"
		}
		name += " of " + elem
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

func saysMoreThanMembers(enum *shape.Type) bool {
	return len(enum.Groups) > 0 || slices.ContainsFunc(enum.Members, func(m *shape.Member) bool { return m.Doc != "" || m.Action != "" })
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
	switch t = t.Resolve(); t.Form {
	case shape.Enum:
		members := make([]string, len(t.Members))
		for i, m := range t.Members {
			members[i] = word(m.Value)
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
	case shape.List, shape.Map, shape.Either:
		parts := []string{strings.Join(constraints(t), ", ")}
		for _, part := range t.Parts() {
			// A named list may hold itself, and has a section of its own.
			if !named {
				parts = append(parts, values(part))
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
	if t.Form == shape.String || t.Form == shape.List {
		subject = "length "
	}
	say(t.Min != "" && !t.ExclusiveMin, subject+"at least "+t.Min.String())
	say(t.ExclusiveMin, "more than "+t.Min.String())
	say(t.Max != "" && !t.ExclusiveMax, subject+"at most "+t.Max.String())
	say(t.ExclusiveMax, "less than "+t.Max.String())
	say(t.MultipleOf != "", "a multiple of "+t.MultipleOf.String())
	say(t.Unique, "no two items equal")
	say(t.Form == shape.Timestamp, "an RFC 3339 date and time")
	say(t.Form == shape.Version, "a semantic version, of no higher major than the contract's")
	if t.Pattern != nil {
		said = append(said, "matches "+code(t.Pattern.Source))
	}
	return said
}
