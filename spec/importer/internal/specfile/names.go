package specfile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Types that lie deeper than this get a name, which keeps lines short and within the loader's limits.
const (
	maxObjectNesting = 4
	maxListNesting   = 16
	maxNameLength    = 60
)

// namer decides which types are written in place, and gives every type and field a Go name that
// clashes with no other. A type whose derived name is taken moves under types, so a type never
// needs a go_name.
type namer struct {
	uses   map[*shape.Type]int
	taken  map[string]bool
	suffix map[string]int
	kinds  map[*shape.Type]*shape.Kind
	// named lists the entries of types, and hoisted has the ones made for types that cannot be spelled out.
	named   []*shape.Type
	isNamed map[*shape.Type]bool
	hoisted map[*shape.Type]*shape.Type
	// renamed is set for the members of enums that need a go_name.
	tried, renamed map[*shape.Member]bool
}

func nameAll(c *shape.Contract) *namer {
	n := &namer{
		uses: map[*shape.Type]int{}, taken: map[string]bool{}, suffix: map[string]int{},
		kinds: map[*shape.Type]*shape.Kind{}, isNamed: map[*shape.Type]bool{}, hoisted: map[*shape.Type]*shape.Type{},
		tried: map[*shape.Member]bool{}, renamed: map[*shape.Member]bool{},
	}
	for _, name := range goname.List(&shape.Contract{}) {
		n.taken[name.Name] = true
	}
	var defined []*shape.Type
	for _, kind := range c.Kinds {
		n.kinds[kind.Type.Target] = kind
		n.count(kind.Type, &defined)
	}
	for _, t := range c.Types {
		n.count(shape.RefTo(t), &defined)
	}
	for _, kind := range c.Kinds {
		t := kind.Type.Target
		n.claimLike(t, cmp.Or(t.GoName, goname.Exported(kind.Name)), "Envelope")
	}
	// The names that the author chose come before any that are derived.
	for _, t := range defined {
		if n.kinds[t] == nil {
			n.claimLike(t, goname.Type(jsontree.Clip(t.Name, maxNameLength)), "Type")
		}
	}
	for _, t := range c.Types {
		n.list(t, t.GoName)
	}
	for _, kind := range c.Kinds {
		n.inside(kind.Type.Target, 0)
	}
	for i := 0; i < len(n.named); i++ {
		n.inside(n.named[i], 0)
	}
	return n
}

func (n *namer) count(t *shape.Type, defined *[]*shape.Type) {
	if t.Form == shape.Ref {
		if n.uses[t.Target]++; n.uses[t.Target] > 1 {
			return
		}
		if t.Target.Name != "" {
			*defined = append(*defined, t.Target)
		}
		n.count(t.Target, defined)
	}
	for _, part := range t.Parts() {
		n.count(part, defined)
	}
}

// claim gives t the name if all that the generated package derives from it is free.
func (n *namer) claim(t *shape.Type, name string) bool {
	if n.taken[name] {
		return false
	}
	t.GoName = name
	declared := &shape.Contract{Types: []*shape.Type{t}}
	if n.kinds[t] != nil {
		declared.Kinds = []*shape.Kind{{Type: shape.RefTo(t)}}
	}
	values := make([]string, len(t.Members))
	for i, m := range t.Members {
		values[i] = m.Value
	}
	members := goname.UnionMembers(values)
	if t.Form == shape.Enum {
		members = goname.EnumMembers(name, values)
	}
	for i, m := range t.Members {
		// A name of the author's is kept if it is free. It gets one try, so that another name for t always helps.
		if m.GoName == "" || n.taken[m.GoName] || n.tried[m] || m.GoName == members[i] {
			m.GoName = members[i]
		}
		if n.tried[m], n.renamed[m] = true, m.GoName != members[i]; m.Type != nil {
			m.Type.Target.GoName = name + m.GoName
			declared.Types = append(declared.Types, m.Type.Target)
		}
	}
	derived := slices.DeleteFunc(goname.List(declared), func(d goname.Name) bool { return d.Owner != "" || d.Node == declared || d.Helper })
	claimed := map[string]bool{}
	for _, d := range derived {
		if n.taken[d.Name] || claimed[d.Name] && t.Form == shape.Enum {
			t.GoName = ""
			return false
		}
		claimed[d.Name] = true
	}
	maps.Copy(n.taken, claimed)
	return true
}

// claimLike gives t the first free one of name, name+word, name2, name3 and so on.
func (n *namer) claimLike(t *shape.Type, name, word string) {
	if n.claim(t, name) || n.claim(t, name+word) {
		return
	}
	for n.suffix[name]++; !n.claim(t, name+strconv.Itoa(n.suffix[name]+1)); {
		n.suffix[name]++
	}
}

// list puts a type under types.
func (n *namer) list(t *shape.Type, name string) {
	if n.isNamed[t] || n.kinds[t] != nil {
		return
	}
	if runes := []rune(name); t.GoName == "" {
		n.claimLike(t, string(runes[:min(len(runes), maxNameLength)]), "Type")
	}
	n.named, n.isNamed[t] = append(n.named, t), true
}

// inside names what is written inside a declared type.
func (n *namer) inside(t *shape.Type, depth int) {
	if t.Form == shape.Ref {
		n.list(t.Target, t.GoName+"Value")
	}
	n.parts(t, t.GoName, 0)
	for _, m := range t.Members {
		if m.Type != nil {
			n.inside(m.Type.Target, depth+1)
		}
	}
	if t.Further != nil {
		n.parts(t.Further, goname.InPlace(t.GoName, "Extra", n.kinds[t] != nil), 0)
	}
	nameFields(t)
	for _, f := range t.Fields {
		name := goname.InPlace(t.GoName, f.GoName, n.kinds[t] != nil)
		switch target := f.Type.Target; {
		case constrainedElem(f.Type) != nil:
		case target == nil:
			if leaf := n.inlineEnum(f.Type); leaf == nil || !n.claim(leaf, name) {
				n.parts(f.Type, name, 0)
			}
		case n.isSingle(target) && depth < maxObjectNesting && len(name) <= maxNameLength && n.claim(target, name):
			n.inside(target, depth+1)
		default:
			n.list(target, name)
		}
	}
}

// isSingle reports whether a declared type has no name and one use.
func (n *namer) isSingle(t *shape.Type) bool { return t.GoName == "" && n.uses[t] == 1 }

// inlineEnum returns the enum that a field's list or map holds, if it fits into the field's line.
func (n *namer) inlineEnum(t *shape.Type) *shape.Type {
	if t.Elem == nil || t.Elem.Form != shape.Ref || t.Key != nil {
		return nil
	}
	if enum := t.Elem.Target; enum.Form == shape.Enum && t.Elem.GoType == "" && n.isSingle(enum) && n.fitsLine(enum) {
		return enum
	}
	return nil
}

// parts names the types inside a list, a tuple, a map or alternatives that one line cannot spell out.
func (n *namer) parts(t *shape.Type, name string, depth int) {
	if t.Form == shape.Object || t.Form == shape.Union {
		return
	}
	for i, part := range t.Parts() {
		own := name + map[shape.Form]string{shape.List: "Item", shape.Tuple: "Rest", shape.Map: "Value"}[t.Form]
		switch {
		case t.Form == shape.Either:
			own += goname.Suffix(string(part.Resolve().Form))
		case i < len(t.Items):
			own = name + "Item" + strconv.Itoa(i)
		case i == 0 && t.Key != nil:
			own = name + "Key"
		}
		switch {
		case part.Form == shape.Ref:
			n.list(part.Target, own)
		case n.hoisted[part] != nil:
		case hasConstraints(part) || depth >= maxListNesting:
			declared := *part
			declared.Nullable, n.hoisted[part] = false, &declared
			n.list(&declared, own)
		default:
			n.parts(part, own, depth+1)
		}
	}
}

// constrainedElem returns the strings or numbers of a field's list or map, if they have a pattern or
// a multiple. Those keys reach them from the field.
func constrainedElem(t *shape.Type) *shape.Type {
	if t.Elem != nil && t.Key == nil && t.Items == nil && t.Elem.Elem == nil && hasConstraints(t.Elem) {
		return t.Elem
	}
	return nil
}

func hasConstraints(t *shape.Type) bool { return t.Keywords() != nil }

func nameFields(t *shape.Type) {
	reserved := map[string]bool{}
	for _, name := range goname.List(&shape.Contract{Types: []*shape.Type{{GoName: "T", Form: t.Form, Unknown: t.Unknown, Further: t.Further}}}) {
		reserved[name.Name] = name.Owner != ""
	}
	taken := map[string]bool{}
	var clashing []*shape.Field
	for _, f := range t.Fields {
		if f.GoName = cmp.Or(f.GoName, goname.Exported(f.Key)); reserved[f.GoName] || taken[f.GoName] {
			clashing = append(clashing, f)
		}
		taken[f.GoName] = true
	}
	last := map[string]int{}
	for _, f := range clashing {
		base := f.GoName
		if reserved[base] {
			f.GoName = base + "Field"
		}
		for taken[f.GoName] {
			last[base]++
			f.GoName = base + strconv.Itoa(last[base]+1)
		}
		taken[f.GoName] = true
	}
}
