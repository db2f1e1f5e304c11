package sample

import (
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func (b *builder) unions(t *shape.Type, r request, yield sink) {
	r.rules = t.Rules
	members := t.Members
	if r.leads(Member) {
		members = slices.DeleteFunc(slices.Clone(members), func(m *shape.Member) bool { return m.Value != r.way[0].Name })
		r.way = r.way[1:]
	}
	for _, recursive := range []bool{false, true} {
		for _, m := range members {
			if (r.outer.find(m.Type.Resolve()) != nil) != recursive {
				continue
			}
			misses := 0
			for v := range b.values(m.Type, r) {
				// An object without a tag may be valid as another member too.
				if t.TagIn(v) == nil && len(t.Candidates(v)) > 1 && !b.valid(t, v) {
					if misses++; misses < maxMisses || b.giveUp() {
						continue
					}
					break
				}
				if !yield(v) {
					return
				}
			}
		}
	}
}

// duty asks that a test on an object come out as want.
type duty struct {
	test *shape.Test
	want bool
	rule *shape.Rule
}

// objectSearch looks for objects of one type that keep their rules.
type objectSearch struct {
	*builder
	t     *shape.Type
	r     request
	yield sink
}

// draft is an object whose fields are each valid and meet the demands on them.
type draft struct {
	// values has one for each field, and nil for an absent one.
	values  []*jsontree.Value
	demands []demand
}

func (b *builder) objects(t *shape.Type, r request, yield sink) {
	here := &frame{object: t, outer: r.outer}
	deep := slices.DeleteFunc(slices.Clone(r.demands), demand.here)
	here.plain = r.minimal && r.goal == nil && len(deep)+len(r.tests) == 0
	if r.outer != nil {
		here.depth = r.outer.depth + 1
	}
	if again := r.outer.find(t); here.plain && again != nil && again.plain || here.depth > maxDepth && !b.giveUp() {
		return
	}
	if !r.minimal && len(r.demands) == 0 {
		if b.shown[t] {
			b.repeats++
		}
		b.shown[t] = true
	}
	for _, d := range deep {
		if t.Field(d.rest[0].Key) == nil && !d.metBy(nil, nil) {
			return
		}
	}
	if r.leads(Field) && t.Field(r.way[0].Name) == nil && (!r.goal.Absent || len(r.way) > 1) {
		return
	}
	r.outer = here
	if r.leads(Extra) {
		extra, ok := b.furtherKey(t, r)
		if !ok {
			return
		}
		plain := yield
		yield = func(v *jsontree.Value) bool {
			return plain(jsontree.NewObject(append(slices.Clip(v.Members), extra)...))
		}
	}
	s := objectSearch{b, t, r, yield}
	d := draft{make([]*jsontree.Value, len(t.Fields)), deep}
	for i := range t.Fields {
		if !s.fill(d, i) {
			return
		}
	}
	var duties []duty
	for _, test := range r.tests {
		duties = append(duties, duty{test: test, want: true})
	}
	for _, rule := range slices.Concat(t.Rules, r.rules) {
		duties = append(duties, duty{Keeps(rule), true, rule})
	}
	s.solve(d, duties)
}

// furtherKey returns a key beyond the object's fields, with a value that leads to the goal.
func (b *builder) furtherKey(t *shape.Type, r request) (extra jsontree.Member, ok bool) {
	if t.Further == nil {
		return extra, false
	}
	entry := r.inner()
	entry.goal, entry.way = r.goal, r.way[1:]
	if extra.Value = first(b.values(t.Further.Elem, entry)); extra.Value == nil {
		return extra, false
	}
	if extra.Key = r.way[0].Name; extra.Key != "" {
		return extra, true
	}
	for extra.Key = range b.keys(t.Further) {
		if t.Field(extra.Key) == nil {
			return extra, true
		}
	}
	return extra, false
}

// fill gives a field its best value, and reports whether there is one.
func (s objectSearch) fill(d draft, i int) bool {
	earlier := s.blame
	s.blame = Error{}
	for v := range s.choices(s.t.Fields[i], d.demands) {
		d.values[i], s.blame = v, earlier
		return true
	}
	if s.blame.Field == nil {
		s.blame.Field = s.t.Fields[i]
	}
	return false
}

// choices returns a field's values, with nil for leaving it out.
func (s objectSearch) choices(f *shape.Field, demands []demand) sequence {
	r := s.r.inner()
	r.field = f
	for _, d := range demands {
		if !d.rest[0].Each && d.rest[0].Key == f.Key {
			r.demands = append(r.demands, d.further())
		}
	}
	mayOmit := !f.Required() && !slices.ContainsFunc(r.demands, func(d demand) bool { return !d.metBy(f.Type, f.Default) })
	mustOmit := false
	if s.r.leads(Field) && s.r.way[0].Name == f.Key {
		r.goal, r.way = s.r.goal, s.r.way[1:]
		mustOmit = r.goal.Absent && len(r.way) == 0
		mayOmit = mayOmit && mustOmit
	}
	omitFirst := mustOmit || r.minimal && (s.t.Tag == "" || f.Key != s.t.Tag)
	if !r.minimal && s.tooMuch(f.Type, r.outer) {
		// An empty list or a null still shows the key.
		t := f.Type.Resolve()
		r.minimal, omitFirst = true, f.Example == nil && !f.Type.AdmitsNull() && (t.Elem == nil && t.Items == nil || t.Min != "" && t.Min != "0")
	}
	if s.usesExample(f.Example) {
		r.try = append(r.try, f.Example)
	}
	if s.forPrompt && (f.Default.Is(jsontree.Number) || f.Default.Is(jsontree.Bool)) {
		r.try = append(r.try, f.Default)
	}
	return func(yield sink) {
		if mayOmit && omitFirst && !yield(nil) || mustOmit {
			return
		}
		for v := range s.values(f.Type, r) {
			if s.forAgent && vanishesInGo(f, v) {
				continue
			}
			if !yield(v) {
				return
			}
		}
		if mayOmit && !omitFirst {
			yield(nil)
		}
	}
}

func (s objectSearch) assemble(values []*jsontree.Value) *jsontree.Value {
	members := make([]jsontree.Member, 0, len(values))
	for i, v := range values {
		if v != nil {
			members = append(members, jsontree.Member{Key: s.t.Fields[i].Key, Value: v})
		}
	}
	return jsontree.NewObject(members...)
}

// neglected returns the first duty that the object fails, if any, and the object as tests see it.
func (s objectSearch) neglected(v *jsontree.Value, duties []duty) (*duty, *jsontree.Value) {
	if len(duties) == 0 {
		return nil, nil
	}
	v = withDefaults(s.t, v)
	for i, d := range duties {
		if d.test.Holds(s.t, v) != d.want {
			return &duties[i], v
		}
	}
	return nil, nil
}

// solve mends the draft until it does all its duties. It returns false when the search is over.
func (s objectSearch) solve(d draft, duties []duty) bool {
	if !s.spend(1 + len(duties)/16) {
		return false
	}
	v := s.assemble(d.values)
	failed, seen := s.neglected(v, duties)
	if failed == nil {
		misses := 0
		return s.yield(v) && s.vary(draft{slices.Clone(d.values), d.demands}, 0, func(v *jsontree.Value) bool {
			if failed, _ := s.neglected(v, duties); failed != nil {
				misses++
				return misses < maxMisses || s.giveUp()
			}
			return s.yield(v)
		})
	}
	if !s.mend(d, seen, *failed, duties) {
		return false
	}
	if leaves := failed.test.Leaves(); failed.rule != nil && len(leaves) > 0 && len(leaves[0].Path) > 0 {
		s.blame = Error{Rule: failed.rule, Field: s.t.Field(leaves[0].Path[0].Key)}
	}
	return true
}

// mend tries each way to do one duty, which the draft fails. Each ends in one more demand on a field.
func (s objectSearch) mend(d draft, seen *jsontree.Value, failed duty, duties []duty) bool {
	test := failed.test
	if !isCompound(test) {
		i := slices.IndexFunc(s.t.Fields, func(f *shape.Field) bool { return len(test.Path) > 0 && f.Key == test.Path[0].Key })
		next := draft{slices.Clone(d.values), append(slices.Clip(d.demands), demand{test, test.Path, failed.want})}
		return i < 0 || !s.fill(next, i) || s.solve(next, duties)
	}
	want := failed.want != test.Not
	if needsAll := (test.Op == shape.And) == want; needsAll {
		i := slices.IndexFunc(test.Tests, func(part *shape.Test) bool { return part.Holds(s.t, seen) != want })
		return s.mend(d, seen, duty{test.Tests[i], want, failed.rule}, duties)
	}
	for _, lossy := range []bool{s.r.minimal, !s.r.minimal} {
		for _, part := range test.Tests {
			chosen := duty{part, want, failed.rule}
			if empties(part, want) == lossy && !s.mend(d, seen, chosen, append([]duty{chosen}, duties...)) {
				return false
			}
		}
	}
	return true
}

// empties reports whether making the test come out as want may take content out of a document.
func empties(test *shape.Test, want bool) bool {
	want = want != test.Not
	switch test.Op {
	case shape.And, shape.Or:
		return slices.ContainsFunc(test.Tests, func(part *shape.Test) bool { return empties(part, want) })
	case shape.Present:
		return !want
	case shape.Equal:
		return want && test.Values.Contains(jsontree.NewNull())
	}
	return want && test.Op == shape.Empty
}

// vary yields the objects that the fields from i on can make, as lists of unique items need.
func (s objectSearch) vary(d draft, i int, yield sink) bool {
	if i == len(d.values) {
		return s.spend(1) && yield(s.assemble(d.values))
	}
	for d.values[i] = range s.choices(s.t.Fields[i], d.demands) {
		if !s.vary(d, i+1, yield) {
			return false
		}
	}
	return s.steps <= maxSteps
}
