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

func (l *loader) parseTest(n *node) *parsedTest {
	if n == nil {
		return nil
	}
	parsed := &parsedTest{node: n}
	if text, ok := l.text(n); ok {
		var err *syntax.Error
		if parsed.Test, err = syntax.ParseTest(text); err != nil && !l.checkCutShort(n) {
			l.report(inside(n, err.Offset), "bad_test", "%s", err.Message).Hint = err.Hint
		}
	}
	return parsed
}

func (l *loader) readRules(n *node) []*parsedRule {
	entries, _ := l.entries(n, "rules")
	var rules []*parsedRule
	for _, e := range entries {
		if e.Value.Kind == yamltree.Scalar && !e.Value.IsNull() {
			l.mismatch(e.Value, "a rule", "a mapping").hint("give the rule a name, and put when and require below that")
			continue
		}
		m := l.mapping(e.Value, "a rule", ruleKeys...)
		switch {
		case m.flawed:
		case m.first("require", "otherwise") == nil:
			l.report(at(e.Key), "missing_key", "the rule %s requires nothing", e.Key.Text).hint("add require, with the test that must hold")
		case m.get("when") == nil && m.get("otherwise") != nil:
			l.report(at(m.first("otherwise")), "missing_key", "otherwise needs a when").hint("add one, or write require")
		}
		rules = append(rules, &parsedRule{
			key: e.Key, hint: l.prose(m.get("hint")),
			when: l.parseTest(m.get("when")), require: l.parseTest(m.get("require")), otherwise: l.parseTest(m.get("otherwise")),
		})
	}
	return rules
}

func (l *loader) readPredicates(n *node) []*parsedPredicate {
	entries, _ := l.entries(n, "predicates")
	var predicates []*parsedPredicate
	for _, e := range entries {
		l.checkWord(e.Key, "predicate")
		predicates = append(predicates, &parsedPredicate{e.Key, l.parseTest(e.Value)})
	}
	return predicates
}

func (l *loader) compileTests() {
	// Compiling checks values against types, and must not meet rules that are half there.
	rules := map[*shape.Type][]*shape.Rule{}
	l.eachDeclaration(l.roots, func(d *declaration) {
		if d.body == nil {
			return
		}
		for _, parsed := range d.body.rules {
			c := &testCompiler{loader: l, owner: d}
			rule := &shape.Rule{Name: parsed.key.Text, Hint: parsed.hint, When: c.compile(parsed.when), Require: c.compile(parsed.require), Otherwise: c.compile(parsed.otherwise)}
			if l.spec.places[rule] = at(parsed.key); !c.failed {
				rules[d.t] = append(rules[d.t], rule)
			}
		}
		for _, parsed := range d.body.predicates {
			c := &testCompiler{loader: l, owner: d}
			predicate := &shape.Predicate{Name: parsed.key.Text, GoName: goname.Suffix(parsed.key.Text), Test: c.compile(parsed.test)}
			l.spec.places[predicate] = at(parsed.key)
			d.t.Predicates = append(d.t.Predicates, predicate)
		}
		if d.kind != nil {
			d.kind.SelfReport = (&testCompiler{loader: l, owner: d, optOut: "self_report: none"}).compile(d.kind.selfReport)
			l.compileGates(d)
		}
	})
	for t, list := range rules {
		t.Rules = list
	}
}
