package goname

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// A helper is a name that the package can do without. It is left out where something else needs the
// name, so a helper is never the cause of a clash.

// withHelpers appends the helpers whose names are free.
func withHelpers(names []Name, c *shape.Contract) []Name {
	taken := make(map[string]bool, len(names))
	for _, name := range names {
		taken[name.String()] = true
	}
	offer := func(name Name) {
		if !taken[name.String()] {
			name.Helper = true
			names = append(names, name)
		}
		taken[name.String()] = true
	}
	for _, kind := range c.Kinds {
		offer(Name{Name: "New" + kind.Type.Ref, What: "func", Node: kind})
		offer(Name{Name: "Sample" + kind.Type.Ref, What: "func", Node: kind})
	}
	for _, t := range c.Types {
		if t.Form != shape.Union {
			continue
		}
		for _, m := range t.Members {
			offer(Name{Name: TagConstant(t, m), What: "const", Node: m})
		}
		for _, f := range SharedFields(t) {
			offer(Name{Owner: t.GoName, Name: f.GoName, What: "method", Node: f})
		}
	}
	return names
}

// TagConstant returns the constant for what a union's Tag method returns for a member.
func TagConstant(union *shape.Type, m *shape.Member) string { return union.GoName + "Tag" + m.GoName }

// SharedFields returns the fields that all members of a union have, under one Go name and of one Go type.
func SharedFields(union *shape.Type) []*shape.Field {
	objects := union.Objects()
	if len(objects) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(objects[0].OwnFields()), func(f *shape.Field) bool {
		return slices.ContainsFunc(objects[1:], func(object *shape.Type) bool { return !heldAlike(f, object.Field(f.Key)) })
	})
}

func heldAlike(a, b *shape.Field) bool {
	if a == b {
		return true
	}
	return b != nil && a.GoName == b.GoName && a.Optional == b.Optional && a.GoOptional == b.GoOptional && sameGoType(a.Type, b.Type)
}

// sameGoType may miss two spellings of one type, which only costs a method.
func sameGoType(a, b *shape.Type) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Form != b.Form || a.Nullable != b.Nullable || a.Target != b.Target || a.GoType != b.GoType || a.KeyGoType != b.KeyGoType {
		return false
	}
	return a.Values.String() == b.Values.String() && sameGoType(a.Key, b.Key) && sameGoType(a.Elem, b.Elem)
}
