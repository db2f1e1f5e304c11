package sample

import (
	"iter"
	"slices"
	"strconv"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// within returns the request for what a list, a tuple or a map holds. It is false where one that contains
// itself has to stop.
func (b *builder) within(t *shape.Type, r request) (request, bool) {
	item := r.inner()
	item.outer = &frame{object: t, outer: r.outer}
	if r.outer != nil {
		item.outer.depth = r.outer.depth
	}
	nested := 0
	for f := r.outer; f != nil && f.object.Form != shape.Object; f = f.outer {
		if f.object == t {
			nested++
		}
	}
	return item, nested < 2 || r.goal != nil || b.giveUp()
}

func (b *builder) lists(t *shape.Type, r request, yield sink) {
	every, mayNest := b.within(t, r)
	var some []demand
	for _, d := range r.demands {
		switch {
		case d.here():
		case (d.test.Quantifier == shape.Every) == d.want:
			every.demands = append(every.demands, d.further())
		default:
			some = append(some, d.further())
		}
	}
	// One item may serve all that ask for some item, or else each gets its own.
	together := every
	together.demands = slices.Concat(every.demands, some)
	var apart []request
	if r.leads(Item) {
		together.goal, together.way = r.goal, r.way[1:]
		apart = append(apart, together)
		apart[0].demands = every.demands
	}
	for _, d := range some {
		item := every
		item.demands = append(slices.Clip(every.demands), d)
		apart = append(apart, item)
	}
	plans := [][]request{apart}
	if len(apart) > 1 {
		plans = [][]request{{together}, apart}
	}

	lo, hi := t.IntRange()
	spans := lengths(lo, hi, r.demands)
	if !r.minimal {
		spans = emptyLast(spans)
	}
	for _, allowed := range spans {
		if len(apart) > 2 && allowed.hi > 1 && allowed.hi < int64(len(apart)) {
			b.giveUp() // Some other grouping of the demands might fit.
		}
		for _, plan := range plans {
			for n := max(allowed.lo, int64(len(plan))); n <= allowed.hi && (n == 0 || mayNest); n++ {
				items, ok := b.items(t, n, plan, every)
				if !ok {
					break
				}
				if !yield(jsontree.NewArray(items...)) || !b.varyLast(t, items, len(plan), every, yield) {
					return
				}
			}
		}
	}
}

// items builds n items: one for each special request, and then ordinary ones.
func (b *builder) items(t *shape.Type, n int64, special []request, ordinary request) ([]*jsontree.Value, bool) {
	if n > maxSize {
		return nil, b.giveUp()
	}
	var items []*jsontree.Value
	taken := map[string]bool{}
	take := func(r request, upTo int) bool {
		if len(items) >= upTo {
			return true
		}
		for v := range b.values(t.Elem, r) {
			copies := upTo - len(items)
			if n > 1 && size(v, maxSize) > maxSize/copies {
				return b.giveUp()
			}
			if t.Unique {
				key := v.Fingerprint()
				if taken[key] {
					continue
				}
				taken[key], copies = true, 1
			}
			if items = append(items, slices.Repeat([]*jsontree.Value{v}, copies)...); len(items) == upTo {
				return b.spend(copies / 64)
			}
		}
		// An earlier item may have taken the only value that this one could have.
		return t.Unique && len(special) > 1 && b.giveUp()
	}
	for i, r := range special {
		if !take(r, i+1) {
			return nil, false
		}
	}
	ok := take(ordinary, int(n))
	return items, ok
}

// varyLast yields lists that differ from items in the last one, if that is an ordinary item.
func (b *builder) varyLast(t *shape.Type, items []*jsontree.Value, special int, ordinary request, yield sink) bool {
	b.giveUp() // The other items could vary too.
	if len(items) <= special {
		return true
	}
	for v := range b.values(t.Elem, ordinary) {
		others := items[:len(items)-1]
		if t.Unique && shape.Values(others).Contains(v) {
			continue
		}
		if !b.spend(len(items)/64) || !yield(jsontree.NewArray(append(slices.Clip(others), v)...)) {
			return false
		}
	}
	return true
}

func (b *builder) maps(t *shape.Type, r request, yield sink) {
	entry, mayNest := b.within(t, r)
	mayBeEmpty, mayHold := !r.leads(Entry), mayNest
	if r.leads(Entry) {
		entry.goal, entry.way = r.goal, r.way[1:]
	}
	for _, d := range r.demands {
		if d.here() && d.test.Op == shape.Empty {
			mayBeEmpty, mayHold = mayBeEmpty && d.affirms(), mayHold && !d.affirms()
		}
	}
	emptyFirst := r.minimal || t.Elem == anything
	if mayBeEmpty && emptyFirst && !yield(jsontree.NewObject()) {
		return
	}
	if mayHold {
		if v := first(b.values(t.Elem, entry)); v != nil {
			if r.leads(Entry) && r.way[0].Name != "" {
				yield(jsontree.NewObject(jsontree.Member{Key: r.way[0].Name, Value: v}))
				return
			}
			for key := range b.keys(t) {
				if !yield(jsontree.NewObject(jsontree.Member{Key: key, Value: v})) {
					return
				}
			}
		}
	}
	if mayBeEmpty && !emptyFirst {
		yield(jsontree.NewObject())
	}
}

// keys returns keys that a map admits, best first.
func (b *builder) keys(t *shape.Type) iter.Seq[string] {
	return func(yield func(string) bool) {
		if t.AdmitsKey("key") && !yield("key") {
			return
		}
		if t.Key == nil {
			for n := 2; yield("key" + strconv.Itoa(n)); {
				n++
			}
			return
		}
		for key := range b.values(t.Key, request{minimal: true}) {
			if !yield(key.Text) {
				return
			}
		}
		b.giveUp() // The values could vary too.
	}
}
