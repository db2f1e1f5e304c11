// Package convert turns the logic of a JSON Schema into a spec's types and rules.
//
// It works in two passes. The first gives each place the narrowest type that is sure to hold all of
// its values. The second asks of every formula what the types leave unsaid: nothing, a test that
// becomes a rule, or something that a spec cannot say, which is a problem. So a keyword that the
// first pass overlooks cannot be lost.
package convert

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/logic"
)

// Result is a graph of types that have no Go names yet. A Ref has only its Target, and a type has a
// Name if the schema gave it one.
type Result struct {
	// Roots has an object or a union for each root node.
	Roots []*shape.Type
	// Named has a named type for each of the other nodes.
	Named []*shape.Type
	// Pointers says where each declared *shape.Type and each *shape.Field came from.
	Pointers map[any]string
}

type converter struct {
	*logic.Document
	Result

	declared map[*logic.Formula]*shape.Type
	aliases  map[logic.Set]*alias
	objects  []*object
	byType   map[*shape.Type]*object
	// described holds the nodes whose descriptions a declared type has taken.
	described map[*logic.Node]bool
	safeInt   *shape.Type
	// untyped has a note for each field whose type was left to a rule.
	untyped []logic.Problem

	*lessons
	// proofs and obstacles belong to the second pass.
	proofs    map[claim]*proof
	obstacles map[*shape.Test]obstacle
	demoted   bool
	problems  []logic.Problem
}

// lessons is what the second pass found out, for which both are then done again.
type lessons struct {
	// split holds the objects whose conditions are not rules, so that they are tried as unions.
	split map[*logic.Formula]bool
	// untagged holds the unions whose tag does not tell enough apart, and flat those that rules from
	// outside cannot look into, which are then tried as one object with rules.
	untagged, flat map[*logic.Formula]bool
	// impossible holds the objects and union members that no value meets, and reasons says why.
	impossible map[variant]bool
	reasons    []logic.Problem
}

// variant is an object's formula, or with a tag or a name that of a union's member.
type variant struct {
	formula *logic.Formula
	member  string
}

func (l *lessons) count() int {
	return len(l.split) + len(l.untagged) + len(l.flat) + len(l.impossible)
}

// Roots converts the roots, each of which must describe objects, and definitions of any sort. It
// reports problems to the document.
func Roots(d *logic.Document, roots, definitions []*logic.Node) Result {
	learned := &lessons{
		split: map[*logic.Formula]bool{}, untagged: map[*logic.Formula]bool{}, flat: map[*logic.Formula]bool{}, impossible: map[variant]bool{},
	}
	for {
		c := &converter{
			Document: d, Result: Result{Pointers: map[any]string{}}, lessons: learned,
			declared: map[*logic.Formula]*shape.Type{}, aliases: map[logic.Set]*alias{},
			byType: map[*shape.Type]*object{}, described: map[*logic.Node]bool{},
		}
		before := learned.count()
		c.run(roots, definitions)
		if learned.count() > before {
			continue
		}
		if slices.ContainsFunc(c.Roots, func(t *shape.Type) bool { return c.impossible[c.byType[t].variant] }) {
			c.problems = append(c.problems, c.reasons...)
		}
		d.Notes = slices.Concat(d.Notes, c.reasons, c.untyped)
		for _, problem := range c.problems {
			d.Report(problem.Pointer, "%s", problem.Message)
		}
		return c.Result
	}
}

func (c *converter) run(roots, definitions []*logic.Node) {
	for _, root := range roots {
		c.Roots = append(c.Roots, c.root(root))
	}
	for _, definition := range definitions {
		c.Named = append(c.Named, c.named(definition))
	}
	for i := 0; i < len(c.objects); i++ { // Filling one object finds others.
		c.fill(c.objects[i])
	}
	for _, root := range c.Roots {
		shareOutExample(root)
	}
	c.checkDefaults()
	// A rule that tells an absent field from its default costs the field the default, which other
	// rules may have relied on.
	for again := true; again; again = c.demoted {
		c.demoted, c.problems = false, nil
		c.proofs, c.obstacles = map[claim]*proof{}, map[*shape.Test]obstacle{}
		for _, o := range c.objects {
			c.addRules(o)
		}
	}
}

func (c *converter) named(n *logic.Node) *shape.Type {
	t := c.typeOf(n.Set())
	if t == nil {
		c.Report(n.Pointer(), "no value can meet this")
		t = anything
	}
	if t.Form == shape.Ref && !t.Nullable && t.Target.Name == nameOf(n) {
		return t.Target
	}
	declared := *t
	declared.Name = nameOf(n)
	declared.Doc = c.takeDoc(n)
	c.Pointers[&declared] = n.Pointer()
	return &declared
}

func (c *converter) root(n *logic.Node) *shape.Type {
	set := n.Set()
	f := set[jsontree.Object]
	// A root that leaves its type open is taken for what every envelope is.
	for t, other := range set {
		if f == logic.False || jsontree.Type(t) != jsontree.Object && other != logic.False && n.Get("type") != nil {
			c.Report(n.Pointer(), "an envelope is always a JSON object, and this schema is not one of objects alone; make it a property of one")
			break
		}
	}
	if f == logic.False {
		f = logic.True
	}
	t := c.declared[f]
	switch first := t; {
	case first == nil:
		t = c.declareObject(f)
	case slices.Contains(c.Roots, first): // Two kinds cannot be one type.
		t = c.declareObject(f)
		c.declared[f] = first
	}
	t.Doc, c.Pointers[t] = c.takeDoc(n), n.Pointer()
	t.Example = c.example(c.chain(n), set)
	return t
}
