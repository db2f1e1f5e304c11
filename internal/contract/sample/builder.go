package sample

import (
	"iter"
	"slices"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// The bounds of one search.
const (
	maxSteps  = 300_000
	maxMisses = 256     // candidates in a row that one place may turn down
	maxDepth  = 100     // objects inside each other
	maxSize   = 4 << 20 // of one string or list, roughly in bytes
)

// Past these, an example shows the least that is valid, so that it stays fit for a prompt.
const (
	shownDepth   = 16
	shownLength  = 4096
	shownObjects = 500
	shownRepeats = 100 // objects of a type that has been shown already
)

type sequence = iter.Seq[*jsontree.Value]

// sink takes values until it returns false. Functions that feed one return false once it has.
type sink = func(*jsontree.Value) bool

type builder struct {
	contract *shape.Contract
	// forPrompt is set for an example, and forAgent for a sample of what an agent sends.
	forPrompt, forAgent bool
	steps               int
	// unlisted lets an open enum have a string that it does not list, where no member will do.
	unlisted bool
	// unsure is set once the search has passed over values that might have served.
	unsure  bool
	blame   Error
	shown   map[*shape.Type]bool
	repeats int
}

func newBuilder(contract *shape.Contract) *builder {
	return &builder{contract: contract, shown: map[*shape.Type]bool{}}
}

// request is what is wanted of one value.
type request struct {
	minimal bool
	// field holds the value, perhaps inside lists and maps.
	field   *shape.Field
	outer   *frame
	demands []demand
	// rules and tests bind an object beyond its own rules.
	rules []*shape.Rule
	tests []*shape.Test
	// goal lies at the end of way.
	goal *Goal
	way  Place
	try  []*jsontree.Value
}

// inner returns the request for a part of the value, on which nothing is demanded yet.
func (r request) inner() request { return request{minimal: r.minimal, field: r.field, outer: r.outer} }

// leads reports whether the next step to the goal is of the given sort.
func (r request) leads(into Into) bool { return len(r.way) > 0 && r.way[0].Into == into }

// frame is an object that is being built.
type frame struct {
	object *shape.Type
	outer  *frame
	depth  int
	// plain is set if any small value would do, so that nesting another is of no use.
	plain bool
}

func (f *frame) find(object *shape.Type) *frame {
	for f != nil && f.object != object {
		f = f.outer
	}
	return f
}

func first(values sequence) *jsontree.Value {
	for v := range values {
		return v
	}
	return nil
}

func (b *builder) spend(steps int) bool {
	b.steps += steps
	return b.steps <= maxSteps || b.giveUp()
}

// giveUp returns false.
func (b *builder) giveUp() bool {
	b.unsure = true
	return false
}

func (b *builder) valid(t *shape.Type, v *jsontree.Value) bool {
	_, problems := envelope.CheckValue(t, v, b.contract)
	return len(problems) == 0
}

// values returns valid values of t that meet the request, best first. Some may come twice.
func (b *builder) values(t *shape.Type, r request) sequence {
	return func(yield sink) {
		r := r
		var accept func(*jsontree.Value) bool
		if r.goal != nil && len(r.way) == 0 {
			accept, r = r.goal.Accept, r.arrive()
		}
		if !b.spend(1) || slices.ContainsFunc(r.demands, demand.forbidsAnyValue) {
			return
		}
		meets := func(v *jsontree.Value) bool { return r.metBy(t, v) && (accept == nil || accept(v)) }
		listed, exhaustive := b.listed(t, r)
		for _, v := range listed {
			if b.valid(t, v) && meets(v) && !yield(v) {
				return
			}
		}
		if exhaustive && len(r.way) == 0 {
			return
		}
		null := func() bool {
			v := jsontree.NewNull()
			return len(r.way) > 0 || !t.AdmitsNull() || !meets(v) || yield(v)
		}
		// Null is the way out of recursion, but a plain value says more than null does.
		nullFirst := r.minimal && t.Resolve().Form != shape.Any && (t.Admits(jsontree.Object) || isLong(t.Resolve()))
		if nullFirst && !null() {
			return
		}
		for _, option := range options(t.Resolve()) {
			stopped, misses := false, 0
			b.nonNull(option, r, func(v *jsontree.Value) bool {
				if !meets(v) {
					misses++
					return option.Form == shape.Enum || option.Form == shape.Const || b.spend(1) && (misses < maxMisses || b.giveUp())
				}
				misses, stopped = 0, !yield(v)
				return !stopped && b.spend(1)
			})
			if stopped {
				return
			}
		}
		if !nullFirst {
			null()
		}
	}
}

// listed returns the values that someone wrote down for this place, which may be invalid, and
// whether no other value can meet the request.
func (b *builder) listed(t *shape.Type, r request) (values []*jsontree.Value, exhaustive bool) {
	if len(r.way) > 0 {
		return nil, false
	}
	values = slices.Clip(r.try)
	for named := t; named != nil; named = named.Target {
		if b.usesExample(named.Example) {
			values = append(values, named.Example)
		}
	}
	for _, d := range r.demands {
		if d.here() && d.affirms() && d.test.Op == shape.Equal && !d.test.Length {
			return append(values, d.test.Values...), true
		}
	}
	return values, false
}

var (
	anything   = &shape.Type{Form: shape.Any}
	anyOptions = []*shape.Type{
		{Form: shape.Map, Elem: anything}, {Form: shape.String}, {Form: shape.Number}, {Form: shape.Bool}, {Form: shape.List, Elem: anything},
	}
)

// options splits a resolved type into those that are built in one way each.
func options(t *shape.Type) []*shape.Type {
	switch t.Form {
	case shape.Any:
		return anyOptions
	case shape.Either:
		var all []*shape.Type
		for _, option := range t.Options {
			all = append(all, options(option.Resolve())...)
		}
		return all
	}
	return []*shape.Type{t}
}

// entered has the form of the type that each sort of step enters.
var entered = [...]shape.Form{Field: shape.Object, Item: shape.List, Entry: shape.Map, Member: shape.Union, Slot: shape.Tuple, Extra: shape.Object}

func (b *builder) nonNull(t *shape.Type, r request, yield sink) {
	if len(r.way) > 0 && t.Form != entered[r.way[0].Into] {
		return
	}
	if slices.ContainsFunc(r.demands, func(d demand) bool { return d.forbids(t) }) {
		return
	}
	switch t.Form {
	case shape.Object:
		b.objects(t, r, yield)
	case shape.Union:
		b.unions(t, r, yield)
	case shape.List:
		b.lists(t, r, yield)
	case shape.Tuple:
		b.tuples(t, r, yield)
	case shape.Map:
		b.maps(t, r, yield)
	case shape.String, shape.Timestamp, shape.Version:
		b.texts(t, r, yield)
	case shape.Int, shape.Number:
		b.numbers(t, r, yield)
	case shape.Bool:
		// Most flags say that something went well, as approved and met do.
		_ = yield(jsontree.NewBool(b.forAgent)) && yield(jsontree.NewBool(!b.forAgent))
	case shape.Enum:
		for _, m := range t.Members {
			if !yield(jsontree.NewString(m.Value)) {
				return
			}
		}
		if t.Open && b.unlisted {
			b.unlistedMember(t, r, yield)
		}
	case shape.Const:
		for _, v := range t.Values {
			if v.Type != jsontree.Null && !yield(v) {
				return
			}
		}
	}
}

// unlistedMember yields a string that an open enum does not list. One stands for all, unless a test
// tells strings apart by their length or by a pattern.
func (b *builder) unlistedMember(t *shape.Type, r request, yield sink) {
	text := "unlisted"
	for t.Member(text) != nil {
		text += "_"
	}
	readsText := func(d demand) bool { return d.test.Length || d.test.Op == shape.Matches || d.test.Op == shape.Empty }
	if yield(jsontree.NewString(text)) && slices.ContainsFunc(r.demands, readsText) {
		b.texts(&shape.Type{Form: shape.String}, r, yield)
	}
}

func isLong(t *shape.Type) bool {
	if t.Form != shape.String && t.Form != shape.List {
		return false
	}
	least, _ := t.IntRange()
	return least > shownLength
}

// tooMuch reports whether showing a value of t in full would recurse or swell the example.
func (b *builder) tooMuch(t *shape.Type, outer *frame) bool {
	// Named lists and maps can contain themselves, with no object between.
	for range shownDepth {
		t = options(t.Resolve())[0]
		switch {
		case isLong(t):
			return true
		case t.Form == shape.Tuple:
			return outer.find(t) != nil || slices.ContainsFunc(t.Items, func(item *shape.Type) bool {
				return slices.ContainsFunc(item.Objects(), func(object *shape.Type) bool { return outer.find(object) != nil })
			})
		case t.Elem == anything:
			return false
		case t.Elem != nil:
			t = t.Elem
			continue
		}
		return slices.ContainsFunc(t.Objects(), func(object *shape.Type) bool {
			return outer.find(object) != nil || outer.depth >= shownDepth || len(b.shown) >= shownObjects ||
				b.shown[object] && b.repeats >= shownRepeats
		})
	}
	return true
}

// size is about the length of v as JSON, or else more than limit.
func size(v *jsontree.Value, limit int) int {
	total := len(v.Text) + 2
	for i := 0; i < len(v.Items) && total <= limit; i++ {
		total += size(v.Items[i], limit-total)
	}
	for i := 0; i < len(v.Members) && total <= limit; i++ {
		total += len(v.Members[i].Key) + size(v.Members[i].Value, limit-total)
	}
	return total
}
