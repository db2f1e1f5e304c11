package spec

import (
	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/format"
	"github.com/envgen/envgen/spec/internal/syntax"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// A test is parsed once, where it is written, and compiled for each type that has or inherits it.

// parsedTest has no Test if its text had a mistake.
type parsedTest struct {
	*syntax.Test
	node *node
}

type parsedRule struct {
	key                      *node
	when, require, otherwise *parsedTest
	hint                     string
}

type parsedPredicate struct {
	key  *node
	test *parsedTest
}

var ruleKeys = format.Keys[format.Rule]()

func (r *reader) parseTest(n *node) *parsedTest {
	if n == nil {
		return nil
	}
	parsed := &parsedTest{node: n}
	if text, ok := r.text(n); ok {
		var err *syntax.Error
		if parsed.Test, err = syntax.ParseTest(text); err != nil && !r.checkCutShort(n) {
			r.report(inside(n, err.Offset), "bad_test", "%s", err.Message).Hint = err.Hint
		}
	}
	return parsed
}

func (r *reader) readRules(n *node) []*parsedRule {
	entries, _ := r.entries(n, "rules")
	var rules []*parsedRule
	for _, e := range entries {
		if e.Value.Kind == yamltree.Scalar && !e.Value.IsNull() {
			r.mismatch(e.Value, "a rule", "a mapping").hint("give the rule a name, and put when and require below that")
			continue
		}
		m := r.mapping(e.Value, "a rule", ruleKeys...)
		switch {
		case m.flawed:
		case m.first("require", "otherwise") == nil:
			r.report(at(e.Key), "missing_key", "the rule %s requires nothing", e.Key.Text).
				hint("add require, with the condition that must hold")
		case m.get("when") == nil && m.get("otherwise") != nil:
			r.report(at(m.first("otherwise")), "missing_key", "otherwise needs a when").hint("add one, or write require")
		}
		rules = append(rules, &parsedRule{
			key: e.Key, hint: r.prose(m.get("hint")),
			when: r.parseTest(m.get("when")), require: r.parseTest(m.get("require")),
			otherwise: r.parseTest(m.get("otherwise")),
		})
	}
	return rules
}

func (r *reader) readPredicates(n *node) []*parsedPredicate {
	entries, _ := r.entries(n, "predicates")
	var predicates []*parsedPredicate
	for _, e := range entries {
		r.checkWord(e.Key, "predicate")
		predicates = append(predicates, &parsedPredicate{e.Key, r.parseTest(e.Value)})
	}
	return predicates
}

// compiler is the fourth stage. It holds each rule, predicate and gate against the types that have it.
type compiler struct{ *draft }

func (c *compiler) compileTests() {
	// Compiling checks values against types, and must not meet rules that are half there.
	rules := map[*shape.Type][]*shape.Rule{}
	eachDeclaration(c.roots, func(d *declaration) {
		if d.body == nil {
			return
		}
		for _, parsed := range d.body.rules {
			tests := &testCompiler{draft: c.draft, owner: d}
			rule := &shape.Rule{
				Name:      parsed.key.Text,
				Hint:      parsed.hint,
				When:      tests.compile(parsed.when),
				Require:   tests.compile(parsed.require),
				Otherwise: tests.compile(parsed.otherwise),
			}
			c.spec.places[rule] = at(parsed.key)
			if !tests.failed {
				rules[d.t] = append(rules[d.t], rule)
			}
		}
		for _, parsed := range d.body.predicates {
			tests := &testCompiler{draft: c.draft, owner: d}
			predicate := &shape.Predicate{
				Name:   parsed.key.Text,
				GoName: goname.Suffix(parsed.key.Text),
				Test:   tests.compile(parsed.test),
			}
			c.spec.places[predicate] = at(parsed.key)
			d.t.Predicates = append(d.t.Predicates, predicate)
		}
		if d.kind != nil {
			d.kind.SelfReport = (&testCompiler{
				draft:  c.draft,
				owner:  d,
				optOut: "self_report: none",
			}).compile(d.kind.selfReport)
			c.compileGates(d)
		}
	})
	for t, list := range rules {
		t.Rules = list
	}
}
