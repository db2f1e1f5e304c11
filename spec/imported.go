package spec

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/contract/pattern"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// maxImportedTypes ends a chain of contracts that each import the last one twice, and so double its types.
const maxImportedTypes = 10_000

// imported is another contract, whose types the importer copies as it comes to use them. A copy has
// the import's name before its own, and is otherwise a type like any other. So all that is made from
// the importer is whole.
type imported struct {
	Import
	// from is nil if the other contract could not be loaded.
	from *draft
	into *draft

	types  map[*shape.Type]*shape.Type
	fields map[*shape.Field]*shape.Field
	// kindNames holds the name of each kind's type.
	kindNames map[*shape.Type]string
}

// addImports makes the types of other contracts known to the draft.
func (d *draft) addImports(all []*imported) {
	for _, im := range all {
		im.into = d
		im.types = map[*shape.Type]*shape.Type{}
		im.fields = map[*shape.Field]*shape.Field{}
		im.kindNames = map[*shape.Type]string{}
		d.importsByName[im.Name] = im
		d.spec.Imports = append(d.spec.Imports, im.Import)
		if im.from == nil {
			d.lacksImport = true
			continue
		}
		for _, kind := range im.from.spec.Kinds {
			im.kindNames[kind.Type.Target] = kind.Name
		}
	}
}

// importOf returns the import that a name such as common.Finding starts with, or nil, and the rest.
func (d *draft) importOf(name string) (*imported, string) {
	first, rest, qualified := strings.Cut(name, ".")
	if !qualified {
		return nil, ""
	}
	return d.importsByName[first], rest
}

// declaration returns the copy of one of the other contract's own types or kinds, or nil.
func (im *imported) declaration(name string) *declaration {
	if im.from == nil {
		return &declaration{t: im.into.flawedType(), state: finished}
	}
	original := cmp.Or(im.from.typesByName[name], im.from.kindsByName[name])
	if original == nil {
		return nil
	}
	return &declaration{t: im.copyType(original.t), state: finished, original: original, from: im}
}

// names lists what the importer may write.
func (im *imported) names() (names []string) {
	if im.from == nil {
		return nil
	}
	for _, byName := range []map[string]*declaration{im.from.typesByName, im.from.kindsByName} {
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			names = append(names, im.Name+"."+name)
		}
	}
	return names
}

// copies lists the declared types that were copied, in the order of the other contract.
func (im *imported) copies() (copies []*shape.Type) {
	if im.from == nil {
		return nil
	}
	for _, t := range im.from.spec.Types {
		if copied := im.types[t]; copied != nil {
			copies = append(copies, copied)
		}
	}
	return copies
}

func (im *imported) copyType(t *shape.Type) *shape.Type {
	if t == nil || im.types[t] != nil {
		return im.types[t]
	}
	copied := new(*t)
	im.types[t] = copied
	im.keepPlace(t, copied)
	if t.GoName != "" {
		copied.GoName = im.GoPrefix + t.GoName
	}
	if name := cmp.Or(t.Name, im.kindNames[t]); name != "" {
		copied.Name = im.Name + "." + name
	}
	if t.Form == shape.Ref {
		copied.Ref = im.GoPrefix + t.Ref
	}
	if t.Open {
		copied.Open = false
		im.into.opens = append(im.into.opens, copied)
	}
	if t.Form == shape.Version {
		im.freezeStamp(copied)
	}
	copied.Target = im.copyType(t.Target)
	copied.Key = im.copyType(t.Key)
	copied.Elem = im.copyType(t.Elem)
	copied.Further = im.copyType(t.Further)
	copied.Items = mapped(t.Items, im.copyType)
	copied.Options = mapped(t.Options, im.copyType)
	copied.Fields = mapped(t.Fields, im.copyField)
	copied.Members = mapped(t.Members, im.copyMember)
	for _, group := range t.Groups {
		im.keepPlace(group, group)
	}
	for _, rule := range t.Rules {
		im.keepPlace(rule, rule)
	}
	for _, predicate := range t.Predicates {
		im.keepPlace(predicate, predicate)
	}
	return copied
}

// freezeStamp turns a version stamp into a string that takes the other contract's current major. The
// importer's own version has no bearing on it, and its migrations do not reach into it.
func (im *imported) freezeStamp(t *shape.Type) {
	series := shape.Series(im.from.spec.Version)
	numbers := strings.Repeat(`\.(0|[1-9][0-9]*)`, 2-strings.Count(series, "."))
	t.Form = shape.String
	t.Pattern = pattern.MustCompile("^" + regexp.QuoteMeta(series) + numbers + `([-+][0-9A-Za-z.+-]+)?$`)
}

func (im *imported) copyField(f *shape.Field) *shape.Field {
	if copied := im.fields[f]; copied != nil {
		return copied
	}
	copied := new(*f)
	im.fields[f] = copied
	im.keepPlace(f, copied)
	copied.Type = im.copyType(f.Type)
	if given := im.from.defaults[f]; given != nil {
		im.into.defaults[copied] = given
	}
	if f.Type.Resolve().Form == shape.Version && f.Example == nil {
		copied.Example = jsontree.NewString(im.from.spec.Version)
	}
	return copied
}

func (im *imported) copyMember(m *shape.Member) *shape.Member {
	copied := new(*m)
	im.keepPlace(m, copied)
	copied.Type = im.copyType(m.Type)
	if m.Type == nil {
		copied.GoName = im.GoPrefix + m.GoName // An enum's constant is a name of the package, and a union's field is not.
	}
	return copied
}

// copyBody returns what an object or a union of the other contract passes on to one that extends it.
func (im *imported) copyBody(b body) body {
	b.fields = mapped(b.fields, im.copyField)
	b.further = im.copyType(b.further)
	b.members = mapped(b.members, func(m *unionMember) *unionMember {
		copied := new(*m)
		copied.body = im.copyBody(m.body)
		return copied
	})
	return b
}

func (im *imported) keepPlace(original, copied any) {
	if p, known := im.from.spec.places[original]; known {
		im.into.spec.places[copied] = p
	}
}

// mapped returns the result of change for each item, and nil for none.
func mapped[T any](items []T, change func(T) T) (changed []T) {
	for _, item := range items {
		changed = append(changed, change(item))
	}
	return changed
}
