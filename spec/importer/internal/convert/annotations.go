package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/logic"
)

// chain returns the nodes along with those that they merely wrap, since annotations may be on any of them.
func (c *converter) chain(nodes ...*logic.Node) (chain []*logic.Node) {
	seen := map[*logic.Node]bool{nil: true}
	var follow func(*logic.Node)
	follow = func(n *logic.Node) {
		if c.Spend(1); seen[n] {
			return
		}
		seen[n], chain = true, append(chain, n)
		inner := append(n.At("allOf").Children(), n.Target())
		inner = slices.Concat(inner, n.At("anyOf").Children(), n.At("oneOf").Children())
		for _, part := range inner {
			// The parts of an object are its rules, its members or its parents, which speak of themselves.
			if f := n.Set()[jsontree.Object]; part != nil && (f.Op == logic.Constant || f == part.Set()[jsontree.Object]) {
				follow(part)
			}
		}
	}
	for _, n := range nodes {
		follow(n)
	}
	return chain
}

// takeDoc returns a node's doc for a declared type or a member, so that fields do not repeat it.
func (c *converter) takeDoc(n *logic.Node) string {
	chain := c.chain(n)
	if f := n.Set()[jsontree.String]; f.Op == logic.Or || f.Op == logic.One {
		chain = chain[:1] // The branches are an enum's members.
	}
	var docs []string
	for _, n := range chain {
		docs, c.described[n] = append(docs, describe(n)), true
	}
	return sentences(docs...)
}

func (c *converter) docOf(chain []*logic.Node) string {
	var docs []string
	for _, n := range chain {
		if !c.described[n] {
			docs = append(docs, describe(n))
		}
	}
	return sentences(docs...)
}

func describe(n *logic.Node) string {
	doc := n.Text("description")
	// Generators give everything a title, which is its name over again.
	if title := n.Text("title"); doc == "" && strings.Contains(title, " ") && !strings.EqualFold(goname.Suffix(title), goname.Suffix(n.Token)) {
		doc = title
	}
	if format := n.Text("format"); format != "" && format != "date-time" && !strings.HasPrefix(format, "int") && !becomesFormat(n) {
		doc = sentences(doc, "Format: "+format+".")
	}
	return doc
}

// becomesFormat reports whether the type of a node's strings names its format already.
func becomesFormat(n *logic.Node) bool {
	t := text(n.Set()[jsontree.String])
	return t != nil && t.Format != ""
}

// sentences joins the texts that say something new.
func sentences(texts ...string) string {
	var joined string
	for _, text := range texts {
		if text = strings.TrimSpace(text); !strings.Contains(joined, text) {
			joined = shape.Continue(joined, text)
		}
	}
	return joined
}

func (c *converter) annotate(field *shape.Field, nodes []*logic.Node, values logic.Set) {
	chain := c.chain(nodes...)
	field.Doc, field.Example = c.docOf(chain), c.example(chain, values)
	for inner, t := chain, field.Type; t.Elem != nil; t = t.Elem {
		var below []*logic.Node
		for _, n := range inner {
			if items := n.At("items"); items != nil && items.Value.Type != jsontree.Array {
				below = append(below, items)
			}
			below = append(below, n.At("additionalProperties"))
		}
		inner = c.chain(below...)
		field.Doc = sentences(field.Doc, c.docOf(inner))
		if item := c.example(inner, logic.Everything); item != nil && field.Example == nil && c.Has(values, jsontree.NewArray(item)) {
			field.Example = jsontree.NewArray(item)
		}
	}
	for _, n := range slices.Backward(chain) {
		if v := n.Get("default"); v != nil {
			field.Default = v
		}
	}
	for _, n := range nodes {
		if v := n.Get("deprecated"); v.Is(jsontree.Bool) && v.Text == "true" {
			field.Deprecated = "true" // The loader words it.
		}
		field.GoName = cmp.Or(field.GoName, goNameOf(n))
	}
	if before, advice, ok := strings.Cut(field.Doc, "Deprecated: "); ok && field.Deprecated != "" {
		field.Doc, field.Deprecated = strings.TrimSpace(before), advice
	}
	switch {
	case field.Default == nil:
	case field.Optional && c.Has(values, field.Default):
		field.Optional = false
	default:
		mention(field)
	}
}

func goNameOf(n *logic.Node) string {
	if name := n.Text("x-go-name"); goname.Valid(name) {
		return name
	}
	return ""
}

// example returns the first example that is in the set.
func (c *converter) example(chain []*logic.Node, set logic.Set) *jsontree.Value {
	for _, n := range chain {
		for _, example := range append(n.At("examples").Children(), n.At("example")) {
			if example != nil && c.Has(set, example.Value) {
				return example.Value
			}
		}
	}
	return nil
}

// shareOutExample gives the parts of a whole document's example to the fields, since a kind has none of its own.
func shareOutExample(root *shape.Type) {
	member := root.MemberOf(root.Example)
	for _, object := range root.Objects() {
		if root.Form == shape.Union && (member == nil || member.Type.Target != object) {
			continue
		}
		for _, field := range object.Fields {
			field.Example = cmp.Or(field.Example, root.Example.Get(field.Key))
		}
	}
}

// mention moves into the doc a default that cannot be what an absent key reads as. One of null is
// how pydantic says that there is none.
func mention(field *shape.Field) {
	if field.Default.Type != jsontree.Null {
		field.Doc = sentences(field.Doc, "The default is "+field.Default.String()+".")
	}
	field.Default = nil
}

// demote makes a field with a default an optional one.
func (c *converter) demote(o *object, field *shape.Field) {
	if o.Tag != "" && field == o.Fields[0] {
		c.untagged[o.union.formula] = true // A tag cannot be optional.
		return
	}
	mention(field)
	field.Optional, c.demoted = true, true
}

// checkDefaults takes away the defaults that the schema admits but a spec does not, such as an
// integer past 64 bits.
func (c *converter) checkDefaults() {
	for _, o := range c.objects {
		for _, field := range o.Fields {
			if field.Default != nil && (!admits(field.Type, field.Default) || c.cannotFill(field, field.Type, field.Default, map[*shape.Field]bool{})) {
				c.demote(o, field)
			}
		}
	}
}

var noContract = &shape.Contract{Version: "0.1.0"}

func admits(t *shape.Type, v *jsontree.Value) bool {
	_, problems := envelope.CheckValue(t, v, noContract)
	return len(problems) == 0
}

// cannotFill reports whether v, of type t, has a key that would be dropped, or whether filling in its
// defaults comes back to the field's.
func (c *converter) cannotFill(field *shape.Field, t *shape.Type, v *jsontree.Value, seen map[*shape.Field]bool) bool {
	c.Spend(1)
	if t = optionFor(t, v.Type); t == nil {
		return false
	}
	for i, item := range v.Items {
		if t.ItemType(i) != nil && c.cannotFill(field, t.ItemType(i), item, seen) {
			return true
		}
	}
	if t.Form == shape.Union && t.MemberOf(v) != nil {
		t = t.MemberOf(v).Type.Resolve()
	}
	for _, m := range v.Members {
		switch values := t.ValueType(m.Key); {
		case values == nil && t.Form == shape.Object && t.Unknown != shape.Keep:
			return true
		case values != nil && t.Field(m.Key) == nil && c.cannotFill(field, values, m.Value, seen):
			return true
		}
	}
	return slices.ContainsFunc(t.Fields, func(f *shape.Field) bool {
		value := v.Get(f.Key)
		if value == nil && f == field {
			return true
		}
		if value == nil && !seen[f] {
			seen[f], value = true, f.Default
		}
		return value != nil && c.cannotFill(field, f.Type, value, seen)
	})
}
