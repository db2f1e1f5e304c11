package sample

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// tuples yields tuples of each length that the request allows. An example for a prompt has every
// item that has a type of its own, and one of the rest.
func (b *builder) tuples(t *shape.Type, r request, yield sink) {
	item, mayNest := b.within(t, r)
	item.minimal = item.minimal || r.outer.find(t) != nil
	lo, hi := t.IntRange()
	if r.leads(Slot) {
		lo = max(lo, int64(r.way[0].index()+1))
	}
	if !mayNest {
		hi = 0
	}
	if lo > hi {
		return
	}
	spans := lengths(lo, hi, r.demands)
	if full := min(hi, int64(len(t.Items)+1)); !item.minimal && slices.ContainsFunc(spans, func(s span) bool { return s.lo <= full && full <= s.hi }) {
		spans = slices.Insert(spans, 0, span{full, full})
	}
	for _, allowed := range spans {
		for n := allowed.lo; n <= allowed.hi; n++ {
			if n > shownLength {
				b.giveUp()
				return
			}
			found := false
			if !b.fillTuple(t, r, item, make([]*jsontree.Value, 0, n), func(v *jsontree.Value) bool {
				found = true
				return yield(v)
			}) {
				return
			}
			if !found {
				break
			}
		}
	}
}

// fillTuple yields the tuples that begin with items and have as many as its capacity. It returns
// false when the search is over.
func (b *builder) fillTuple(t *shape.Type, whole, item request, items []*jsontree.Value, yield sink) bool {
	index := len(items)
	if index == cap(items) {
		return yield(jsontree.NewArray(slices.Clone(items)...))
	}
	r := item
	if whole.leads(Slot) && whole.way[0].index() == index {
		r.goal, r.way = whole.goal, whole.way[1:]
	}
	for v := range b.values(t.ItemType(index), r) {
		if t.Unique && shape.Values(items).Contains(v) {
			continue
		}
		completed := false
		if !b.spend(1) || !b.fillTuple(t, whole, item, append(items, v), func(v *jsontree.Value) bool {
			completed = true
			return yield(v)
		}) {
			return false
		}
		if !completed && !t.Unique {
			break // A later item has no value, whatever this one is.
		}
	}
	return true
}
