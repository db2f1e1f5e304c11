// Package migration reasons about the paths of migration steps, for the spec loader, diff and releases.
package migration

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

var anything = &shape.Type{Form: shape.Any}

// TypesAt returns the types that a migration's path may end at. Unlike a test's path it goes into
// maps, tuples, further keys and values of any type too. Its error is a *shape.PathError.
func TypesAt(root *shape.Type, path shape.Path) ([]*shape.Type, error) {
	types := []*shape.Type{root}
	for i, step := range path {
		var next []*shape.Type
		var known []string
		add := func(t *shape.Type) {
			if !slices.Contains(next, t) {
				next = append(next, t)
			}
		}
		for _, t := range alternatives(types) {
			switch index, isIndex := step.Index(); {
			case t.Form == shape.Tuple && step.Each:
				for _, item := range t.Parts() {
					add(item)
				}
			case t.Form == shape.Tuple && isIndex && t.ItemType(index) != nil:
				add(t.ItemType(index))
			case t.Form == shape.Any:
				add(anything)
			case t.Form == shape.Map, t.Form == shape.List && step.Each:
				add(t.Elem)
			case t.Form == shape.Object && !step.Each && t.ValueType(step.Key) != nil:
				add(t.ValueType(step.Key))
			case t.Form == shape.Object && !step.Each && t.Unknown == shape.Keep:
				add(anything)
			}
			for _, f := range t.Fields {
				known = append(known, f.Key)
			}
		}
		if next == nil {
			return nil, &shape.PathError{At: path[:i], Step: step, Known: known}
		}
		types = next
	}
	return types, nil
}

// alternatives resolves types, and puts the options of each choice in its place.
func alternatives(types []*shape.Type) (all []*shape.Type) {
	for _, t := range types {
		switch t = t.Resolve(); t.Form {
		case shape.Either:
			all = append(all, alternatives(t.Options)...)
		case shape.Union:
			all = append(all, t.Objects()...)
		default:
			all = append(all, t)
		}
	}
	return all
}

// HasPrefix reports whether path is at or below prefix.
func HasPrefix(path, prefix shape.Path) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// Moved returns where the steps take an old path.
func Moved(steps []*shape.Migration, path shape.Path) shape.Path {
	var best *shape.Migration
	for _, step := range steps {
		if step.Op == shape.Move && HasPrefix(path, step.Path) && (best == nil || len(step.Path) > len(best.Path)) {
			best = step
		}
	}
	if best == nil {
		return path
	}
	return slices.Concat(best.To, path[len(best.Path):])
}
