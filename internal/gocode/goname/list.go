package goname

import (
	"slices"
	"strconv"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Name is one exported name of a generated package.
type Name struct {
	// Owner is the type of which this is a field or a method. It is empty at package level.
	Owner string
	Name  string
	// What is "type", "func", "const", "var", "field" or "method".
	What string
	// Node is what the name comes from: the *shape.Contract, or a *shape.Kind, *Type, *Field,
	// *Member, *Group or *Predicate.
	Node any
	// Helper is set for a name that is left out if hand-written code declares it.
	Helper bool
}

// String returns the name as go doc takes it, such as Build.Validate.
func (n Name) String() string {
	if n.Owner == "" {
		return n.Name
	}
	return n.Owner + "." + n.Name
}

var objectMethods = []string{"Validate", "MarshalJSON", "UnmarshalJSON"}

var fixed = []Name{
	{Name: "ContractName", What: "const"}, {Name: "ContractVersion", What: "const"},
	{Name: "Kinds", What: "func"}, {Name: "KindByName", What: "func"}, {Name: "ContractHistory", What: "var"},
}

func isFixed(name string) bool {
	return slices.ContainsFunc(fixed, func(n Name) bool { return n.Name == name })
}

// HasConstructor reports whether a declared type T comes with NewT: it is an object with a const
// field or a default.
func HasConstructor(t *shape.Type) bool {
	return slices.ContainsFunc(t.OwnFields(), func(f *shape.Field) bool {
		return f.Default != nil || f.Type.Resolve().Form == shape.Const
	})
}

// TupleRest is the field of a tuple's struct that holds the items after the listed ones.
const TupleRest = "Rest"

// TupleItem returns the field of a tuple's struct that holds the item at an index.
func TupleItem(index int) string { return "Item" + strconv.Itoa(index) }

// List returns every exported name that the contract's Go package declares or reserves. A name that
// comes twice is a clash.
func List(c *shape.Contract) []Name {
	var names []Name
	add := func(owner, what string, node any, list ...string) {
		for _, name := range list {
			names = append(names, Name{Owner: owner, Name: name, What: what, Node: node})
		}
	}
	for _, name := range fixed {
		add("", name.What, c, name.Name)
	}
	for _, kind := range c.Kinds {
		k := kind.Type.Ref
		add("", "func", kind, "Parse"+k, "Decode"+k, "Migrate"+k)
		add("", "var", kind, k+"Kind")
	}
	for _, t := range c.Types {
		add("", "type", t, t.GoName)
		switch t.Form {
		case shape.Enum:
			add("", "func", t, t.GoName+"Values")
			add(t.GoName, "method", t, "IsValid", "Doc", "Action")
			for _, m := range t.Members {
				add("", "const", m, m.GoName)
			}
			for _, g := range t.Groups {
				add("", "func", g, t.GoName+g.GoName+"Values")
				add(t.GoName, "method", g, "Is"+g.GoName)
			}
		case shape.Union:
			add(t.GoName, "method", t, objectMethods...)
			add(t.GoName, "method", t, "Tag")
			for _, m := range t.Members {
				add(t.GoName, "field", m, m.GoName)
			}
		case shape.Object:
			add(t.GoName, "method", t, objectMethods...)
			if HasConstructor(t) {
				add("", "func", t, "New"+t.GoName)
			}
			if t.Unknown == shape.Keep || t.Further != nil {
				add(t.GoName, "field", t, "Extra")
			}
			for _, f := range t.OwnFields() {
				add(t.GoName, "field", f, f.GoName)
			}
		case shape.Tuple:
			add(t.GoName, "method", t, objectMethods...)
			for i := range t.Items {
				add(t.GoName, "field", t, TupleItem(i))
			}
			if t.Elem != nil {
				add(t.GoName, "field", t, TupleRest)
			}
		}
		for _, p := range t.Predicates {
			add(t.GoName, "method", p, "Is"+p.GoName)
		}
	}
	return withHelpers(names, c)
}
