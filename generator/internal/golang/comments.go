package golang

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// typeDoc returns the doc comment of a declared type. Go wants it to start with the type's name. If
// the author's doc does not, a sentence about the type's role comes first.
func (g *generator) typeDoc(t *shape.Type, role string) string {
	doc := t.Doc
	if kind := g.kinds[t]; kind != nil {
		doc = kind.Doc
	}
	if !startsWithName(doc, t.GoName) {
		doc = t.GoName + " is " + role + ". " + doc
	}
	switch t.Form {
	case shape.Union:
		return shape.Continue(strings.TrimSpace(doc), "Exactly one of its fields is set.")
	case shape.Tuple:
		return shape.Continue(strings.TrimSpace(doc), "In JSON it is a list of its fields.")
	}
	return doc
}

func startsWithName(doc, name string) bool {
	for _, article := range []string{"", "A ", "An ", "The "} {
		if strings.HasPrefix(doc, article+name+" ") {
			return true
		}
	}
	return false
}

// roles says for each declared type where the contract first uses it.
func (g *generator) roles() map[*shape.Type]string {
	roles := map[*shape.Type]string{}
	for t, kind := range g.kinds {
		roles[t] = "the envelope of the kind " + strconv.Quote(kind.Name)
	}
	var note func(t *shape.Type, relation, place string)
	note = func(t *shape.Type, relation, place string) {
		if t == nil {
			return
		}
		if t.Form == shape.Ref && roles[t.Target] == "" {
			roles[t.Target] = relation + " " + place
		}
		note(t.Key, "a key of", place)
		if t.Form == shape.Map {
			note(t.Elem, "a value of", place)
		} else {
			note(t.Elem, "an item of", place)
		}
		for _, option := range t.Options {
			note(option, "one form of", place)
		}
	}
	for _, t := range g.Contract.Types {
		for _, m := range t.Members {
			if m.Type != nil && roles[m.Type.Target] == "" {
				roles[m.Type.Target] = memberRole(t, m)
			}
		}
		for _, field := range t.OwnFields() {
			note(field.Type, "the type of", t.GoName+"."+field.GoName)
		}
		for i, item := range t.Items {
			note(item, "the type of", t.GoName+"."+goname.TupleItem(i))
		}
		note(t.Further, "the type of", t.GoName+".Extra")
		note(t, "the type behind", t.GoName)
	}
	for _, t := range g.Contract.Types {
		if roles[t] == "" {
			roles[t] = "declared for other packages and contracts to use"
		}
	}
	return roles
}

// memberRole says what a member's struct is.
func memberRole(union *shape.Type, m *shape.Member) string {
	value := strconv.Quote(m.Value)
	switch {
	case union.Tag == "":
		return "the member " + value + " of " + union.GoName
	case union.TagType != "":
		value = m.Value
	}
	return fmt.Sprintf("the %s whose %s is %s", union.GoName, jsontree.PathKey(union.Tag), value)
}
