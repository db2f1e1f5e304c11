package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// nameChecker is the fifth stage, which looks at the names of the generated Go.
type nameChecker struct{ *draft }

// checkGoNames reports two things that would get one Go name. Once two types clash, so do their
// functions, methods and inner types, and those are left out.
func (c *nameChecker) checkGoNames() {
	owners := map[any]*declaration{}
	eachDeclaration(c.roots, func(d *declaration) {
		for _, inner := range d.inPlace {
			owners[inner.t] = d
		}
	})
	clashed := map[*shape.Type]bool{}
	types := map[string]*shape.Type{}
	var distinct shape.Contract
	for _, t := range c.spec.Types {
		other := types[t.GoName]
		owner := owners[t]
		switch {
		case owner != nil && clashed[owner.t]:
			clashed[t] = true
		case other != nil:
			clashed[t] = true
			if !c.flawed[t] && !c.flawed[other] && !fromClashingFields(t, other, owners) {
				c.reportClash(goname.Name{Name: t.GoName, What: "type", Node: other},
					goname.Name{Name: t.GoName, What: "type", Node: t})
			}
		default:
			types[t.GoName] = t
			distinct.Types = append(distinct.Types, t)
		}
	}
	for _, kind := range c.spec.Kinds {
		if !clashed[kind.Type.Target] {
			distinct.Kinds = append(distinct.Kinds, kind)
		}
	}
	list := goname.List(&distinct)
	seen := make(map[[2]string]int, len(list))
	for i, name := range list {
		key := [2]string{name.Owner, name.Name}
		if earlier, ok := seen[key]; ok {
			c.reportClash(list[earlier], name)
		} else {
			seen[key] = i
		}
	}
}

// fromClashingFields reports whether two types are written in one owner that has two fields of one Go
// name, where the clash of those says it all.
func fromClashingFields(a, b *shape.Type, owners map[any]*declaration) bool {
	if owners[a] == nil || owners[a] != owners[b] {
		return false
	}
	taken := map[string]bool{}
	for _, f := range owners[a].t.Fields {
		if taken[f.GoName] {
			return true
		}
		taken[f.GoName] = true
	}
	return false
}

func (c *nameChecker) reportClash(first, second goname.Name) {
	// The report stands at the later of the two, unless that one comes with its type and cannot be renamed.
	a := c.spec.places[first.Node]
	b := c.spec.places[second.Node]
	if a.node != nil && !isBuiltIn(first) && (isBuiltIn(second) || c.comparePlaces(a, b) > 0) {
		first, second = second, first
		a, b = b, a
	}
	if a.node == nil || isBuiltIn(first) {
		d := c.report(b, "go_name_clash", "%s needs the Go name %s, which is taken by a generated %s", c.origin(second),
			second, first.What)
		d.Hint = clashHint(second)
		return
	}
	d := c.report(b, "go_name_clash", "%s and %s both need the Go name %s", c.origin(first), c.origin(second), second)
	d.Hint = clashHint(second)
	c.relate(d, a, "the other is here")
}

// comparePlaces orders places as the files were read, so an imported contract's come before those
// of included files. The spec's own file comes last, since a name can always be changed there.
func (c *nameChecker) comparePlaces(a, b place) int {
	rank := func(p place) int {
		if p.node.Document == c.spec.document {
			return len(c.documents)
		}
		return slices.Index(c.documents, p.node.Document)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), comparePositions(at(a.node).position(), at(b.node).position()),
		cmp.Compare(a.offset, b.offset))
}

// isBuiltIn is true for the fields and methods that every type of its form has.
func isBuiltIn(name goname.Name) bool {
	_, fromType := name.Node.(*shape.Type)
	return fromType && name.Owner != ""
}

func (c *nameChecker) origin(name goname.Name) string {
	switch node := name.Node.(type) {
	case *shape.Field:
		return "the field " + jsontree.PathKey(node.Key)
	case *shape.Member:
		return "the member " + jsontree.PathKey(node.Value)
	case *shape.Group:
		return "the group " + node.Name
	case *shape.Predicate:
		return "the predicate " + node.Name
	case *shape.Type:
		for _, im := range c.spec.Imports {
			if slices.Contains(im.Types, node) {
				return "a type of the import " + im.Name
			}
		}
	}
	key := c.spec.places[name.Node].node
	if d := c.kindsByName[key.Text]; d != nil && d.entry.Key == key {
		return "the kind " + key.Text
	}
	if d := c.typesByName[key.Text]; d != nil && d.entry.Key == key {
		return "the type " + key.Text
	}
	return "the type written at " + jsontree.PathKey(strings.TrimSuffix(key.Text, "?"))
}

func clashHint(name goname.Name) string {
	switch name.Node.(type) {
	case *shape.Group, *shape.Predicate:
		return "rename it"
	}
	return "give it a name of its own with go_name"
}
