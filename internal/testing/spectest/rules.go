package spectest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/contract/pattern"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func (a *author) rules(m *mapping, t *shape.Type) {
	if a.oneIn(2) {
		return
	}
	rules := jsontree.NewObject()
	for range a.between(1, 2) {
		rule := jsontree.NewObject()
		for _, key := range pick(a.dice, [][]string{
			{"when", "require"}, {"when", "require"}, {"when", "require"}, {"when", "require", "otherwise"},
			{"when", "otherwise"}, {"require"},
		}) {
			rule.Set(key, text(a.test(t, 2)))
		}
		if a.oneIn(3) {
			rule.Set("hint", text(pick(a.dice, hostileDocs)))
		}
		a.tests++
		rules.Set(fmt.Sprint("rule_", a.tests), rule)
	}
	t.Rules = []*shape.Rule{{}}
	m.Set("rules", rules)
}

func (a *author) predicates(m *mapping, t *shape.Type) {
	if a.oneIn(2) {
		a.tests++
		m.Set("predicates", entry(fmt.Sprint("run_halt", a.tests), text(a.test(t, 2))))
	}
}

func (a *author) test(t *shape.Type, depth int) string {
	if depth == 0 || !a.oneIn(3) {
		return a.leaf(t)
	}
	joined := "(" + a.test(t, depth-1) + pick(a.dice, []string{" and ", " or ", " or "}) + a.test(t, depth-1) + ")"
	if a.oneIn(4) {
		return "not " + joined
	}
	return joined
}

func (a *author) leaf(root *shape.Type) string {
	test := &shape.Test{Not: a.oneIn(3)}
	t, endsInKey := a.path(test, root)
	resolved := t.Resolve()
	ways := []func(){}
	way := func(applies bool, op shape.Op, length bool, values ...*jsontree.Value) {
		if applies {
			ways = append(ways, func() {
				test.Op = op
				test.Length = length
				test.Values = values
			})
		}
	}
	comparison := pick(a.dice, []shape.Op{shape.Less, shape.AtMost, shape.Greater, shape.AtLeast})
	hasLength := resolved.Form == shape.String || resolved.Form == shape.List || resolved.Form == shape.Tuple
	values := a.scalars(t)
	way(endsInKey, shape.Present, false)
	way(hasLength || t.AdmitsNull() || resolved.Form == shape.Map || resolved.Form == shape.Either && t.Admits(jsontree.String), shape.Empty, false)
	way(hasLength, pick(a.dice, []shape.Op{comparison, shape.Equal}), true, jsontree.NewInt(int64(a.between(1, 3))))
	way(resolved.Form == shape.String, shape.Matches, false)
	way(len(values) > 0, shape.Equal, false, values...)
	if (resolved.Form == shape.Int || resolved.Form == shape.Number) && len(values) > 0 {
		way(values[0].Type == jsontree.Number, comparison, false, values[0])
	}
	if len(ways) == 0 {
		return a.leaf(root)
	}
	pick(a.dice, ways)()
	if test.Op == shape.Matches {
		test.Pattern, _ = pattern.Compile(pick(a.dice, patterns).source)
	}
	if test.Op == shape.Equal && len(resolved.Groups) > 0 && a.oneIn(2) {
		test.Values = nil
		return strings.TrimSuffix(test.String(), "[]") + resolved.Groups[0].Name
	}
	return test.String()
}

// path gives the test a path, and returns the type at its end.
func (a *author) path(test *shape.Test, t *shape.Type) (end *shape.Type, endsInKey bool) {
	for len(test.Path) == 0 || len(test.Path) < 4 && !a.oneIn(4) {
		if objects := t.Objects(); objects != nil {
			f := pick(a.dice, pick(a.dice, objects).Fields)
			test.Path = append(test.Path, shape.Step{Key: f.Key})
			t = f.Type
			endsInKey = true
		} else if t.Resolve().Form == shape.List {
			test.Path = append(test.Path, shape.Step{Each: true})
			t = t.Resolve().Elem
			endsInKey = false
			test.Quantifier = pick(a.dice, []shape.Quantifier{shape.Some, shape.Every})
		} else {
			break
		}
	}
	return t, endsInKey
}

// scalars returns up to two of t's values that are neither lists nor objects.
func (a *author) scalars(t *shape.Type) (values shape.Values) {
	for range a.between(1, 2) {
		if v := (&maker{dice: a.dice}).value(t, 0); v.Type < jsontree.Array && !values.Contains(v) {
			values = append(values, v)
		}
	}
	return slices.Clip(values)
}
