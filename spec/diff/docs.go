package diff

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// prose is what a place says to people, wherever it is written: on the field or on a named type.
type prose struct {
	docs, examples []string
	deprecated     string
}

func (p *prose) add(doc string, example *jsontree.Value) {
	if doc = oneLine(doc); doc != "" && !slices.Contains(p.docs, doc) {
		p.docs = append(p.docs, doc)
	}
	if example != nil && !slices.Contains(p.examples, example.Fingerprint()) {
		p.examples = append(p.examples, example.Fingerprint())
	}
}

func proseAt(n node, t *shape.Type) (p prose) {
	switch {
	case n.Field != nil:
		p.add(n.Field.Doc, n.Field.Example)
		p.deprecated = oneLine(n.Field.Deprecated)
	case n.Member != nil:
		p.add(n.Member.Doc, nil)
	case n.Kind != nil:
		p.add(n.Kind.Doc, nil)
	}
	for named := t; named != nil; named = named.Target {
		p.add(named.Doc, named.Example)
	}
	return p
}

func compareDocs(p *pair, at both[node], types both[*shape.Type]) {
	before, after := proseAt(at[older], types[older]), proseAt(at[newer], types[newer])
	if !slices.Equal(before.docs, after.docs) {
		p.note(DocsChanged, at, "%s", changeOf("doc", len(before.docs) > 0, len(after.docs) > 0))
	}
	if !slices.Equal(before.examples, after.examples) {
		p.note(DocsChanged, at, "%s", changeOf("example", len(before.examples) > 0, len(after.examples) > 0))
	}
	if before.deprecated != after.deprecated {
		p.note(DocsChanged, at, "%s", changeOf("deprecation notice", before.deprecated != "", after.deprecated != ""))
	}
}

func changeOf(what string, before, after bool) string {
	switch {
	case !before:
		return "has a new " + what
	case !after:
		return "has lost its " + what
	}
	return "has another " + what
}

// compareMemberDocs compares the members of enums. A const's values are members without docs.
func compareMemberDocs(p *pair) {
	if len(p.types[older].Members)+len(p.types[newer].Members) == 0 {
		return
	}
	members := both[map[string]*shape.Member]{{}, {}}
	for s, t := range p.types {
		for _, v := range finite(t) {
			members[s][v.Text] = &shape.Member{Value: v.Text}
		}
		for _, m := range t.Members {
			members[s][m.Value] = m
		}
	}
	for _, v := range finite(p.types[newer]) {
		before, after := members[older][v.Text], members[newer][v.Text]
		if before != nil && (!sameText(before.Doc, after.Doc) || !sameText(before.Action, after.Action)) {
			p.note(DocsChanged, both[node]{{Member: before}, {Member: after}}, "has another doc or action for its member %s", clip(v))
		}
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// sameText disregards how a text is wrapped.
func sameText(a, b string) bool { return a == b || oneLine(a) == oneLine(b) }

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Compact(slices.Sorted(slices.Values(a))), slices.Compact(slices.Sorted(slices.Values(b))))
}

// clip writes a value short enough for a sentence.
func clip(v *jsontree.Value) string {
	if v == nil {
		return "absent"
	}
	return jsontree.Clip(v.String(), 60)
}

// describe names a type in a sentence, without its constraints and null.
func describe(t *shape.Type) string {
	var words []string
	// The bound also ends a list that contains itself.
	for t = t.Resolve(); t.Elem != nil && t.Form != shape.Tuple && len(words) < 4; t = t.Elem.Resolve() {
		words = append(words, string(t.Form)+" of")
	}
	name := string(t.Form)
	switch t.Form {
	case shape.Const, shape.Enum:
		name += "(" + jsontree.Clip(finite(t).String(), 60) + ")"
	case shape.Union:
		if t.Tag == "" {
			name += " without a tag"
		} else {
			name += " on " + jsontree.PathKey(t.Tag)
		}
	case shape.Tuple:
		name += "(" + strings.Join(formsOf(t.Items), ", ") + ")"
	case shape.Either:
		name = strings.Join(formsOf(t.Options), " or ")
	}
	if name == "const()" {
		name = "null"
	}
	return strings.Join(append(words, name), " ")
}

func formsOf(types []*shape.Type) []string {
	forms := make([]string, len(types))
	for i, t := range types {
		forms[i] = string(t.Resolve().Form)
	}
	return forms
}
