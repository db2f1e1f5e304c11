package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer/internal/logic"
)

// addRules gives an object a rule for each part of its formula that its fields' types leave unsaid.
func (c *converter) addRules(o *object) {
	if o.Form == shape.Union {
		return // Each member has the whole formula, given its tag or its alternative.
	}
	o.Rules = nil
	problemsBefore := len(c.problems)
	names := map[string]bool{}
	for _, field := range o.forbidden {
		rule := &shape.Rule{Require: below(field.Key, &shape.Test{Op: shape.Present, Not: true})}
		nameRule(rule, logic.True, names)
		o.Rules = append(o.Rules, rule)
	}
	for _, f := range o.formula.Conjuncts() {
		rule := c.rule(f, o)
		tests := []*shape.Test{rule.When, rule.Require, rule.Otherwise}
		switch obstacles := obstaclesIn(tests...); {
		case obstacles != nil:
			c.decline(f, obstacles)
		case rule.Require == never && f.Op == logic.Required:
			c.ruleOut(o, f, jsontree.PathKey(f.Key)+" is required, but no value that a spec can hold fits it")
		case rule.Require == never:
			c.ruleOut(o, f, "no object can meet this along with the keywords around it")
		case rule.Require != always:
			nameRule(rule, f, names)
			o.Rules = append(o.Rules, rule)
		}
	}
	switch {
	case len(c.problems) == problemsBefore || len(layoutOf(o.formula).conditions) == 0:
	case o.union == nil:
		c.split[o.formula] = true
	case o.union.Tag != "" && c.alternativesOf(o.union.formula) != nil:
		c.untagged[o.union.formula] = true
	}
}

func (c *converter) ruleOut(o *object, f *logic.Formula, reason string) {
	if !c.impossible[o.variant] {
		c.impossible[o.variant] = true
		c.reasons = append(c.reasons, logic.Problem{Pointer: cmp.Or(f.Pointer(), c.Pointers[o.Type]), Message: reason})
	}
}

func (c *converter) rule(f *logic.Formula, o *object) *shape.Rule {
	in := scope{t: o.Type, own: true}
	if f.Op != logic.If {
		return &shape.Rule{Require: c.test(f, in)}
	}
	when, then, otherwise := c.test(f.Parts[0], in), c.test(f.Parts[1], in), c.test(f.Parts[2], in)
	switch {
	case isConstant(when), then == never, otherwise == never, then == otherwise:
		return &shape.Rule{Require: conditional(when, then, otherwise)}
	case then == always:
		return &shape.Rule{When: not(when), Require: otherwise}
	case otherwise == always:
		return &shape.Rule{When: when, Require: then}
	}
	return &shape.Rule{When: when, Require: then, Otherwise: otherwise}
}

const tellApart = "give the branches a required tag"

func (c *converter) decline(f *logic.Formula, obstacles *shape.Test) {
	for _, leaf := range obstacles.Tests {
		obstacle := c.obstacles[leaf]
		problem := logic.Problem{Pointer: cmp.Or(obstacle.at.Pointer(), f.Pointer()), Message: obstacle.reason}
		if !f.IsAtom() && obstacle.at.Op != logic.Unknown && problem.Pointer != f.Pointer() {
			problem.Message += ", as it would have to for " + f.Pointer()
			if f.Op == logic.Or || f.Op == logic.One {
				problem.Message += "; " + tellApart
			}
		}
		c.problems = append(c.problems, problem)
	}
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// nameRule takes the name and the hint from a subschema that is nothing but the condition, or else
// names the rule after the fields that it is about.
func nameRule(rule *shape.Rule, f *logic.Formula, taken map[string]bool) {
	var name string
	if n := f.Node; n != nil && !f.IsAtom() && n.Get("type") == nil && n.Get("properties") == nil && n.InAllOf() {
		name, rule.Hint = n.Text("title"), strings.TrimSpace(cmp.Or(n.Text("description"), n.Text("$comment")))
	}
	if name == "" {
		name = subject(rule.Require)
		if rule.When != nil {
			name += " when " + subject(rule.When)
			if leaf := rule.When; leaf.Op == shape.Equal && !leaf.Not && len(leaf.Values) == 1 {
				name += " " + leaf.Values.String()
			}
		}
	}
	name = strings.Trim(notInName.ReplaceAllString(strings.ToLower(jsontree.Clip(name, 60)), "_"), "_")
	if name == "" || name[0] <= '9' {
		name = strings.TrimSuffix("rule_"+name, "_")
	}
	rule.Name = name
	for n := 2; taken[rule.Name]; n++ {
		rule.Name = fmt.Sprintf("%s_%d", name, n)
	}
	taken[rule.Name] = true
}

func subject(test *shape.Test) string {
	var paths []string
	for _, leaf := range test.Leaves() {
		paths = append(paths, leaf.Path.String())
	}
	paths = distinct(paths)
	return strings.Join(slices.Delete(paths, min(2, len(paths)), len(paths)), " "+string(test.Op)+" ")
}
