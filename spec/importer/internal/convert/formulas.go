package convert

import (
	"slices"
	"strconv"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/logic"
)

// maxLeaves is how many comparisons one test may have.
const maxLeaves = 200

// scope is what a formula is turned into a test for: the values of t, which is resolved and has
// values of one JSON type.
type scope struct {
	t *shape.Type
	// own is set while t's own rules are being made, which must not be taken for granted.
	own bool
	question
}

// test returns the test that a valid value of the scope's type passes exactly when it satisfies f.
func (c *converter) test(f *logic.Formula, in scope) *shape.Test {
	c.Spend(4)
	o := c.byType[in.t]
	switch {
	case f.Op == logic.Constant:
		return constant(f == logic.True)
	case o != nil && !in.own && o.enforces[f]:
		return always
	case o != nil && o.Form == shape.Union:
		return c.unionTest(f, o, in)
	case o != nil && f.Keyed:
		absent, present := c.Split(f)
		return c.keyTest(o, f.Key, absent, present, in.question)
	case f.IsAtom():
		return c.atomTest(f, in)
	}
	var tests []*shape.Test
	leaves := 0
	for _, part := range c.groupByKey(f, o, in) {
		test := c.test(part, in)
		if test == constant(f.Op == logic.Or) && (f.Op == logic.And || f.Op == logic.Or) {
			return test
		}
		tests, leaves = append(tests, test), leaves+len(test.Leaves())
	}
	if f.Op == logic.One {
		tests = slices.DeleteFunc(tests, func(test *shape.Test) bool { return test == never })
		leaves *= len(tests)
	}
	if c.Spend(leaves * 8); leaves > maxLeaves {
		if obstacles := obstaclesIn(tests...); obstacles != nil {
			return obstacles
		}
		return c.obstacle(f, "a rule cannot have more than "+strconv.Itoa(maxLeaves)+" comparisons")
	}
	switch f.Op {
	case logic.And:
		return allOf(tests...)
	case logic.Or:
		return anyOf(tests...)
	case logic.One:
		return exactlyOne(tests)
	case logic.If:
		return conditional(tests[0], tests[1], tests[2])
	}
	return not(tests[0])
}

// groupByKey returns f's parts, with those of an And or an Or that are about one key joined. That a
// key is required and what it holds then become one comparison.
func (c *converter) groupByKey(f *logic.Formula, o *object, in scope) []*logic.Formula {
	if o == nil || f.Op != logic.And && f.Op != logic.Or {
		return f.Parts
	}
	var parts []*logic.Formula
	index := map[string]int{}
	for _, part := range f.Parts {
		i, seen := index[part.Key]
		switch {
		case !part.Keyed || !in.own && o.enforces[part]:
			parts = append(parts, part)
		case seen:
			parts[i] = c.Join(f.Op, parts[i], part)
		default:
			index[part.Key], parts = len(parts), append(parts, part)
		}
	}
	return parts
}

// keyTest returns the test that holds as absent says without the key, and with it for the values in present.
func (c *converter) keyTest(o *object, key string, absent bool, present logic.Set, q question) *shape.Test {
	field := o.fields[key]
	if field == nil && o.isClosed() || field != nil && field.Type == noValue {
		return constant(absent)
	}
	if field == nil {
		// A test sees only declared keys.
		test := c.valueTest(present, anything, question{mayBeAbsent: true, ifAbsent: absent, terse: q.terse})
		if !isConstant(test) && o.Further != nil {
			return c.obstacle(o.formula, "a rule cannot look at the keys that an object does not declare")
		}
		if !isConstant(test) {
			o.add(&shape.Field{Key: key, Type: anything, Optional: true})
		}
		return below(key, test)
	}
	if field.Default != nil && c.Has(present, field.Default) != absent {
		c.demote(o, field)
	}
	if field.Optional {
		q.mayBeAbsent, q.ifAbsent = true, absent
	}
	return below(key, c.valueTest(present, field.Type, q))
}

// unionTest returns one test for all members if there is one, and otherwise tests the tag as well.
func (c *converter) unionTest(f *logic.Formula, union *object, in scope) *shape.Test {
	f = c.Join(logic.And, slices.DeleteFunc(slices.Clone(f.Conjuncts()), func(part *logic.Formula) bool { return union.enforces[part] })...)
	var tests []*shape.Test
	var ways []*shape.Test
	tags := map[string]shape.Values{}
	for _, m := range union.Members {
		tag, left := m.Tag(), f
		if m.NeedsTag() {
			left = c.Given(f, union.Tag, tag)
		}
		test := c.test(left, scope{t: m.Type.Target, question: in.question})
		if tests = append(tests, test); obstaclesIn(test) == nil {
			if tags[spelling(test)] == nil {
				ways = append(ways, test)
			}
			tags[spelling(test)] = append(tags[spelling(test)], tag)
		}
	}
	if obstacles := obstaclesIn(tests...); obstacles != nil {
		c.giveUpUnion(union)
		return obstacles
	}
	for _, candidate := range ways {
		fits := true
		for i, m := range union.Members {
			fits = fits && spelling(c.forMember(candidate, m.Type.Target)) == spelling(tests[i])
		}
		if fits {
			return candidate
		}
	}
	if union.Tag == "" {
		c.giveUpUnion(union)
		return c.obstacle(f, "a rule cannot ask which member of a union without a tag a value is")
	}
	for i, way := range ways {
		ways[i] = allOf(below(union.Tag, oneOf(tags[spelling(way)])), way)
	}
	return anyOf(ways...)
}

// forMember returns what is left of a test on a union for one member, which may lack its fields.
func (c *converter) forMember(test *shape.Test, member *shape.Type) *shape.Test {
	return rewrite(test, func(leaf shape.Test) *shape.Test {
		if c.Spend(1); c.byType[member].fields[leaf.Path[0].Key] == nil {
			return constant(leaf.Holds(nil, nil))
		}
		return &leaf
	})
}

func (c *converter) atomTest(f *logic.Formula, in scope) *shape.Test {
	t := in.t
	switch {
	case f.Op == logic.Unknown:
		return c.obstacle(f, f.Reason)
	case f.Op == logic.Values:
		return c.valuesTest(f, t)
	case t.Form == shape.Int || t.Form == shape.Number:
		return c.numberTest(f, t)
	case t.Form == shape.Map:
		return c.mapTest(f, t)
	case t.Form == shape.Object:
		return c.objectTest(f, c.byType[t], in.question)
	case f.Op == logic.MinSize || f.Op == logic.MaxSize || endsList(f):
		return lengthTest(f.Op == logic.MinSize, f.Count, t)
	case t.Form == shape.List || t.Form == shape.Tuple:
		return c.listTest(f, t)
	case f.Op == logic.DateTime && t.Form != shape.Timestamp:
		return c.obstacle(f, "a rule cannot test whether a string is a date-time")
	case f.Op == logic.DateTime, t.Pattern != nil && t.Pattern.Source == f.Pattern.Source:
		return always
	}
	return &shape.Test{Op: shape.Matches, Pattern: f.Pattern}
}

func (c *converter) valuesTest(f *logic.Formula, t *shape.Type) *shape.Test {
	values := slices.DeleteFunc(slices.Clone(f.Values), func(v *jsontree.Value) bool { return !admits(t, v) })
	// A test sees an object with its defaults filled in and its unknown keys gone.
	var holdsObjects bool
	t.Walk(func(part *shape.Type) { holdsObjects = holdsObjects || part.Form == shape.Object })
	if holdsObjects && slices.ContainsFunc(values, func(v *jsontree.Value) bool { return v.String() != "[]" }) {
		return c.obstacle(f, "a rule cannot compare a whole object")
	}
	return oneOf(values)
}

func lengthTest(atLeast bool, n int64, t *shape.Type) *shape.Test {
	lo, hi := t.IntRange()
	switch {
	case atLeast && lo >= n || !atLeast && hi <= n:
		return always
	case atLeast && hi < n || !atLeast && lo > n:
		return never
	case atLeast && n == 1 || n == 0:
		return &shape.Test{Op: shape.Empty, Not: atLeast}
	case atLeast:
		return length(shape.AtLeast, n)
	}
	return length(shape.AtMost, n)
}

func length(op shape.Op, n int64) *shape.Test {
	return &shape.Test{Op: op, Length: true, Values: shape.Values{jsontree.NewInt(n)}}
}

func (c *converter) listTest(f *logic.Formula, t *shape.Type) *shape.Test {
	_, most := t.IntRange()
	if f.Op == logic.Unique {
		if t.Unique || most <= 1 {
			return always
		}
		return c.obstacle(f, "a rule cannot test whether items are unique")
	}
	if most <= f.Count {
		return constant(f.Op != logic.Contains)
	}
	if t.Form == shape.Tuple {
		return c.tupleTest(f, t)
	}
	item := c.valueTest(f.Child.Set(), t.Elem, question{terse: true})
	quantifier := shape.Every
	if f.Op == logic.Contains {
		quantifier = shape.Some
	} else if item != always && (f.Count > 0 || f.Op == logic.Item && most > 1) {
		return c.obstacle(f, "a rule cannot ask this of some places of a list only")
	}
	if obstacles := obstaclesIn(item); obstacles != nil {
		return obstacles
	}
	if test := quantified(quantifier, item); test != nil {
		return test
	}
	return c.obstacle(f, "a rule cannot ask this of "+string(quantifier)+" item, since that takes more than one comparison")
}

// whole returns always if all of t's values are in the set of f's child, and otherwise why a spec cannot say f.
func (c *converter) whole(f *logic.Formula, t *shape.Type, reason string) *shape.Test {
	test := c.valueTest(f.Child.Set(), t, question{})
	if obstacles := obstaclesIn(test); obstacles != nil && c.obstacles[obstacles.Tests[0]].at.Op == logic.Unknown {
		return obstacles
	}
	if test != always {
		return c.obstacle(f, reason)
	}
	return always
}

const noKeyCount = "a spec cannot count keys that it does not declare"

func (c *converter) mapTest(f *logic.Formula, t *shape.Type) *shape.Test {
	switch {
	case f.Op == logic.Record:
		return always
	case f.Op == logic.Names || f.Op == logic.NumberKeys:
		return c.entriesTest(f, t)
	case f.Op == logic.MinSize && f.Count == 1, f.Op == logic.MaxSize && f.Count == 0,
		f.Op == logic.Others && f.CoversRest() && len(f.Excepted()) == 0 && f.Child.Set() == logic.Nothing:
		return &shape.Test{Op: shape.Empty, Not: f.Op == logic.MinSize}
	case f.Op == logic.MinSize || f.Op == logic.MaxSize:
		return c.obstacle(f, noKeyCount)
	case f.Op == logic.Others && !f.CoversRest():
		return c.entriesTest(f, t)
	}
	const reason = "a rule cannot look inside a map, or inside a value that has no one type"
	if f.Op == logic.Required {
		return c.obstacle(f, reason)
	}
	return c.whole(f, t.Elem, reason)
}

// objectTest is atomTest for the atoms that are about all of an object's keys.
func (c *converter) objectTest(f *logic.Formula, o *object, q question) *shape.Test {
	if f.Op == logic.Record {
		return always
	}
	if f.Op == logic.MinSize || f.Op == logic.MaxSize {
		return c.sizeTest(f, o, q)
	}
	if f.Op == logic.NumberKeys && len(o.Fields) > 0 {
		return c.obstacle(f, "an object whose keys are numbers cannot have fields")
	}
	tests := []*shape.Test{c.undeclaredTest(f, o)}
	for _, field := range o.Fields {
		if f.Op == logic.Others && f.Covers(field.Key) {
			tests = append(tests, c.keyTest(o, field.Key, true, f.Child.Set(), q))
		} else if f.Op == logic.Names {
			verdict := c.Judge(f.Child.Set()[jsontree.String], jsontree.NewString(field.Key))
			if verdict != logic.True {
				tests = append(tests, c.keyTest(o, field.Key, true, logic.Nothing, q))
			}
			c.Atoms(verdict, func(unknown *logic.Formula) { tests = append(tests, c.obstacle(unknown, unknown.Reason)) })
		}
	}
	return allOf(tests...)
}

// sizeTest counts an object's keys by asking which fields are present.
func (c *converter) sizeTest(f *logic.Formula, o *object, q question) *shape.Test {
	optional := slices.DeleteFunc(slices.Clone(o.Fields), (*shape.Field).Required)
	// The test is whether at least this many of the optional fields are present, or its opposite.
	wanted := f.Count - int64(len(o.Fields)-len(optional))
	if f.Op == logic.MaxSize {
		wanted++
	}
	var test *shape.Test
	switch {
	case wanted <= 0:
		test = always
	case !o.isClosed():
		return c.obstacle(f, noKeyCount)
	case wanted > int64(len(optional)):
		test = never
	case wanted > 1 && len(optional) > 8:
		return c.obstacle(f, "a rule cannot count this many fields")
	default:
		present := make([]*shape.Test, len(optional))
		for i, field := range optional {
			present[i] = c.keyTest(o, field.Key, false, logic.Everything, q)
		}
		test = atLeast(int(wanted), present)
	}
	if f.Op == logic.MaxSize {
		return not(test)
	}
	return test
}

func atLeast(n int, tests []*shape.Test) *shape.Test {
	switch n {
	case 1:
		return anyOf(tests...)
	case len(tests):
		return allOf(tests...)
	}
	return anyOf(allOf(tests[0], atLeast(n-1, tests[1:])), atLeast(n, tests[1:]))
}
