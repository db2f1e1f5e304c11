package migrate

import (
	"slices"
	"strconv"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// A path names an item of a tuple by its index, as in span.0. While the steps run, such a tuple is an
// object whose keys are its indexes, so that its items move, drop and fill just as fields do.

// unpackFor turns a list into such an object if the step names one of its items.
func (h *hop) unpackFor(step shape.Step, v *jsontree.Value) {
	if _, isIndex := step.Index(); !isIndex || !v.Is(jsontree.Array) {
		return
	}
	for i, item := range v.Items {
		v.Members = append(v.Members, jsontree.Member{Key: strconv.Itoa(i), Value: item})
	}
	v.Type, v.Items, h.unpacked[v] = jsontree.Object, nil, true
}

// follow is the function follow from a root, for a path that may name the items of tuples.
func (h *hop) follow(root *jsontree.Value, path shape.Path, reach func(v *jsontree.Value, at slot, rest shape.Path, each []slot)) {
	follow(root, slot{}, path, nil, func(v *jsontree.Value, at slot, rest shape.Path, each []slot) {
		if len(rest) > 0 {
			h.unpackFor(rest[0], v)
		}
		reach(v, at, rest, each)
	})
}

// repack turns an object of indexes into the list that the new type wants.
func (h *hop) repack(t *shape.Type, v *jsontree.Value, trail *jsontree.Trail) {
	wantsList := t.Form == shape.Tuple || h.unpacked[v] && t.Admits(jsontree.Array) && (t.Form == shape.Any || !t.Admits(jsontree.Object))
	if !wantsList || !v.Is(jsontree.Object) {
		return
	}
	members := slices.DeleteFunc(slices.Clone(v.Members), func(m jsontree.Member) bool {
		_, isIndex := shape.Step{Key: m.Key}.Index()
		return !isIndex && h.spent(m.Value)
	})
	items := make([]*jsontree.Value, len(members))
	for _, m := range members {
		index, isIndex := shape.Step{Key: m.Key}.Index()
		if !isIndex || index >= len(items) {
			trail.Key(m.Key)
			if isIndex {
				h.report(trail.String(), CodeNowhereToGo, "nothing moves to an earlier place of the tuple, so %s would lose its position", brief(m.Value))
			} else {
				h.report(trail.String(), CodeNowhereToGo, "a tuple has no keys, and nothing moves or drops this one; %s would be lost", brief(m.Value))
			}
			trail.Back()
			return
		}
		items[index] = m.Value
	}
	v.Type, v.Items, v.Members = jsontree.Array, items, nil
}
