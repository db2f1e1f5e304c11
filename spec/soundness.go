package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// maxAliasDepth bounds chains such as A: B, B: C, which every use of A has to follow.
const maxAliasDepth = 64

// typeChecker is the third stage. It refuses types that no reader could make sense of.
type typeChecker struct{ *draft }

func (c *typeChecker) check() {
	c.breakAliasCycles()
	c.checkEithers()
	c.checkMapKeys()
	c.checkRecursion()
}

// breakAliasCycles finds types that stand for themselves with no list, map or object in between.
func (c *typeChecker) breakAliasCycles() {
	const visiting = -1
	depths := map[*shape.Type]int{}
	var visit func(t *shape.Type) int
	visit = func(t *shape.Type) int {
		if t.Form != shape.Ref && t.Form != shape.Either {
			return 0
		}
		if depths[t] == visiting {
			c.report(c.spec.places[t], "recursion", "%s is defined as itself", t.Name).
				hint("recursion must pass through a list, a map or an object")
			c.spoil(t)
		}
		if depths[t] != 0 {
			return max(depths[t], 0)
		}
		depths[t] = visiting
		depth := 0
		for _, next := range append(slices.Clip(t.Options), t.Target) {
			if next != nil {
				depth = max(depth, visit(next))
			}
		}
		depths[t] = depth + 1
		if depth >= maxAliasDepth && t.GoName != "" {
			c.report(c.spec.places[t], "limit", "%s is the start of more than %d names for one type", t.Name,
				maxAliasDepth).
				hint("refer to the last one directly")
			c.spoil(t)
			depths[t] = 1
		}
		return depths[t]
	}
	for _, t := range c.spec.Types {
		visit(t)
	}
}

// spoil turns a type into a flawed any.
func (c *typeChecker) spoil(t *shape.Type) {
	*t = shape.Type{Form: shape.Any, GoName: t.GoName, Name: t.Name}
	c.flawed[t] = true
}

func (c *typeChecker) checkEithers() {
	// Inner types come first, so that asking an option what it admits never meets a wide tree.
	checked := map[*shape.Type]bool{}
	var check func(t *shape.Type)
	check = func(t *shape.Type) {
		if t.Form != shape.Either || checked[t] {
			return
		}
		checked[t] = true
		for _, option := range t.Options {
			check(option.Resolve())
		}
		if slices.ContainsFunc(t.Options, func(option *shape.Type) bool { return c.flawed[option.Resolve()] }) ||
			!c.optionsDiffer(t) {
			c.spoil(t)
		}
	}
	for _, t := range c.eithers {
		check(t)
	}
}

var overlapHints = map[jsontree.Type]string{
	jsontree.Object: "use a union",
	jsontree.Array:  "write one list of alternatives, as in (string | int)[]",
	jsontree.String: "write one string type, or enum(a, b)",
	jsontree.Number: "write one: number admits whole numbers too, and const(1, 2) takes several",
	jsontree.Bool:   "write bool",
}

func (c *typeChecker) optionsDiffer(t *shape.Type) bool {
	taken := map[jsontree.Type]bool{}
	for _, option := range t.Options {
		if option.AdmitsNull() {
			c.report(c.spec.places[option], "bad_type", "this alternative admits null").
				hint("use one that does not, and end the type with | null")
			return false
		}
		for jsonType := jsontree.Bool; jsonType <= jsontree.Object; jsonType++ {
			if !option.Admits(jsonType) {
				continue
			}
			if taken[jsonType] {
				d := c.report(c.spec.places[option], "bad_type",
					"two alternatives are both a JSON %s, so a reader could not tell them apart", jsonType)
				d.Hint = overlapHints[jsonType]
				return false
			}
			taken[jsonType] = true
		}
	}
	return true
}

// needs returns the types of which a value of t must hold a value: all of them, or any one.
func needs(t *shape.Type) (types []*shape.Type, all bool) {
	switch {
	case t.Nullable || t.Form == shape.Map || t.Form == shape.List && t.Min == "":
		return nil, true
	case t.Form == shape.Ref:
		return []*shape.Type{t.Target}, true
	case t.Form == shape.Tuple:
		required, _ := t.IntRange()
		return slices.Clone(t.Items[:required]), true
	case t.Form == shape.Object:
		for _, f := range t.Fields {
			if f.Required() {
				types = append(types, f.Type)
			}
		}
		return types, true
	}
	return t.Parts(), t.Form != shape.Union && t.Form != shape.Either
}

// endless returns the types that have no value of finite size.
func (c *typeChecker) endless() map[*shape.Type]bool {
	waiting := map[*shape.Type]int{}
	users := map[*shape.Type][]*shape.Type{}
	var ready []*shape.Type
	for queue := slices.Clone(c.spec.Types); len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if _, seen := waiting[t]; seen {
			continue
		}
		types, all := needs(t)
		types = slices.DeleteFunc(types, func(need *shape.Type) bool {
			return all && need.Form != shape.Ref && need.Elem == nil && need.Items == nil && need.Options == nil &&
				need.GoName == ""
		})
		waiting[t] = len(types)
		if len(types) == 0 {
			ready = append(ready, t)
		} else if !all {
			waiting[t] = 1
		}
		for _, need := range types {
			users[need] = append(users[need], t)
			queue = append(queue, need)
		}
	}
	for ; len(ready) > 0; ready = ready[1:] {
		for _, user := range users[ready[0]] {
			waiting[user]--
			if waiting[user] == 0 {
				ready = append(ready, user)
			}
		}
	}
	endless := map[*shape.Type]bool{}
	for t, count := range waiting {
		if count > 0 {
			endless[t] = true
		}
	}
	return endless
}

// checkRecursion reports each cycle of required parts once, and not the types that merely use it.
func (c *typeChecker) checkRecursion() {
	endless := c.endless()
	seen := map[*shape.Type]bool{}
	for _, t := range c.spec.Types {
		var trail []*shape.Type
		for endless[t] && !seen[t] {
			seen[t] = true
			trail = append(trail, t)
			types, _ := needs(t)
			t = types[slices.IndexFunc(types, func(need *shape.Type) bool { return endless[need] })]
		}
		if start := slices.Index(trail, t); start >= 0 {
			c.reportCycle(append(trail[start:], t))
		}
	}
}

func (c *typeChecker) reportCycle(cycle []*shape.Type) {
	where := c.spec.places[cycle[0]]
	var names []string
	for i, t := range cycle {
		if t.GoName != "" {
			names = append(names, cmp.Or(t.Name, t.GoName))
		}
		for _, f := range t.Fields {
			if i+1 < len(cycle) && f.Type == cycle[i+1] {
				where = c.spec.places[f]
			}
		}
	}
	c.report(where, "recursion", "no value can end, since each must hold another: %s",
		jsontree.Clip(strings.Join(names, " > "), 200)).
		hint("make a field on the way optional or nullable, or a list that may be empty")
}
