package goname

import (
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// SplitType takes a go_type apart. The import path is empty for a type that Go predeclares.
func SplitType(goType string) (importPath, name string) {
	dot := strings.LastIndexByte(goType, '.')
	return goType[:max(dot, 0)], goType[dot+1:]
}

// IsOwnType reports a go_type of the user's program, of which envgen knows only the name.
func IsOwnType(goType string) bool {
	return goType != "" && !IsKnownType(goType)
}

// OwnTypes returns the contract's go_type values that are the program's own, sorted.
func OwnTypes(c *shape.Contract) []string {
	names := map[string]bool{}
	EachType(c, func(t *shape.Type) {
		for _, goType := range []string{t.GoType, t.KeyGoType} {
			if IsOwnType(goType) {
				names[goType] = true
			}
		}
	})
	return slices.Sorted(maps.Keys(names))
}

// EachType visits the declared types and all that is written inside them. An inherited field's type comes
// once for each object that has it.
func EachType(c *shape.Contract, visit func(*shape.Type)) {
	var look func(*shape.Type)
	look = func(t *shape.Type) {
		visit(t)
		for _, part := range t.Parts() {
			look(part)
		}
	}
	for _, t := range c.Types {
		look(t)
	}
}

// FieldsOn returns, for each step of a path, the fields that it goes through: none for the items of a
// list, and several in a union.
func FieldsOn(path shape.Path, root *shape.Type) [][]*shape.Field {
	fields := make([][]*shape.Field, len(path))
	for i, step := range path {
		owners, _ := path[:i].Types(root)
		for _, owner := range owners {
			for _, object := range owner.Objects() {
				if f := object.Field(step.Key); f != nil && !step.Each {
					fields[i] = append(fields[i], f)
				}
			}
		}
	}
	return fields
}
