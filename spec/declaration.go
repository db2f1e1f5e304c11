package spec

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/format"
	"github.com/envgen/envgen/spec/internal/syntax"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// maxDeclarations bounds how deep a walk from type to type can go.
const maxDeclarations = 50_000

// builder is the second stage. It declares the kinds and types, and then builds each.
type builder struct {
	*draft
	settings
	gates *gateReader
	// base is what every kind starts from.
	base body
	// pending holds the types written in place that are still to be built.
	pending []func()
	// ancestry is the chain of declarations that wait for the one that they extend.
	ancestry []*declaration
}

// declaration is a type that gets a Go name. Its type exists before it is built, so that references
// need no order. Only inheritance waits for another declaration.
type declaration struct {
	// entry is the one under "kinds" or "types". A type written in place has none.
	entry entry
	t     *shape.Type
	state progress
	// body is set for an object or a union.
	body *body
	// kind is set for a kind.
	kind    *kindSettings
	inPlace []*declaration
	// original is set for a type of another contract, which from has copied. The copy has no body.
	original *declaration
	from     *imported
}

type progress uint8

const (
	unstarted progress = iota
	started
	finished
)

func (b *builder) declare(root *node) {
	top := b.spec.parts[0]
	kinds, kindsOK := b.section("kinds", b.spec.parts)
	types, typesOK := b.section("types", b.spec.parts)
	if kindsOK && typesOK && len(kinds)+len(types) == 0 {
		b.report(at(cmp.Or(top.first("kinds"), root)), "missing_key", "the spec has no kinds").
			hint("add one under kinds, with its fields")
	}
	if len(kinds)+len(types) > maxDeclarations {
		b.report(at(cmp.Or(top.first("types", "kinds"), root)), "limit", "the spec has more than %d kinds and types",
			maxDeclarations).
			hint("split it into several contracts")
		return
	}
	folded := map[string]*node{}
	for _, e := range kinds {
		name := e.Key.Text
		b.checkFileName(e.Key, "kind")
		d := b.declareRoot(e, goname.Exported(name))
		if other := folded[strings.ToLower(name)]; other != nil {
			b.relate(b.report(at(e.Key), "bad_name",
				"the kinds %s and %s differ only by case, so their files would be one on macOS and Windows",
				other.Text, name).
				hint("rename one"), at(other), "the other is here")
			b.flawed[d.t] = true
		}
		folded[strings.ToLower(name)] = e.Key
		d.kind = &kindSettings{Kind: &shape.Kind{Name: name, Type: shape.RefTo(d.t), Contract: b.spec.Contract}}
		b.spec.places[d.kind.Kind] = at(e.Key)
		b.kindsByName[name] = d
		b.spec.Kinds = append(b.spec.Kinds, d.kind.Kind)
	}
	for _, e := range types {
		if !syntax.IsName(e.Key.Text) {
			b.report(at(e.Key), "bad_name", "%s cannot name a type", quote(e.Key.Text)).
				hint("use letters, digits and _, and no name of a built-in type; %s would do", goname.Exported(e.Key.Text))
		}
		if im, _ := b.importOf(e.Key.Text); im != nil {
			b.report(at(e.Key), "bad_name", "%s reads as a type of the import %s", e.Key.Text, im.Name).
				hint("rename the type or the import")
		}
		d := b.declareRoot(e, goname.Type(e.Key.Text))
		d.t.Name = e.Key.Text
		b.typesByName[e.Key.Text] = d
	}
}

func (b *builder) declareRoot(e entry, goName string) *declaration {
	d := &declaration{entry: e, t: &shape.Type{Form: shape.Any, GoName: b.goName(lookUp(e.Value, "go_name"), goName)}}
	b.spec.places[d.t] = at(e.Key)
	b.roots = append(b.roots, d)
	return d
}

// site is where a type is being written.
type site struct {
	owner *declaration
	// goName is for a type that is declared here, and key is the node that it is named after.
	goName string
	key    *node
}

func (b *builder) declareInPlace(s site) *declaration {
	d := &declaration{t: &shape.Type{Form: shape.Any, GoName: s.goName}}
	b.spec.places[d.t] = at(s.key)
	s.owner.inPlace = append(s.owner.inPlace, d)
	return d
}

func (b *builder) build(base *node) {
	baseOwner := &declaration{t: new(shape.Type)}
	b.base.unknown = b.unknown
	b.base.fields, b.base.flawed = b.readFields(base, "base", baseOwner)
	for _, d := range b.roots {
		b.buildRoot(d)
	}
	for i := 0; i < len(b.pending); i++ {
		b.pending[i]()
	}
	b.roots = append(baseOwner.inPlace, b.roots...)
	eachDeclaration(b.roots, func(d *declaration) { b.spec.Types = append(b.spec.Types, d.t) })
	b.addImportedTypes()
}

// addImportedTypes puts what the contract uses of others behind its own types.
func (b *builder) addImportedTypes() {
	count := 0
	for i, im := range b.spec.Imports {
		copies := b.importsByName[im.Name].copies()
		b.spec.Imports[i].Types = copies
		count += len(copies)
		b.spec.Types = append(b.spec.Types, copies...)
	}
	if count > maxImportedTypes {
		b.report(at(b.spec.parts[0].first("imports")), "limit", "the spec uses more than %d types of other contracts",
			maxImportedTypes).
			hint("import each contract once, and use smaller types of it")
	}
}

func eachDeclaration(list []*declaration, visit func(*declaration)) {
	for _, d := range list {
		visit(d)
		eachDeclaration(d.inPlace, visit)
	}
}

func (b *builder) buildRoot(d *declaration) {
	if d.state != unstarted {
		return
	}
	d.state = started
	b.ancestry = append(b.ancestry, d)
	if d.kind != nil {
		b.buildKind(d)
	} else {
		b.buildNamedType(d)
	}
	d.state = finished
	b.ancestry = b.ancestry[:len(b.ancestry)-1]
}

// named finds a type, or else a kind, or else one of another contract.
func (b *builder) named(name string) *declaration {
	d := cmp.Or(b.typesByName[name], b.kindsByName[name])
	if im, rest := b.importOf(name); d == nil && im != nil {
		return im.declaration(rest)
	}
	return d
}

func (b *builder) declaredNames() []string {
	if b.flooded() {
		return nil
	}
	names := slices.Concat(slices.Sorted(maps.Keys(b.typesByName)), slices.Sorted(maps.Keys(b.kindsByName)))
	for _, im := range b.spec.Imports {
		names = append(names, b.importsByName[im.Name].names()...)
	}
	return names
}

// ancestor returns the built object or union that a node names, or nil if there is none.
func (b *builder) ancestor(n *node, preferKind bool) *declaration {
	if n != nil && n.Kind == yamltree.List {
		b.report(at(n), "bad_value", "extends takes one name, since there is only one parent").
			hint("extend one, and give the other a field of its own or let the one extend the other")
		return nil
	}
	name, ok := b.text(n)
	if !ok {
		return nil
	}
	d := b.named(name)
	if kind := b.kindsByName[name]; preferKind && kind != nil && (d == kind || kind != b.ancestry[len(b.ancestry)-1]) {
		d = kind
	}
	if d == nil {
		b.report(at(n), "unknown_type", "there is no kind or type %s", quote(name)).Hint = b.choose(name, "the names",
			b.declaredNames())
		return nil
	}
	if d.original != nil && d.original.kind != nil && preferKind {
		b.report(at(n), "bad_type",
			"%s is a kind of another contract, whose gates and self_report cannot be inherited", name).
			hint("give this kind a field of that type, or move the fields into a type and extend that")
		return nil
	}
	if d.original != nil && d.original.body != nil {
		d.body = new(d.from.copyBody(*d.original.body))
	}
	if d.state == started {
		var cycle []string
		for _, step := range b.ancestry[slices.Index(b.ancestry, d):] {
			cycle = append(cycle, step.entry.Key.Text)
		}
		b.report(at(n), "extends_cycle", "%s inherits from itself: %s", name,
			jsontree.Clip(strings.Join(append(cycle, name), " > "), 200)).
			hint("move what they share into a third, and extend that")
		return nil
	}
	b.buildRoot(d)
	if d.body == nil {
		if !b.flawed[d.t] {
			b.report(at(n), "bad_type", "%s has no fields of its own to inherit", name).
				hint("name a kind, or a type that has fields")
		}
		return nil
	}
	return d
}

var namedTypeKeys = format.Keys[format.Type]()

func (b *builder) buildNamedType(d *declaration) {
	n := d.entry.Value
	m := mapping{entries: map[string]entry{"type": d.entry}}
	if n.Kind == yamltree.Map {
		m = b.mapping(n, "a type", namedTypeKeys...)
	}
	defined := b.define(m, site{d, d.t.GoName + "Value", d.entry.Key}, d)
	if defined.t != d.t {
		defined.t.GoName = d.t.GoName
		defined.t.Name = d.t.Name
		*d.t = *defined.t
		b.flawed[d.t] = b.flawed[defined.t]
		if d.t.Form == shape.Either {
			b.eithers[len(b.eithers)-1] = d.t
		}
	}
	d.t.Doc = cmp.Or(defined.doc, d.t.Doc)
	b.readGoType(d.t, m)
	if defined.fallback != nil {
		b.report(defined.fallback.place, "bad_default", "a type cannot have a default").
			hint("give it to the field that uses the type")
	}
	if example := m.get("example"); example != nil {
		b.values = append(b.values, &givenValue{place: at(example), t: d.t, what: "example", into: &d.t.Example})
	}
}
