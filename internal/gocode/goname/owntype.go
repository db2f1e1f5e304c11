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
	return strings.Contains(goType, ".") && goType != "time.Time" && goType != "time.Duration"
}

// OwnTypes returns the contract's go_type values that are the program's own, sorted.
func OwnTypes(c *shape.Contract) []string {
	names := map[string]bool{}
	EachGoType(c, func(t *shape.Type) {
		if IsOwnType(t.GoType) {
			names[t.GoType] = true
		}
	})
	return slices.Sorted(maps.Keys(names))
}

// EachGoType visits the types that have a go_type of their own. One that is inherited may come twice.
func EachGoType(c *shape.Contract, visit func(*shape.Type)) {
	var look func(*shape.Type)
	look = func(t *shape.Type) {
		if t.GoType != "" {
			visit(t)
		}
		for _, part := range t.Parts() {
			look(part)
		}
	}
	for _, t := range c.Types {
		look(t)
	}
}
