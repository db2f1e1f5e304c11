package diff

import (
	"cmp"
	"slices"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// compareRules compares two objects' rules by what they allow, whatever their names and wording. A
// rule is tightened if a valid old object breaks it, and loosened if a valid new one breaks its old form.
func (c *comparison) compareRules(p *pair, at both[node], objects both[*shape.Type], rules both[[]*shape.Rule]) {
	if len(rules[older])+len(rules[newer]) == 0 {
		return
	}
	texts := both[map[string]*shape.Rule]{{}, {}}
	names := both[map[string]*shape.Rule]{{}, {}}
	for s, own := range rules {
		for _, rule := range own {
			texts[s][rule.String()], names[s][rule.Name] = rule, rule
		}
	}
	// breach returns the finding that objects of one version break a rule of the other, or nil.
	breach := func(home side, rule *shape.Rule) *finding {
		t := translation{from: objects[home.other()], to: objects[home]}
		kept := t.test(sample.Keeps(rule))
		if !t.needed && texts[home][rule.String()] != nil {
			return nil
		}
		f := &finding{sort: both[Sort]{RuleTightened, RuleLoosened}[home], at: at, needsDocument: true, undecided: t.inexact}
		f.at[home.other()].Rule, f.at[home].Rule = rule, names[home][rule.Name]
		goal := where(noneOf(jsontree.NewNull()), sample.Not(kept))
		bound := *objects[home]
		bound.Rules = rules[home]
		if _, possible := c.settle(&bound, goal); !possible && !t.inexact {
			return nil
		}
		f.probes, f.message = []probe{{home: home, goal: goal}}, ruleMessage(home, f.at[older].Rule, f.at[newer].Rule)
		return f
	}
	tightened := map[string]*finding{}
	for _, rule := range rules[newer] {
		if f := breach(older, rule); f != nil {
			tightened[rule.Name] = f
			p.add(f)
		}
		// The rule's counterpart has its test, or failing that its name. Of two with that test, the name decides.
		before := names[older][rule.Name]
		if before == nil || before.String() != rule.String() {
			before = cmp.Or(texts[older][rule.String()], before)
		}
		if before != nil && !sameText(before.Hint, rule.Hint) {
			nodes := at
			nodes[older].Rule, nodes[newer].Rule = before, rule
			p.note(DocsChanged, nodes, "has another hint for its rule %s", rule.Name)
		}
	}
	for _, rule := range rules[older] {
		switch f := breach(newer, rule); {
		case f == nil:
		case tightened[rule.Name] != nil && tightened[rule.Name].otherwise == nil:
			tightened[rule.Name].otherwise = f
		default:
			p.add(f)
		}
	}
}

func ruleMessage(home side, before, after *shape.Rule) string {
	switch {
	case before == nil:
		return "has the new rule " + after.Name + ": " + after.String()
	case after == nil:
		return "no longer has the rule " + before.Name + ": " + before.String()
	}
	return "has a " + both[string]{"stricter", "looser"}[home] + " rule " + after.Name + ": " + after.String()
}

// translation rewrites a test on objects of one version for those of the other. The two differ only
// where a path meets a field that one version lacks and the other fills with a default.
type translation struct {
	from, to *shape.Type
	needed   bool
	// inexact is set if only some of a union's members have such a field.
	inexact bool
}

func (t *translation) test(test *shape.Test) *shape.Test {
	if test.Op != shape.And && test.Op != shape.Or {
		return t.leaf(test)
	}
	translated := *test
	translated.Tests = make([]*shape.Test, len(test.Tests))
	for i, part := range test.Tests {
		translated.Tests[i] = t.test(part)
	}
	return &translated
}

func (t *translation) leaf(test *shape.Test) *shape.Test {
	for i, step := range test.Path {
		if step.Each {
			continue
		}
		prefix, rest := test.Path[:i], test.Path[i+1:]
		from, to := objectsAt(t.from, prefix), objectsAt(t.to, prefix)
		if !slices.ContainsFunc(to, func(object *shape.Type) bool { return object.Field(step.Key) == nil }) {
			continue
		}
		absent := test.HoldsAt(rest, nil, nil)
		if !slices.ContainsFunc(from, func(object *shape.Type) bool {
			f := object.Field(step.Key)
			return f != nil && f.Default != nil && test.HoldsAt(rest, f.Type, f.Default) != absent && lacks(to, object, step.Key)
		}) {
			continue
		}
		switch t.needed = true; {
		case len(from) > 1 || len(to) > 1:
			t.inexact = true
			return test
		case i == 0:
			return &shape.Test{Op: shape.And, Not: absent}
		}
		// The outcome now depends only on whether the object is there, and one that is there is not empty.
		return &shape.Test{Op: shape.Empty, Not: !absent, Quantifier: test.Quantifier, Path: prefix}
	}
	return test
}

// lacks reports whether the counterpart of an object, among others, may be without the key. The
// counterpart has the same name or, if none does, is any that is not plainly another member of its union.
func lacks(others []*shape.Type, object *shape.Type, key string) bool {
	if i := slices.IndexFunc(others, func(other *shape.Type) bool { return other.GoName == object.GoName }); i >= 0 {
		others = others[i : i+1]
	}
	return slices.ContainsFunc(others, func(other *shape.Type) bool {
		otherMember := object.Tag != "" && other.Tag == object.Tag &&
			!jsontree.Equal(finite(object.Fields[0].Type.Resolve())[0], finite(other.Fields[0].Type.Resolve())[0])
		return !otherMember && other.Field(key) == nil
	})
}

func objectsAt(root *shape.Type, path shape.Path) []*shape.Type {
	types, _ := path.Types(root)
	var objects []*shape.Type
	for _, t := range types {
		objects = append(objects, t.Objects()...)
	}
	return objects
}

// sameTest reports whether two tests, where nil always holds, agree on all values of both types.
func (c *comparison) sameTest(types both[*shape.Type], tests both[*shape.Test]) bool {
	a, b := cmp.Or(tests[older], &shape.Test{Op: shape.And}), cmp.Or(tests[newer], &shape.Test{Op: shape.And})
	if a.String() == b.String() && a.Op == b.Op {
		return true
	}
	for _, t := range types {
		for _, goal := range []sample.Goal{where(a, sample.Not(b)), where(b, sample.Not(a))} {
			if _, possible := c.settle(t, goal); possible {
				return false
			}
		}
	}
	return true
}

// comparePredicates leaves those that go away to the comparison of generated names.
func (c *comparison) comparePredicates(p *pair) {
	before := p.types[older].Predicates
	for _, predicate := range p.types[newer].Predicates {
		switch i := slices.IndexFunc(before, func(old *shape.Predicate) bool { return old.GoName == predicate.GoName }); {
		case i < 0:
			p.note(PredicateChanged, both[node]{}, "has the new predicate %s", predicate.Name)
		case !c.sameTest(p.types, both[*shape.Test]{before[i].Test, predicate.Test}):
			p.note(PredicateChanged, both[node]{}, "has another test for its predicate %s: %s", predicate.Name, predicate.Test)
		}
	}
}
