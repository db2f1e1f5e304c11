package logic

import (
	"cmp"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func readProperties(k *Node) Set {
	if !k.expect(jsontree.Object) {
		return Everything
	}
	var parts []*Formula
	for _, property := range k.Children() {
		parts = append(parts, property.atom(Formula{Op: Property, Key: property.Token, Child: property}))
	}
	if parts == nil {
		parts = append(parts, k.atom(Formula{Op: Record}))
	}
	return k.only(jsontree.Object, parts...)
}

func readRequired(k *Node) Set {
	if k.Value.Type == jsontree.Bool {
		k.doc.Report(k.Pointer(), "required is a list of keys, and stands beside the properties of the object that has them")
		return Everything
	}
	if !k.expect(jsontree.Array) {
		return Everything
	}
	var parts []*Formula
	for _, key := range k.Children() {
		if key.expect(jsontree.String) {
			parts = append(parts, k.atom(Formula{Op: Required, Key: key.Value.Text}))
		}
	}
	return k.only(jsontree.Object, parts...)
}

// readDiscriminator demands the tag, as OpenAPI and pydantic do even where a member gives it a default.
func readDiscriminator(k *Node) Set {
	tag := k.Get("propertyName")
	if !tag.Is(jsontree.String) {
		return Everything
	}
	return k.only(jsontree.Object, k.atom(Formula{Op: Required, Key: tag.Text}))
}

func readPatternProperties(k *Node) Set {
	if !k.expect(jsontree.Object) {
		return Everything
	}
	var parts []*Formula
	for _, values := range k.Children() {
		others := values.atom(Formula{Op: Others, Child: values})
		if !matchesAll(values.Token) {
			var unknown *Formula
			others.Pattern, unknown = values.pattern(values.Token)
			others = cmp.Or(unknown, others)
		}
		parts = append(parts, others)
	}
	if len(parts) == 1 && parts[0].Pattern != nil && isPydanticDict(k.parent) {
		k.doc.Notes = append(k.doc.Notes, Problem{k.Pointer(), "keys that do not match are refused, as pydantic refuses them"})
		refusal := &Node{doc: k.doc, Value: jsontree.NewBool(false), parent: k.parent, Token: "additionalProperties"}
		parts = append(parts, k.atom(Formula{Op: Others, Child: refusal, exceptLike: []*shape.Pattern{parts[0].Pattern}}))
	}
	return k.only(jsontree.Object, parts...)
}

// isPydanticDict recognizes what pydantic writes for a dict whose keys have a pattern: no word on
// other keys, keywords in alphabetical order, and a title on the field that holds it.
func isPydanticDict(n *Node) bool {
	if n.Get("properties") != nil || n.Get("additionalProperties") != nil || n.Get("unevaluatedProperties") != nil || n.Text("type") != "object" ||
		!slices.IsSortedFunc(n.Value.Members, func(a, b jsontree.Member) int { return cmp.Compare(a.Key, b.Key) }) {
		return false
	}
	for ; n.parent != nil; n = n.parent {
		if n.parent.Token == "properties" {
			return n.Text("title") != ""
		}
	}
	return false
}

func readAdditionalProperties(k *Node) Set {
	others := k.atom(Formula{Op: Others, Child: k, exceptKeys: map[string]bool{}})
	for _, property := range k.parent.At("properties").Children() {
		others.exceptKeys[property.Token] = true
	}
	if !others.exceptPatterns(k.parent) {
		return Everything
	}
	return k.only(jsontree.Object, others)
}

// exceptPatterns takes the schema's patternProperties out of what f covers, and reports whether any key is left.
func (f *Formula) exceptPatterns(schema *Node) bool {
	for _, values := range schema.At("patternProperties").Children() {
		compiled, unknown := values.pattern(values.Token)
		if unknown != nil || matchesAll(values.Token) {
			return false // The Unknown atom comes from patternProperties itself.
		}
		f.exceptLike = append(f.exceptLike, compiled)
	}
	return true
}

// readPropertyNames takes a schema of numbers to be about what the keys spell. To the letter it would
// allow no key at all, but it is how early releases of zod 4 write a record with numbers for keys.
func readPropertyNames(k *Node) Set {
	if name := k.Text("type"); name == "number" || name == "integer" {
		return k.only(jsontree.Object, k.atom(Formula{Op: NumberKeys, Child: k}))
	}
	return k.only(jsontree.Object, k.atom(Formula{Op: Names, Child: k}))
}

func readDependencies(k *Node) Set {
	if !k.expect(jsontree.Object) {
		return Everything
	}
	var parts []*Formula
	for _, dependency := range k.Children() {
		read := (*Node).Set
		if dependency.Value.Type == jsontree.Array {
			read = readRequired
		}
		present := dependency.atom(Formula{Op: Required, Key: dependency.Token})
		parts = append(parts, dependency.join(If, present, read(dependency)[jsontree.Object], True))
	}
	return k.only(jsontree.Object, parts...)
}

// evaluation collects which keys the schemas that apply to one object declare, and when.
type evaluation struct {
	keyword *Node
	others  *Formula
	keys    []string
	when    map[string][]*Formula
	// everyKey holds the conditions under which no key is left over.
	everyKey []*Formula
	unknown  bool
}

// readUnevaluatedProperties is additionalProperties over all the keys that are declared anywhere,
// along with a demand on each key that is declared only in some branch.
func readUnevaluatedProperties(k *Node) Set {
	e := evaluation{keyword: k, when: map[string][]*Formula{}}
	e.others = k.atom(Formula{Op: Others, Child: k, exceptKeys: map[string]bool{}})
	e.visit(k.parent, True)
	if e.unknown {
		return k.only(jsontree.Object, k.atom(Formula{Op: Unknown, Reason: "a spec cannot say unevaluatedProperties over patternProperties in a branch"}))
	}
	parts := []*Formula{e.others}
	for _, key := range e.keys {
		e.others.exceptKeys[key] = true
		parts = append(parts, k.join(Or, append(e.when[key], k.atom(Formula{Op: Property, Key: key, Child: k}))...))
	}
	return k.only(jsontree.Object, k.join(Or, append(e.everyKey, k.doc.Join(And, parts...))...))
}

func (e *evaluation) visit(n *Node, when *Formula) {
	d := e.keyword.doc
	d.Spend(1)
	if n == nil || n != e.keyword.parent && n.Set() == Nothing || len(d.Problems) > 0 {
		return // Set has reported a circle of references.
	}
	closesOff := n.Get("additionalProperties") != nil || n != e.keyword.parent && n.Get("unevaluatedProperties") != nil
	if closesOff || !e.others.exceptPatterns(n) {
		e.everyKey = append(e.everyKey, when)
	}
	e.unknown = e.unknown || when != True && n.Get("patternProperties") != nil
	for _, property := range n.At("properties").Children() {
		if e.when[property.Token] == nil {
			e.keys = append(e.keys, property.Token)
		}
		e.when[property.Token] = append(e.when[property.Token], when)
	}
	e.visit(n.Target(), when)
	for _, part := range n.At("allOf").Children() {
		e.visit(part, when)
	}
	for _, branch := range append(n.At("anyOf").Children(), n.At("oneOf").Children()...) {
		e.visit(branch, d.Join(And, when, branch.Set()[jsontree.Object]))
	}
	if condition := n.At("if"); condition != nil {
		holds := condition.Set()[jsontree.Object]
		e.visit(condition, d.Join(And, when, holds))
		e.visit(n.At("then"), d.Join(And, when, holds))
		e.visit(n.At("else"), d.Join(And, when, d.Join(Not, holds)))
	}
	for _, dependent := range n.At("dependentSchemas").Children() {
		e.visit(dependent, d.Join(And, when, dependent.atom(Formula{Op: Required, Key: dependent.Token})))
	}
}
