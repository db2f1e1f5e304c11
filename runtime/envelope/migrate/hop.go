package migrate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// hop carries one document, in place, from one era to the next.
type hop struct {
	// implied holds the old defaults that were written out, so that an absent key keeps its meaning.
	// They are not the document's own, and so may be overwritten or left behind.
	implied map[*jsontree.Value]bool
	// opened holds the objects, lists and nulls that a move or a drop reached into.
	opened map[*jsontree.Value]bool
	// unpacked holds the lists that are objects while the steps run.
	unpacked map[*jsontree.Value]bool
	// keys indexes the maps that values are moved into.
	keys  map[*jsontree.Value]map[string]int
	fills map[*jsontree.Value][]*shape.Migration
	// reasons holds the values whose whole type has no migration.
	reasons  map[*jsontree.Value]string
	problems []envelope.Problem
}

// scope is a value that steps start from.
type scope struct {
	root  *jsontree.Value
	path  string
	steps []*shape.Migration
}

func newHop() *hop {
	return &hop{
		implied: map[*jsontree.Value]bool{}, opened: map[*jsontree.Value]bool{},
		keys: map[*jsontree.Value]map[string]int{}, fills: map[*jsontree.Value][]*shape.Migration{},
		reasons: map[*jsontree.Value]string{}, unpacked: map[*jsontree.Value]bool{},
	}
}

func (h *hop) report(path, code, format string, args ...any) {
	if len(h.problems) < maxProblems {
		h.problems = append(h.problems, envelope.Problem{Path: path, Code: code, Message: fmt.Sprintf(format, args...)})
	}
}

// scopes writes out the old defaults and returns the values that have steps, inner ones first.
func (h *hop) scopes(from *stage, doc *jsontree.Value) []scope {
	scopes := []scope{{root: doc, steps: from.own}}
	var trail jsontree.Trail
	walk(from.kind.Type, doc, &trail, func(t *shape.Type, v *jsontree.Value) {
		for _, f := range t.Fields {
			if f.Default != nil && v.Get(f.Key) == nil {
				value := f.Default.Clone()
				h.implied[value] = true
				v.Set(f.Key, value)
			}
		}
		if steps := from.byType[t.GoName]; steps != nil {
			scopes = append(scopes, scope{v, trail.String(), steps})
		}
	})
	slices.Reverse(scopes)
	return scopes
}

// rearrange finds what every step applies to before it changes anything, so the order of the steps
// is of no account and two fields can trade places.
func (h *hop) rearrange(from *stage, doc *jsontree.Value) {
	var replaced [][2]*jsontree.Value
	var vacated []slot
	var parcels, empties []parcel
	for _, s := range h.scopes(from, doc) {
		first := len(parcels)
		for _, step := range s.steps {
			switch step.Op {
			case shape.NoMigration:
				if step.Path == nil {
					h.reasons[s.root] = step.Text
				}
			case shape.Fill:
				h.fills[s.root] = append(h.fills[s.root], step)
			case shape.Replace:
				h.follow(s.root, step.Path, func(v *jsontree.Value, _ slot, rest shape.Path, _ []slot) {
					if len(rest) == 0 && jsontree.Equal(v, step.Values[0]) {
						replaced = append(replaced, [2]*jsontree.Value{v, step.Values[1]})
					}
				})
			case shape.Move, shape.Drop:
				h.follow(s.root, step.Path, func(v *jsontree.Value, at slot, rest shape.Path, each []slot) {
					if len(rest) == 0 {
						vacated = append(vacated, at)
						if step.Op == shape.Move {
							parcels = append(parcels, newParcel(s, step, v, at, each))
						}
					} else if v.Is(jsontree.Null) || v.Is(jsontree.Object) || v.Is(jsontree.Array) {
						h.opened[v] = true
						if step.Op == shape.Move && rest[0].Each && size(v) == 0 {
							empties = append(empties, newParcel(s, step, h.copyOf(v), at, each))
						}
					}
				})
			}
		}
		// A container is in place before anything is put into it.
		slices.SortStableFunc(parcels[first:], func(a, b parcel) int { return cmp.Compare(len(a.to), len(b.to)) })
	}
	for _, pair := range replaced {
		*pair[0] = *pair[1].Clone()
	}
	for _, at := range vacated {
		*at.value() = nil
	}
	for _, p := range parcels {
		h.deliver(p)
	}
	for _, p := range empties {
		h.deliverEmpty(p)
	}
	h.closeGaps(doc, new(jsontree.Trail))
}

// closeGaps removes the slots that were vacated. A list may lose all its items, but not some.
func (h *hop) closeGaps(v *jsontree.Value, trail *jsontree.Trail) {
	gap := slices.Index(v.Items, nil)
	v.Items = slices.DeleteFunc(v.Items, func(item *jsontree.Value) bool { return item == nil })
	if gap >= 0 && len(v.Items) > 0 {
		trail.Index(gap)
		h.report(trail.String(), CodeNowhereToGo, "nothing moves here, so the items after it would lose their positions")
		trail.Back()
	}
	v.Members = slices.DeleteFunc(v.Members, func(m jsontree.Member) bool { return m.Value == nil })
	eachChild(v, trail, h.closeGaps)
}

// spent reports whether nothing of the document's own is left in v.
func (h *hop) spent(v *jsontree.Value) bool {
	if v == nil || h.implied[v] {
		return true
	}
	if !h.opened[v] {
		return false
	}
	for i := range size(v) {
		if !h.spent(*slot{v, i}.value()) {
			return false
		}
	}
	return true
}

// settle fits the document to its new kind: it fills, restamps, and reports what would be lost.
func (h *hop) settle(kind *shape.Kind, doc *jsontree.Value) {
	var trail jsontree.Trail
	version := kind.Contract.Version
	walk(kind.Type, doc, &trail, func(t *shape.Type, v *jsontree.Value) {
		for _, step := range h.fills[v] {
			h.fill(t, v, step.Path, step.Values[0])
		}
		delete(h.fills, v)
		h.repack(t, v, &trail)
		if t.Form != shape.Object || !v.Is(jsontree.Object) {
			return
		}
		v.Members = slices.DeleteFunc(v.Members, func(m jsontree.Member) bool {
			f := t.Field(m.Key)
			switch {
			case f != nil && t.Tag != "" && m.Key == t.Tag: // Without its tag, the object might read as another member.
			case f != nil:
				return h.implied[m.Value] && jsontree.Equal(m.Value, f.Default) || h.unfit(f.Type, m.Value)
			case h.spent(m.Value):
				return true
			case t.Unknown != shape.Keep && t.ValueType(m.Key) == nil:
				trail.Key(m.Key)
				h.report(trail.String(), CodeNowhereToGo, "%s has no such field, and nothing moves or drops it; %s would be lost", version, brief(m.Value))
				trail.Back()
			}
			return false
		})
		for _, f := range t.Fields {
			if stamp := v.Get(f.Key); f.Type.Resolve().Form == shape.Version && (stamp.Is(jsontree.String) || stamp == nil && !f.Optional) {
				v.Set(f.Key, jsontree.NewString(version))
			}
		}
	})
}

// unfit reports whether v is an emptied container where the new version wants something else.
func (h *hop) unfit(t *shape.Type, v *jsontree.Value) bool {
	return h.opened[v] && !v.Is(jsontree.Null) && !t.Admits(v.Type) && h.spent(v)
}

// fill puts value at the end of the path wherever the new type has that place and the document has
// nothing there, or a null that is no longer allowed. It makes the required objects on the way.
func (h *hop) fill(t *shape.Type, v *jsontree.Value, path shape.Path, value *jsontree.Value) {
	t = narrowest(t, v)
	visit := func(inner *shape.Type, old *jsontree.Value, required bool) *jsontree.Value {
		missing := old == nil || old.Is(jsontree.Null) && !inner.AdmitsNull() || h.unfit(inner, old)
		switch {
		case len(path) == 1 && (missing || h.implied[old]):
			return value.Clone()
		case len(path) == 1:
			return old
		case missing && required && !path[1].Each:
			old = jsontree.NewObject()
		case missing:
			return old
		}
		h.fill(inner, old, path[1:], value)
		return old
	}
	h.unpackFor(path[0], v)
	switch step := path[0]; {
	case step.Each:
		for i := range size(v) {
			if item := (slot{v, i}).value(); t.ItemType(i) != nil {
				*item = visit(t.ItemType(i), *item, true)
			}
		}
	case v.Is(jsontree.Object):
		// An object that has become a union has no member until its tag is filled.
		if t.Form == shape.Union && t.Tag != "" && step.Key == t.Tag && v.Get(t.Tag) == nil {
			v.Set(t.Tag, value.Clone())
		} else if inner := typeOfKey(t, step.Key); inner != nil {
			if filled := visit(inner, v.Get(step.Key), t.Field(step.Key) == nil || t.Field(step.Key).Required()); filled != nil {
				v.Set(step.Key, filled)
			}
		}
	}
}

func brief(v *jsontree.Value) string { return jsontree.Clip(v.String(), 60) }
