package specfile

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// bareMember matches the members of an enum that need no quotes.
var bareMember = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.+/-]*$`)

// expression spells a type as a field's line does.
func (f *File) expression(t *shape.Type) string {
	var s string
	switch t.Form {
	case shape.Ref:
		if s = t.Target.GoName; f.inPlace(t) {
			s = f.expression(t.Target)
		} else if kind := f.kinds[t.Target]; kind != nil {
			s = kind.Name
		}
	case shape.Enum:
		members := make([]string, len(t.Members))
		for i, m := range t.Members {
			if members[i] = m.Value; !bareMember.MatchString(m.Value) {
				members[i] = jsontree.NewString(m.Value).String()
			}
		}
		s = "enum(" + strings.Join(members, ", ") + ")"
	case shape.Const:
		s = "const(" + t.Values.String() + ")"
	case shape.Map:
		if s = "map("; t.Key != nil {
			s += f.part(t.Key) + ", "
		}
		s += f.part(t.Elem) + ")"
	case shape.Tuple:
		s = f.tuple(t)
	case shape.List:
		if s = f.part(t.Elem); t.Elem.Nullable || t.Elem.Form == shape.Either {
			s = "(" + s + ")"
		}
		s += "[" + bounds(t) + "]"
	case shape.Either:
		options := make([]string, len(t.Options))
		for i, option := range t.Options {
			options[i] = f.part(option)
		}
		s = strings.Join(options, " | ")
	default:
		if s = cmp.Or(t.Format, string(t.Form)); bounds(t) != "" {
			s += "(" + bounds(t) + ")"
		}
	}
	if t.Nullable {
		s += " | null"
	}
	return s
}

func (f *File) tuple(t *shape.Type) string {
	required, _ := t.IntRange()
	var items []string
	for i, item := range t.Items {
		if items = append(items, f.part(item)); int64(i) >= required {
			items[i] += "?"
		}
	}
	if t.Elem != nil {
		items = append(items, "..."+f.part(t.Elem))
	}
	return "tuple(" + strings.Join(items, ", ") + ")"
}

func (f *File) part(t *shape.Type) string {
	if declared := f.hoisted[t]; declared != nil {
		t = &shape.Type{Form: shape.Ref, Target: declared, Nullable: t.Nullable}
	}
	return f.expression(t)
}

func bounds(t *shape.Type) string {
	if cmp.Or(t.Min, t.Max) == "" {
		return ""
	}
	exclusive := map[bool]string{true: "<"}
	return t.Min.String() + exclusive[t.ExclusiveMin] + ".." + exclusive[t.ExclusiveMax] + t.Max.String()
}
