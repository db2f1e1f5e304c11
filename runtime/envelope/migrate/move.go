package migrate

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// parcel is a value on its way to a new place.
type parcel struct {
	scope  scope
	from   shape.Path
	to     shape.Path
	value  *jsontree.Value
	origin slot
	// each holds what each [] of the old path stood for. Those of the new path take them in order.
	each []position
}

// position is a list's index, or a map's key.
type position struct {
	index int
	key   string
	inMap bool
}

func newParcel(s scope, step *shape.Migration, value *jsontree.Value, origin slot, each []slot) parcel {
	p := parcel{scope: s, from: step.Path, to: step.To, value: value, origin: origin}
	for _, at := range each {
		if at.inList() {
			p.each = append(p.each, position{index: at.index})
		} else {
			p.each = append(p.each, position{key: at.key(), inMap: true})
		}
	}
	return p
}

// locate spells a path with the parcel's positions in it.
func (p parcel) locate(path shape.Path) string {
	text, each := p.scope.path, p.each
	for _, step := range path {
		var trail jsontree.Trail
		switch {
		case step.Each && len(each) == 0:
			text += "[]"
			continue
		case step.Each && !each[0].inMap:
			trail.Index(each[0].index)
			text, each = text+trail.String(), each[1:]
			continue
		case step.Each:
			step.Key, each = each[0].key, each[1:]
		}
		trail.Key(step.Key)
		text = join(text, trail.String())
	}
	return text
}

func join(path, more string) string {
	if path == "" || more == "" || more[0] == '[' {
		return path + more
	}
	return path + "." + more
}

func (h *hop) deliver(p parcel) {
	code, obstacle := h.put(p, p.scope.root, p.to, p.each)
	if code != "" && !h.implied[p.value] {
		h.report(p.locate(p.from), code, "%s cannot move to %s, %s", brief(p.value), p.locate(p.to), obstacle)
	}
}

// deliverEmpty carries over a list or a map that has no items to carry it: with files[].path moving
// to paths[], no files make no paths. It yields to whatever is there.
func (h *hop) deliverEmpty(p parcel) {
	paired := 0
	for i, step := range p.to {
		if step.Each {
			if paired == len(p.each) {
				_, _ = h.put(p, p.scope.root, p.to[:i], p.each)
				return
			}
			paired++
		}
	}
}

// put places the parcel's value below v. If it cannot, it returns a problem's code and the obstacle.
func (h *hop) put(p parcel, v *jsontree.Value, rest shape.Path, each []position) (code, obstacle string) {
	if len(rest) == 0 {
		return CodeNowhereToGo, "which is not a field"
	}
	if !h.implied[p.value] {
		delete(h.implied, v)
	}
	step := rest[0]
	h.unpackFor(step, v)
	if step.Each && len(each) == 0 {
		return h.putInEach(p, v, rest)
	}
	if want := containerFor(step, each); v.Type != want {
		return CodeNowhereToGo, "as " + brief(v) + " is in the way where an " + want.String() + " should be"
	}
	var at slot
	switch {
	case !step.Each:
		at = h.field(v, step.Key, p.origin)
	case each[0].inMap:
		at, each = h.entry(v, each[0].key), each[1:]
	default:
		for len(v.Items) <= each[0].index {
			v.Items = append(v.Items, nil)
		}
		at, each = slot{v, each[0].index}, each[1:]
	}
	return h.putAt(p, at, rest[1:], each)
}

// putInEach follows a [] that the old path does not have. At the end of the path it adds an item,
// and elsewhere it gives every item a copy.
func (h *hop) putInEach(p parcel, v *jsontree.Value, rest shape.Path) (code, obstacle string) {
	if len(rest) == 1 && v.Is(jsontree.Array) {
		v.Items = append(v.Items, p.value)
		delete(h.implied, p.value)
		return "", ""
	}
	if len(rest) == 1 || size(v) == 0 {
		return CodeNowhereToGo, "as " + brief(v) + " has no item to take it"
	}
	original := p.value
	for i := range size(v) {
		if i > 0 {
			p.value = h.copyOf(original)
		}
		if code, obstacle = h.putAt(p, slot{v, i}, rest[1:], nil); code != "" {
			break
		}
	}
	return code, obstacle
}

func (h *hop) putAt(p parcel, at slot, rest shape.Path, each []position) (code, obstacle string) {
	place := at.value()
	if len(rest) == 0 {
		switch {
		case h.spent(*place):
			*place = p.value
		case !jsontree.Equal(*place, p.value):
			return CodeOccupied, "which already holds " + brief(*place)
		}
		return "", ""
	}
	h.unpackFor(rest[0], *place)
	if want := containerFor(rest[0], each); !(*place).Is(want) && h.spent(*place) {
		*place = &jsontree.Value{Type: want}
		if rest[0].Each && len(each) == 0 && len(rest) > 1 {
			(*place).Items = []*jsontree.Value{nil} // A new list has one item for the value to go into.
		}
	}
	return h.put(p, *place, rest, each)
}

func containerFor(step shape.Step, each []position) jsontree.Type {
	if step.Each && (len(each) == 0 || !each[0].inMap) {
		return jsontree.Array
	}
	return jsontree.Object
}

// field returns the slot of an object's key. A key that is renamed keeps its position.
func (h *hop) field(v *jsontree.Value, key string, origin slot) slot {
	delete(h.keys, v)
	if i := slices.IndexFunc(v.Members, func(m jsontree.Member) bool { return m.Key == key }); i >= 0 {
		return slot{v, i}
	}
	if origin.parent == v && origin.index < len(v.Members) && *origin.value() == nil {
		v.Members[origin.index].Key = key
		return origin
	}
	v.Members = append(v.Members, jsontree.Member{Key: key})
	return slot{v, len(v.Members) - 1}
}

// entry returns the slot of a map's key, without searching a large map for each of its keys.
func (h *hop) entry(v *jsontree.Value, key string) slot {
	keys := h.keys[v]
	if keys == nil {
		keys = make(map[string]int, len(v.Members))
		for i, m := range v.Members {
			keys[m.Key] = i
		}
		h.keys[v] = keys
	}
	if _, ok := keys[key]; !ok {
		keys[key] = len(v.Members)
		v.Members = append(v.Members, jsontree.Member{Key: key})
	}
	return slot{v, keys[key]}
}

// copyOf is Clone for a value that has vacated slots and fills to come.
func (h *hop) copyOf(v *jsontree.Value) *jsontree.Value {
	if v == nil {
		return nil
	}
	clone := &jsontree.Value{Type: v.Type, Text: v.Text, Items: slices.Clone(v.Items), Members: slices.Clone(v.Members)}
	h.implied[clone], h.opened[clone], h.fills[clone] = h.implied[v], h.opened[v], h.fills[v]
	h.unpacked[clone] = h.unpacked[v]
	for i := range size(clone) {
		inner := slot{clone, i}.value()
		*inner = h.copyOf(*inner)
	}
	return clone
}
