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
}

type progress uint8

const (
	unstarted progress = iota
	started
	finished
)

func (l *loader) declare(root *node, top mapping) {
	kinds, ok := l.entries(top.get("kinds"), "kinds")
	if ok && len(kinds) == 0 && !top.flawed {
		l.report(at(cmp.Or(top.first("kinds"), root)), "missing_key", "the spec has no kinds").hint("add one under kinds, with its fields")
	}
	types, _ := l.entries(top.get("types"), "types")
	if len(kinds)+len(types) > maxDeclarations {
		l.report(at(top.first("types", "kinds")), "limit", "the spec has more than %d kinds and types", maxDeclarations).hint("split it into several contracts")
		return
	}
	folded := map[string]*node{}
	for _, e := range kinds {
		name := e.Key.Text
		l.checkFileName(e.Key, "kind")
		d := l.declareRoot(e, goname.Exported(name))
		if other := folded[strings.ToLower(name)]; other != nil {
			l.relate(l.report(at(e.Key), "bad_name", "the kinds %s and %s differ only by case, so their files would be one on macOS and Windows", other.Text, name).
				hint("rename one"), at(other), "the other is here")
			l.flawed[d.t] = true
		}
		folded[strings.ToLower(name)] = e.Key
		d.kind = &kindSettings{Kind: &shape.Kind{Name: name, Type: shape.RefTo(d.t), Contract: l.spec.Contract}}
		l.spec.places[d.kind.Kind] = at(e.Key)
		l.kindsByName[name], l.kinds, l.spec.Kinds = d, append(l.kinds, d), append(l.spec.Kinds, d.kind.Kind)
	}
	for _, e := range types {
		if !syntax.IsName(e.Key.Text) {
			l.report(at(e.Key), "bad_name", "%s cannot name a type", quote(e.Key.Text)).
				hint("use letters, digits and _, and no name of a built-in type; %s would do", goname.Exported(e.Key.Text))
		}
		d := l.declareRoot(e, goname.Type(e.Key.Text))
		d.t.Name, l.typesByName[e.Key.Text] = e.Key.Text, d
	}
}

func (l *loader) declareRoot(e entry, goName string) *declaration {
	d := &declaration{entry: e, t: &shape.Type{Form: shape.Any, GoName: l.goName(lookUp(e.Value, "go_name"), goName)}}
	l.spec.places[d.t] = at(e.Key)
	l.roots = append(l.roots, d)
	return d
}

// site is where a type is being written.
type site struct {
	owner *declaration
	// goName is for a type that is declared here, and key is the node that it is named after.
	goName string
	key    *node
}

func (l *loader) declareInPlace(s site) *declaration {
	d := &declaration{t: &shape.Type{Form: shape.Any, GoName: s.goName}}
	l.spec.places[d.t] = at(s.key)
	s.owner.inPlace = append(s.owner.inPlace, d)
	return d
}

func (l *loader) build(base *node) {
	baseOwner := &declaration{t: new(shape.Type)}
	l.base.unknown = l.unknown
	l.base.fields, l.base.flawed = l.readFields(base, "base", baseOwner)
	for _, d := range l.roots {
		l.buildRoot(d)
	}
	for i := 0; i < len(l.pending); i++ {
		l.pending[i]()
	}
	l.roots = append(baseOwner.inPlace, l.roots...)
	l.eachDeclaration(l.roots, func(d *declaration) { l.spec.Types = append(l.spec.Types, d.t) })
}

func (l *loader) eachDeclaration(list []*declaration, visit func(*declaration)) {
	for _, d := range list {
		visit(d)
		l.eachDeclaration(d.inPlace, visit)
	}
}

func (l *loader) buildRoot(d *declaration) {
	if d.state != unstarted {
		return
	}
	d.state, l.ancestry = started, append(l.ancestry, d)
	if d.kind != nil {
		l.buildKind(d)
	} else {
		l.buildNamedType(d)
	}
	d.state, l.ancestry = finished, l.ancestry[:len(l.ancestry)-1]
}

// named finds a type, or else a kind.
func (l *loader) named(name string) *declaration {
	return cmp.Or(l.typesByName[name], l.kindsByName[name])
}

func (l *loader) declaredNames() []string {
	if l.flooded() {
		return nil
	}
	return slices.Concat(slices.Sorted(maps.Keys(l.typesByName)), slices.Sorted(maps.Keys(l.kindsByName)))
}

// ancestor returns the built object or union that a node names, or nil if there is none.
func (l *loader) ancestor(n *node, preferKind bool) *declaration {
	name, ok := l.text(n)
	if !ok {
		return nil
	}
	d := l.named(name)
	if kind := l.kindsByName[name]; preferKind && kind != nil && (d == kind || kind != l.ancestry[len(l.ancestry)-1]) {
		d = kind
	}
	if d == nil {
		l.report(at(n), "unknown_type", "there is no kind or type %s", quote(name)).Hint = l.choose(name, "the names", l.declaredNames())
		return nil
	}
	if d.state == started {
		var cycle []string
		for _, step := range l.ancestry[slices.Index(l.ancestry, d):] {
			cycle = append(cycle, step.entry.Key.Text)
		}
		l.report(at(n), "extends_cycle", "%s inherits from itself: %s", name, jsontree.Clip(strings.Join(append(cycle, name), " > "), 200)).
			hint("move what they share into a third, and extend that")
		return nil
	}
	if l.buildRoot(d); d.body == nil {
		if !l.flawed[d.t] {
			l.report(at(n), "bad_type", "%s has no fields of its own to inherit", name).hint("name a kind, or a type that has fields")
		}
		return nil
	}
	return d
}

var namedTypeKeys = format.Keys[format.Type]()

func (l *loader) buildNamedType(d *declaration) {
	n := d.entry.Value
	m := mapping{entries: map[string]entry{"type": d.entry}}
	if n.Kind == yamltree.Map {
		m = l.mapping(n, "a type", namedTypeKeys...)
	}
	defined := l.define(m, site{d, d.t.GoName + "Value", d.entry.Key}, d)
	if defined.t != d.t {
		defined.t.GoName, defined.t.Name = d.t.GoName, d.t.Name
		*d.t = *defined.t
		l.flawed[d.t] = l.flawed[defined.t]
		if d.t.Form == shape.Either {
			l.eithers[len(l.eithers)-1] = d.t
		}
	}
	d.t.Doc = cmp.Or(defined.doc, d.t.Doc)
	if defined.fallback != nil {
		l.report(defined.fallback.place, "bad_default", "a type cannot have a default").hint("give it to the field that uses the type")
	}
	if example := m.get("example"); example != nil {
		l.values = append(l.values, &givenValue{place: at(example), t: d.t, what: "example", into: &d.t.Example})
	}
}
