package envelope

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// legend says what an example cannot: enum members, null, bounds, rules, and the shape of whatever
// the example left out.
type legend struct {
	contract      *shape.Contract
	fields, rules []string
	omissible     []string
	isOmissible   map[string]bool
	// described has the place where each enum, object and union was first met.
	described map[*shape.Type]string
}

func legendOf(kind *shape.Kind) string {
	l := legend{contract: kind.Contract, isOmissible: map[string]bool{}, described: map[*shape.Type]string{}}
	l.inside(kind.Type, kind.Example, "", "")
	var sections []string
	if l.fields != nil {
		sections = append(sections, "Fields:\n"+strings.Join(l.fields, "\n")+"\n")
	}
	if l.omissible != nil {
		sections = append(sections, "These keys may be left out: "+strings.Join(l.omissible, ", ")+". All others are required.\n")
	}
	if l.rules != nil {
		sections = append(sections, "Rules:\n"+strings.Join(l.rules, "\n")+"\n")
	}
	return strings.Join(sections, "\n")
}

// inside describes what lies within a value at path. The example is nil where it shows nothing.
func (l *legend) inside(t *shape.Type, example *Document, path, indent string) {
	t = t.Resolve()
	if earlier, met := l.described[t]; met {
		if t.Form == shape.Object || t.Form == shape.Union {
			l.fields = append(l.fields, indent+"- "+path+": the same shape as "+cmp.Or(earlier, "the whole envelope")+".")
		}
		return
	}
	l.described[t] = path
	switch t.Form {
	case shape.List:
		l.inside(t.Elem, firstChild(example), path+"[]", indent)
	case shape.Tuple:
		for i, item := range t.Items {
			l.inside(item, itemAt(example, i), path+"["+strconv.Itoa(i)+"]", indent)
		}
		if t.Elem != nil {
			l.inside(t.Elem, itemAt(example, len(t.Items)), path+"[]", indent)
		}
	case shape.Map:
		if t.Key != nil {
			l.inside(t.Key, nil, path, indent)
		}
		l.inside(t.Elem, firstChild(example), path+".*", indent)
	case shape.Either:
		for _, option := range t.Options {
			l.inside(option, nil, path, indent)
		}
	case shape.Enum:
		for _, m := range t.Members {
			if m.Doc != "" {
				l.fields = append(l.fields, indent+"  - "+quote(jsontree.NewString(m.Value))+": "+sentence(m.Doc))
			}
		}
	case shape.Object:
		l.object(t, example, path, indent, nil)
	case shape.Union:
		required := requiredBySome(t)
		for _, m := range t.Members {
			object, condition := m.Type.Resolve(), "When "+memberCondition(t, m, path)
			doc := sentence(cmp.Or(m.Doc, object.Doc))
			if len(object.OwnFields()) == 0 && object.Further == nil {
				doc = shape.Continue(doc, "It has no other fields.")
			}
			l.fields = append(l.fields, strings.TrimRight(indent+"- "+condition+": "+doc, " "))
			// Every field of a member is listed, so that each member's shape can be read off whole.
			l.object(object, nil, path, indent+"  ", func(key string) string {
				if required[key] {
					return " (only when " + memberCondition(t, m, path) + ")"
				}
				return ""
			})
			l.addRules(object, condition+": ")
		}
	}
	if path == "" {
		l.addRules(t, "")
	} else {
		l.addRules(t, "In "+path+": ")
	}
}

// memberCondition says when the union at path is the member m.
func memberCondition(union *shape.Type, m *shape.Member, path string) string {
	if union.Tag == "" {
		return cmp.Or(path, "the envelope") + " is " + memberList([]*shape.Member{m}, "")
	}
	condition := join(path, union.Tag) + " is " + quote(m.Tag())
	if !m.NeedsTag() && len(membersWithoutTag(union)) == 1 {
		condition += " or is left out"
	}
	return condition
}

// requiredBySome returns the keys that some member of a union requires.
func requiredBySome(union *shape.Type) map[string]bool {
	required := map[string]bool{}
	for _, object := range union.Objects() {
		for _, f := range object.Fields {
			required[f.Key] = required[f.Key] || f.Required()
		}
	}
	return required
}

// object describes an object's fields. For a union's member, proviso says when a key may be left out
// that another member requires.
func (l *legend) object(t *shape.Type, example *Document, path, indent string, proviso func(key string) string) {
	values := map[string]*Document{}
	if example != nil {
		for _, m := range example.Members {
			values[m.Key] = m.Value
		}
	}
	for _, f := range t.OwnFields() {
		place, shown := join(path, f.Key), values[f.Key]
		if listed := place; !f.Required() {
			if proviso != nil {
				listed += proviso(f.Key)
			}
			if !l.isOmissible[listed] {
				l.omissible, l.isOmissible[listed] = append(l.omissible, listed), true
			}
		}
		var notes []string
		if doc := oneLine(cmp.Or(f.Doc, f.Type.Resolve().Doc)); doc != "" && !showsText(shown, "<"+doc+">") {
			notes = append(notes, sentence(doc))
		}
		if f.Default != nil && !isZero(f.Default) {
			notes = append(notes, "Left out, it is "+quote(f.Default)+".")
		}
		if f.Deprecated != "" {
			notes = append(notes, "Deprecated: "+sentence(f.Deprecated))
		}
		if notes != nil || !speaksForItself(f.Type, shown) {
			l.fields = append(l.fields, strings.Join(append([]string{indent + "- " + place + ": " + phrase(f.Type, l.contract, false) + "."}, notes...), " "))
		}
		l.inside(f.Type, shown, place, indent)
	}
	if t.Further != nil {
		l.further(t.Further, path, indent)
	}
}

// further describes the keys that an object may have beyond its fields.
func (l *legend) further(t *shape.Type, path, indent string) {
	keys := "any further key"
	if t.Key != nil {
		keys += " that is " + keyPhrase(t.Key, false)
	}
	place := strings.TrimPrefix(path+".*", ".")
	l.fields = append(l.fields, indent+"- "+place+" ("+keys+", if you need one): "+shape.Continue(phrase(t.Elem, l.contract, false)+".", sentence(t.Doc)))
	l.inside(t.Elem, nil, place, indent)
}

func (l *legend) addRules(t *shape.Type, lead string) {
	for _, rule := range t.Rules {
		if rule.Name == shape.ExpectedValue {
			l.rules = append(l.rules, "- "+rule.Require.Path.String()+" must be exactly "+printable(rule.Require.Values.String())+".")
		} else {
			l.rules = append(l.rules, strings.TrimSpace("- "+lead+printable(rule.String())+". "+sentence(rule.Hint)))
		}
	}
}

// speaksForItself reports whether the example says all there is to say about a type.
func speaksForItself(t *shape.Type, example *Document) bool {
	r := t.Resolve()
	if example == nil || t.AdmitsNull() || r.Constrained() {
		return false
	}
	if r.Form == shape.List {
		return speaksForItself(r.Elem, firstChild(example))
	}
	return r.Form == shape.String || r.Form == shape.Int || r.Form == shape.Bool || r.Form == shape.Object
}

func showsText(example *Document, text string) bool {
	return example != nil && (example.Text == text || example.Type == jsontree.Array && showsText(firstChild(example), text))
}

func firstChild(v *Document) *Document {
	switch {
	case v != nil && len(v.Items) > 0:
		return v.Items[0]
	case v != nil && len(v.Members) > 0:
		return v.Members[0].Value
	}
	return nil
}

func itemAt(list *Document, index int) *Document {
	if list == nil || index >= len(list.Items) {
		return nil
	}
	return list.Items[index]
}

func isZero(v *Document) bool { return v.Text == "" && firstChild(v) == nil }

func join(path, key string) string {
	if path == "" {
		return printable(jsontree.PathKey(key))
	}
	return path + "." + printable(jsontree.PathKey(key))
}
