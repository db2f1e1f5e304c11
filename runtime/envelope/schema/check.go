package schema

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// checker finds what a provider cannot express, and where a kind passes its limits. Like the
// schema, it takes in a definition once, however often it is used.
type checker struct {
	*dialect
	kind     *shape.Kind
	problems []error
	used     limits
	// unvisited holds each definition's name until its first use.
	unvisited map[*shape.Type]string
	visited   map[*shape.Type]bool
}

func (d *dialect) check(kind *shape.Kind) []error {
	if d.standard() {
		return nil
	}
	root := kind.Type.Resolve()
	c := checker{dialect: d, kind: kind, unvisited: map[*shape.Type]string{}, visited: map[*shape.Type]bool{root: true}}
	for _, defined := range definitions(root) {
		c.unvisited[defined.Type] = defined.name
	}
	if root.Form == shape.Union && !d.has(rootUnions) {
		c.refuse("", "needs an object at the top, not a union; move the union into a field")
	}
	c.checkTopKeys(root)
	c.visit(root, "")
	c.checkRecursion(root)
	c.checkDepth(root)
	return c.problems
}

func (c *checker) refuse(path, reason string) {
	where := "kind " + c.kind.Name
	if path != "" {
		where += ", field " + path
	}
	c.problems = append(c.problems, fmt.Errorf("%s: the %s dialect %s", where, c.name, reason))
}

// spend refuses the field that first passes a limit.
func (c *checker) spend(used *int, n, limit int, path, what string) {
	if *used += n; limit > 0 && *used > limit && *used-n <= limit {
		c.refuse(path, fmt.Sprintf("allows %d %s, and this field passes that limit", limit, what))
	}
}

func (c *checker) spendCharacters(text, path string) {
	c.spend(&c.used.characters, utf8.RuneCountInString(text), c.limits.characters, path, "characters in names and values")
}

func (c *checker) visit(t *shape.Type, path string) {
	if t.Nullable || t.Form == shape.Either || t.Form == shape.Union || t.Form == shape.Tuple && !c.hasTuples() || len(byJSONType(t.Values)) > 1 {
		c.spend(&c.used.unions, 1, c.limits.unions, path, "fields that are unions or may be null")
	}
	switch t.Form {
	case shape.Ref:
		if c.visited[t.Target] {
			return
		}
		if name, ok := c.unvisited[t.Target]; ok {
			c.visited[t.Target] = true
			c.spendCharacters(name, path)
		}
		c.visit(t.Target, path)
	case shape.Any:
		if !c.has(anyValues) {
			c.refuse(path, "cannot express any; give the field a type")
		}
	case shape.Map:
		if !c.has(openObjects) {
			c.refuse(path, "cannot express a map; use a list of objects with a key field")
			return
		}
		c.visit(t.Elem, path)
	case shape.List:
		c.visit(t.Elem, path+"[]")
	case shape.Const, shape.Enum:
		c.visitValues(t, path)
	case shape.Object:
		c.visitObject(t, path)
	default:
		for _, part := range t.Parts() {
			c.visit(part, path)
		}
	}
}

func (c *checker) visitValues(t *shape.Type, path string) {
	if !c.has(openObjects) && slices.ContainsFunc(t.Values, func(v *jsontree.Value) bool { return v.Type >= jsontree.Array }) {
		c.refuse(path, "cannot express a constant list or object")
	}
	var all strings.Builder
	for _, v := range t.Values {
		all.WriteString(v.Text)
	}
	for _, m := range t.Members {
		all.WriteString(m.Value)
	}
	c.spendCharacters(all.String(), path)
	size := len(t.Values) + len(t.Members)
	if t.Form == shape.Enum || size > 1 {
		c.spend(&c.used.enumValues, size, c.limits.enumValues, path, "enum members in all")
	}
	if size > c.limits.longEnum {
		what := fmt.Sprintf("characters in an enum of more than %d members", c.limits.longEnum)
		c.spend(new(int), utf8.RuneCountInString(all.String()), c.limits.longEnumCharacters, path, what)
	}
}

func (c *checker) visitObject(t *shape.Type, path string) {
	if len(t.Fields) == 0 && t.Unknown == shape.Keep && !c.has(openObjects) {
		c.refuse(path, "cannot express an object of unknown keys; declare its fields")
	}
	switch {
	case t.Further != nil && c.has(openObjects):
		c.visit(t.Further.Elem, path)
	case t.Further != nil && len(t.Fields) == 0:
		c.refuse(path, "cannot express an object that has only further keys; use a list of objects with a key field")
	}
	for _, f := range t.Fields {
		at := fieldPath(path, f)
		c.spend(&c.used.properties, 1, c.limits.properties, at, "fields")
		c.spendCharacters(f.Key, at)
		if !f.Required() {
			c.spend(&c.used.optionalFields, 1, c.limits.optionalFields, at, "fields that may be absent")
		}
		c.visit(f.Type, at)
	}
}

func fieldPath(parent string, f *shape.Field) string {
	return strings.TrimPrefix(parent+"."+jsontree.PathKey(f.Key), ".")
}

// eachPart calls visit for the types directly inside t or referred to by it, with their paths. The
// field is nil for all but an object's.
func eachPart(t *shape.Type, path string, visit func(part *shape.Type, path string, f *shape.Field)) {
	switch t.Form {
	case shape.Ref:
		visit(t.Target, path, nil)
	case shape.List:
		visit(t.Elem, path+"[]", nil)
	case shape.Object:
		for _, f := range t.Fields {
			visit(f.Type, fieldPath(path, f), f)
		}
		if t.Further != nil {
			visit(t.Further, path, nil)
		}
	default:
		for _, part := range t.Parts() {
			visit(part, path, nil)
		}
	}
}

func (c *checker) checkRecursion(root *shape.Type) {
	if c.has(requiredRecursion) {
		return
	}
	reason := "cannot express a type that contains itself"
	if c.has(optionalRecursion) {
		reason = "allows a type to contain itself only under a field that may be absent; add ? or a default"
	}
	type start struct {
		t    *shape.Type
		path string
	}
	// A field that breaks cycles starts a search of its own, once the current one is over.
	starts := []start{{root, ""}}
	onTheWay := map[*shape.Type]bool{}
	var search func(*shape.Type, string, *shape.Field)
	search = func(t *shape.Type, path string, f *shape.Field) {
		switch open, seen := onTheWay[t]; {
		case f != nil && !f.Required() && c.has(optionalRecursion):
			starts = append(starts, start{t, path})
		case open:
			c.refuse(path, reason)
		case !seen:
			onTheWay[t] = true
			eachPart(t, path, search)
			onTheWay[t] = false
		}
	}
	for i := 0; i < len(starts); i++ {
		search(starts[i].t, starts[i].path, nil)
	}
}

// checkDepth counts objects inside objects, through references, and stops at recursion.
func (c *checker) checkDepth(root *shape.Type) {
	if c.limits.depth == 0 {
		return
	}
	onTheWay, deepest := map[*shape.Type]bool{}, map[*shape.Type]int{}
	depth, refused := 0, false
	var search func(*shape.Type, string, *shape.Field)
	search = func(t *shape.Type, path string, _ *shape.Field) {
		if before, seen := deepest[t]; refused || onTheWay[t] || seen && before >= depth {
			return
		}
		deepest[t], onTheWay[t] = depth, true
		defer delete(onTheWay, t)
		if t.Form == shape.Object {
			depth++
			defer func() { depth-- }()
		}
		if refused = depth > c.limits.depth; refused {
			c.refuse(path, fmt.Sprintf("allows objects to nest %d deep, and this field passes that limit", c.limits.depth))
		}
		eachPart(t, path, search)
	}
	search(root, "", nil)
}
