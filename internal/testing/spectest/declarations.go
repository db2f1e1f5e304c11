package spectest

import (
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/contract/pattern"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func (a *author) namedType(name string) *jsontree.Value {
	m := jsontree.NewObject()
	t := &shape.Type{Name: name}
	defer func() { a.named = append(a.named, t) }()
	a.document(m)
	switch a.IntN(6) {
	case 0:
		a.enum(m, t)
		if a.oneIn(2) {
			a.group(m, t)
		}
	case 1:
		a.union(m, t, 1)
		a.predicates(m, t)
	case 2:
		*t = *a.constrained(m)
		t.Name = name
		if len(m.Members) == 1 {
			return m.Get("type")
		}
	default:
		if i := slices.IndexFunc(a.named, func(t *shape.Type) bool { return t.Form == shape.Object }); i >= 0 &&
			a.oneIn(3) {
			m.Set("extends", text(a.named[i].Name))
			t.Fields = slices.Clone(a.named[i].Fields)
			t.Rules = a.named[i].Rules
		}
		a.object(m, t, a.between(1, 4), 1)
		if a.oneIn(3) {
			a.recur(m.Get("fields"), t)
		}
		a.predicates(m, t)
	}
	return m
}

// recur adds a field that leads back to t, in a way that lets a value end.
func (a *author) recur(fields *mapping, t *shape.Type) {
	f := &shape.Field{Key: a.fieldName(), Type: shape.RefTo(t)}
	switch a.IntN(4) {
	case 0:
		f.Optional = true
		fields.Set(f.Key+"?", text(t.Name))
	case 1:
		f.Type.Nullable = true
		fields.Set(f.Key, text(t.Name+" | null"))
	case 2:
		f.Type = &shape.Type{Form: shape.Map, Elem: f.Type}
		fields.Set(f.Key, text("map("+t.Name+")"))
	default:
		f.Type = &shape.Type{Form: shape.List, Elem: f.Type}
		f.Default = jsontree.NewArray()
		fields.Set(f.Key, text(t.Name+"[] = []"))
	}
	t.Fields = append(t.Fields, f)
}

func (a *author) object(m *mapping, t *shape.Type, size, depth int) {
	t.Form = shape.Object
	if t.Name == "" && m.Get("extends") == nil && depth < 2 && a.oneIn(5) {
		a.further(m, t)
	} else {
		a.setUnknown(m)
	}
	m.Set("fields", a.fields(t, size, depth))
	a.rules(m, t)
}

// further gives an object keys beyond its fields. Nothing extends such an object.
func (a *author) further(m *mapping, t *shape.Type) {
	line, values := a.expression(1)
	t.Further = &shape.Type{Form: shape.Map, Elem: values}
	switch a.IntN(3) {
	case 0:
		var keys string
		keys, t.Further.Key = a.keyType()
		line = keys + ", " + line
	case 1:
		t.Further.Key = a.extensionKeys()
		line = extensionType + ", " + line
		if a.oneIn(2) {
			m.Set("unknown_fields", text("ignore"))
		}
	}
	m.Set("further", text("map("+line+")"))
}

func (a *author) enum(m *mapping, t *shape.Type) {
	names := a.enumMembers(t)
	a.enums++
	if a.enums%2 == 1 {
		m.Set("open", jsontree.NewBool(true))
	}
	if a.oneIn(2) {
		m.Set("enum", texts(names...))
		return
	}
	members := jsontree.NewObject()
	for _, name := range names {
		member := entry("action", text(pick(a.dice, slices.Concat(plainDocs, hostileDocs))))
		a.document(member)
		members.Set(name, member)
	}
	m.Set("enum", members)
}

func (a *author) enumMembers(t *shape.Type) []string {
	names := several(a.dice, plainMembers, 2, 4)
	if a.oneIn(3) {
		names = append(names, several(a.dice, hostileMembers, 1, 3)...)
	}
	t.Form = shape.Enum
	for _, name := range names {
		t.Members = append(t.Members, &shape.Member{Value: name})
	}
	return names
}

func (a *author) group(m *mapping, t *shape.Type) {
	a.groups++
	group := &shape.Group{Name: fmt.Sprint("terminal", a.groups)}
	for _, member := range several(a.dice, t.Members, 1, 2) {
		group.Members = append(group.Members, member.Value)
	}
	t.Groups = append(t.Groups, group)
	m.Set("groups", entry(group.Name, texts(group.Members...)))
}

func (a *author) fields(owner *shape.Type, size, depth int) *mapping {
	fields := jsontree.NewObject()
	for range size {
		name := a.fieldName()
		f := &shape.Field{Key: name, Optional: a.oneIn(4)}
		var written *jsontree.Value
		if a.oneIn(2) {
			written = a.shortField(f)
		} else {
			written = a.longField(f, depth)
		}
		if key := pick(a.dice, hostileKeys); written.Type == jsontree.Object && a.oneIn(4) && !a.usedKeys[key] {
			f.Key = key
			a.usedKeys[key] = true
			written.Set("key", text(key))
		}
		if f.Optional && written.Type == jsontree.Object && a.oneIn(2) {
			written.Set("optional", jsontree.NewBool(true))
		} else if f.Optional {
			name += "?"
		}
		fields.Set(name, written)
		owner.Fields = append(owner.Fields, f)
	}
	return fields
}

func (a *author) shortField(f *shape.Field) *jsontree.Value {
	var line string
	line, f.Type = a.expression(2)
	if a.giveDefault(f) {
		line += " = " + f.Default.String()
	}
	if a.oneIn(2) {
		line += " -- " + pick(a.dice, plainDocs)
	}
	return text(line)
}

func (a *author) longField(f *shape.Field, depth int) *mapping {
	m := jsontree.NewObject()
	declared := new(shape.Type)
	f.Type = shape.RefTo(declared)
	switch choice := a.IntN(8); {
	case choice < 2 && depth > 0:
		a.object(m, declared, a.between(1, 3), depth-1)
	case choice == 2 && depth > 0:
		a.union(m, declared, depth)
	case choice == 3:
		a.enum(m, declared)
	default:
		f.Type = a.constrained(m)
	}
	if m.Get("type") == nil && a.oneIn(3) {
		f.Type.Nullable = true
		m.Set("nullable", jsontree.NewBool(true))
	}
	if a.giveDefault(f) {
		m.Set("default", f.Default)
	}
	if a.oneIn(10) {
		m.Set("deprecated", text(pick(a.dice, hostileDocs)))
	}
	a.document(m)
	return m
}

// giveDefault leaves out types with rules or with unions that go by keys, which a random value might break.
func (a *author) giveDefault(f *shape.Field) bool {
	simple := true
	f.Type.Walk(func(t *shape.Type) {
		simple = simple && t.Rules == nil && t.Form != shape.Version && !mayBeAmbiguous(t)
	})
	if simple && !f.Optional && a.oneIn(3) {
		f.Default = (&maker{dice: a.dice}).value(f.Type, 1)
	}
	return f.Default != nil
}

// constrained writes a type with the constraints that only a mapping can give.
func (a *author) constrained(m *mapping) *shape.Type {
	line, t := a.expression(2)
	switch a.IntN(7) {
	case 0, 1:
		p := pick(a.dice, patterns)
		line = "string"
		t = &shape.Type{Form: shape.String}
		t.Pattern, _ = pattern.Compile(p.source)
		m.Set("pattern", text(p.source))
		m.Set("example", text(p.example))
	case 2:
		line = "int(-20..20)"
		t = &shape.Type{Form: shape.Int, Min: "-20", Max: "20", MultipleOf: "5"}
		if a.oneIn(2) {
			line = "number(0..2)"
			t = &shape.Type{Form: shape.Number, Min: "0", Max: "2", MultipleOf: "0.1"}
		}
		m.Set("multiple_of", number(t.MultipleOf.String()))
	case 4:
		if a.oneIn(2) {
			item := &shape.Type{Form: shape.Int}
			line = "tuple(int, int?, ...int)"
			t = &shape.Type{Form: shape.Tuple, Items: []*shape.Type{item, item}, Elem: item, Min: "1", Unique: true}
			m.Set("unique", jsontree.NewBool(true))
		}
	case 3:
		line = "(" + line + ")[]"
		t = &shape.Type{Form: shape.List, Elem: t, Unique: true}
		m.Set("unique", jsontree.NewBool(true))
	}
	m.Set("type", text(line))
	return t
}
