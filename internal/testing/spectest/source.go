package spectest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// author writes one spec. Beside the text it keeps a rough model of each type, from which it draws
// the defaults and the tests.
type author struct {
	dice
	top      *mapping
	named    []*shape.Type
	names    int
	pool     []string
	groups   int
	enums    int
	tests    int
	usedKeys map[string]bool
	// usesExtensions is set once the spec needs the type that extensionType names.
	usesExtensions bool
}

type mapping = jsontree.Value

func text(s string) *jsontree.Value { return jsontree.NewString(s) }

func texts(items ...string) *jsontree.Value {
	list := jsontree.NewArray()
	for _, item := range items {
		list.Items = append(list.Items, text(item))
	}
	return list
}

func entry(key string, value *jsontree.Value) *mapping {
	return jsontree.NewObject(jsontree.Member{Key: key, Value: value})
}

func newAuthor(d dice) *author {
	return &author{dice: d, usedKeys: map[string]bool{}, pool: several(d, fieldNames, len(fieldNames), len(fieldNames))}
}

// source returns a spec, as text and as the tree that the text spells.
func source(d dice) ([]byte, *mapping) {
	a := newAuthor(d)
	text := a.spec(nil)
	return text, a.top
}

// spec writes a spec, with imports unless that is nil.
func (a *author) spec(imports *mapping) []byte {
	d := a.dice
	top := entry("envgen", jsontree.NewInt(1))
	a.top = top
	top.Set("contract", text("random"))
	top.Set("version", text(pick(d, []string{"0.1.0", "1.0.0", "2.3.4", "12.0.0-rc.1", "100.0.1"})))
	if imports != nil {
		top.Set("imports", imports)
	}
	a.document(top)
	a.setUnknown(top)
	if a.oneIn(5) {
		top.Set("reply", text("last_json_fence"))
	} else if a.oneIn(6) {
		top.Set("within", text("data"))
	}
	types := jsontree.NewObject()
	for _, name := range several(d, typeNames, 0, 5) {
		types.Set(name, a.namedType(name))
	}
	base := &shape.Type{Form: shape.Object}
	if a.oneIn(2) {
		top.Set("base", a.fields(base, a.between(1, 3), 1))
		if a.oneIn(2) {
			top.Set("self_report", text(a.test(base, 1)))
		}
	}
	top.Set("kinds", a.kinds(base))
	if a.usesExtensions {
		types.Set(extensionType, entry("type", text("string")))
		types.Get(extensionType).Set("pattern", text(extensionPattern))
	}
	if len(types.Members) > 0 {
		top.Set("types", types)
	}
	if a.oneIn(6) {
		return []byte(yamlBreaks.Replace(top.Indent()) + "\n")
	}
	return appendYAML(nil, top, "")
}

func (a *author) kinds(base *shape.Type) *mapping {
	kinds := jsontree.NewObject()
	parent := base
	parentName := ""
	for _, name := range several(a.dice, kindNames, 1, 3) {
		kind := jsontree.NewObject()
		t := &shape.Type{Fields: slices.Clone(base.Fields)}
		a.document(kind)
		if a.oneIn(5) {
			a.union(kind, t, 2)
		} else {
			if parentName != "" && a.oneIn(2) {
				kind.Set("extends", text(parentName))
				t.Fields = slices.Clone(parent.Fields)
			}
			a.object(kind, t, a.between(1, 6), 2)
			parent = t
			parentName = name
		}
		a.predicates(kind, t)
		if a.oneIn(4) {
			kind.Set("writes", texts(several(a.dice, []string{"src/**", "go.sum", "docs/"}, 0, 2)...))
			kind.Set("gates",
				jsontree.NewArray(entry("command_passes", entry("argv", texts("echo", pick(a.dice, plainDocs), "a|`b`")))))
		}
		kinds.Set(name, kind)
	}
	return kinds
}

// fieldName never repeats itself, so that inherited fields do not collide.
func (a *author) fieldName() string {
	name := a.pool[a.names%len(a.pool)]
	round := a.names / len(a.pool)
	a.names++
	if round > 0 {
		name += strconv.Itoa(round)
	}
	return name
}

func (a *author) document(m *mapping) {
	switch a.IntN(4) {
	case 0:
		m.Set("doc", text(pick(a.dice, hostileDocs)))
	case 1:
		m.Set("doc", text(pick(a.dice, plainDocs)))
	}
}

func (a *author) setUnknown(m *mapping) {
	if a.oneIn(3) {
		m.Set("unknown_fields", text(pick(a.dice, []string{"ignore", "keep", "reject"})))
	}
}

// yamlBreaks escapes what JSON allows in a string and YAML does not.
var yamlBreaks = strings.NewReplacer("\u2028", `\u2028`, "\ufeff", `\ufeff`, "\x7f", `\u007f`)

var plainScalar = regexp.MustCompile(`^[a-zA-Z][\w .()|?<=>\[\],-]*[\w)\]?.]$`)

func appendYAML(b []byte, m *mapping, indent string) []byte {
	scalar := func(s string) string {
		if plainScalar.MatchString(s) && !slices.Contains([]string{"null", "true", "false"}, strings.ToLower(s)) {
			return s
		}
		return strconv.Quote(s)
	}
	for _, member := range m.Members {
		b = append(b, indent+scalar(member.Key)+":"...)
		switch v := member.Value; {
		case len(v.Members) > 0:
			b = appendYAML(append(b, '\n'), v, indent+"  ")
		case v.Type == jsontree.String:
			b = append(b, " "+scalar(v.Text)+"\n"...)
		default:
			b = append(b, " "+yamlBreaks.Replace(v.String())+"\n"...)
		}
	}
	return b
}
