package fromgo

import (
	"fmt"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// mapper walks the Go types beside the spec's types that were made from them, and adds go_optional,
// go_type and go_tags, so that the generated fields are declared as the old ones were.
type mapper struct {
	*describer
	// kept says for each declared type whether the generated one is the same as the old one.
	kept map[*shape.Type]bool
	// scalars has the named types that stand for the program's own strings and numbers.
	scalars map[string]*shape.Type
	// enums has the type of each enum of strings, and keyed the maps whose keys may turn out to be one.
	enums map[*types.Named]*shape.Type
	keyed map[*shape.Type]*types.Named
	// notes are about the fields that callers will find changed.
	notes []string
}

// mapKinds gives the kinds' types the mapping of their structs, and returns the notes.
func (d *describer) mapKinds(structs []*types.Named, kinds []*shape.Type) []string {
	m := mapper{
		describer: d, kept: map[*shape.Type]bool{}, scalars: map[string]*shape.Type{},
		enums: map[*types.Named]*shape.Type{}, keyed: map[*shape.Type]*types.Named{},
	}
	for i, old := range structs {
		m.named(old, shape.RefTo(kinds[i]))
	}
	for t, key := range m.keyed {
		if enum := m.enums[key]; enum != nil {
			t.Key = shape.RefTo(enum)
		}
	}
	for _, kind := range kinds {
		kind.GoType = "" // A kind is always generated.
	}
	return m.notes
}

func (m *mapper) object(name string, old *types.Struct, t *shape.Type) (kept bool) {
	fields := m.fieldsOf(old)
	kept = len(fields) == old.NumFields() && t.Form == shape.Object
	for own := range old.Fields() {
		if !slices.ContainsFunc(fields, func(f field) bool { return f.Var == own && !own.Embedded() }) {
			kept = false
			m.note(name, own, "is no field of the generated struct")
		}
	}
	for _, f := range fields {
		for _, object := range t.Objects() {
			if generated := object.Field(f.key); generated != nil && !m.field(name, f, generated) {
				kept = false
			}
		}
	}
	return kept
}

func (m *mapper) note(owner string, f *types.Var, change string) {
	if note := owner + "." + f.Name() + " " + change + "."; !slices.Contains(m.notes, note) {
		m.notes = append(m.notes, note)
	}
}

func (m *mapper) field(owner string, f field, generated *shape.Field) (kept bool) {
	old := f.Type()
	generated.GoTags = otherTags(f.tag)
	isWrapped := qualifiedName(old) == runtimePackage+".Optional"
	switch {
	case isWrapped:
		old = types.Unalias(old).(*types.Named).TypeArgs().At(0)
	case !generated.Optional:
	case indirect(old) != old || mayBeNil(old) && !slices.Contains(f.options, "omitempty"):
		generated.GoOptional = shape.GoPointer
	default:
		generated.GoOptional = shape.GoZero
	}
	generated.Type, kept = m.held(owner+"."+f.Name(), old, generated.Type)
	if !kept || generated.Type.AdmitsNull() && !canBeNil(old) {
		m.note(owner, f.Var, "does not keep its Go type, "+m.spell(f.Type()))
		return false
	}
	return !isWrapped
}

var tagEntry = regexp.MustCompile(`([^\x00-\x20\x7f:"]+):("(?:[^"\\]|\\.)*")`)

// otherTags returns a field's tags other than json, in order.
func otherTags(tag reflect.StructTag) (tags []shape.GoTag) {
	seen := map[string]bool{"json": true}
	for _, entry := range tagEntry.FindAllStringSubmatch(string(tag), -1) {
		if value, err := strconv.Unquote(entry[2]); err == nil && !seen[entry[1]] {
			tags = append(tags, shape.GoTag{Key: entry[1], Value: value})
		}
		seen[entry[1]] = true
	}
	return tags
}

// held returns t with the go_type values that give it the old Go type, and whether they do. Only declared
// types are changed in place, since the importer shares the others.
func (m *mapper) held(place string, old types.Type, t *shape.Type) (mapped *shape.Type, kept bool) {
	if value := indirect(old); value != old {
		mapped, kept = m.held(place, value, t)
		return mapped, kept && !canBeNil(value)
	}
	switch name := qualifiedName(old); name {
	case "time.Time", "time.Duration":
		return withGoType(t, name)
	case runtimePackage + ".Timestamp":
		return t, t.Form == shape.Timestamp
	case "encoding/json.RawMessage":
		return t, goname.HeldAs(t) == shape.Any
	}
	switch old := types.Unalias(old).(type) {
	case *types.Named:
		return m.named(old, t)
	case *types.Basic:
		return withGoType(t, types.Typ[old.Kind()].Name())
	case *types.Interface:
		return withGoType(t, "any")
	case *types.Struct:
		m.object(place, old, t.Resolve())
		return t, false // It gets a name.
	}
	copied := *t
	return &copied, m.collection(place, old, &copied)
}

var usualGoTypes = map[shape.Form]string{shape.String: "string", shape.Int: "int64", shape.Number: "float64", shape.Bool: "bool"}

func withGoType(t *shape.Type, goType string) (mapped *shape.Type, kept bool) {
	switch {
	case usualGoTypes[goname.HeldAs(t)] == goType:
		return t, true
	case !goname.IsKnownType(goType) || goname.Misfit(goType, t) != "":
		return t, false
	}
	copied := *t
	copied.GoType = goType
	return &copied, true
}

func (m *mapper) collection(place string, old types.Type, t *shape.Type) (kept bool) {
	switch old := types.Unalias(old).(type) {
	case *types.Slice:
		if t.Form == shape.List {
			t.Elem, kept = m.held(place, old.Elem(), t.Elem)
		}
	case *types.Array:
		if t.Form == shape.List {
			t.Elem, _ = m.held(place, old.Elem(), t.Elem)
		}
	case *types.Map:
		if t.Form == shape.Map {
			t.Elem, kept = m.held(place, old.Elem(), t.Elem)
			kept = m.keys(old.Key(), t) && kept
		}
	}
	return kept
}

func (m *mapper) keys(old types.Type, t *shape.Type) (kept bool) {
	key := t.Key
	if key == nil {
		key = &shape.Type{Form: shape.String}
	}
	if named, ok := types.Unalias(old).(*types.Named); ok {
		m.keyed[t] = named
		key, kept = m.scalar(named, key)
	} else if key, kept = m.held("", old, key); key.GoType != "" {
		key = m.declared(goname.Exported(key.GoType)+"Key", "", key) // A map's line has no place for a go_type.
	}
	if key.Form != shape.String {
		t.Key = key
	}
	return kept
}

func (m *mapper) named(old *types.Named, t *shape.Type) (mapped *shape.Type, kept bool) {
	if t.Form != shape.Ref || m.isInline(old) {
		return m.scalar(old, t)
	}
	declared := t.Target
	kept, isMapped := m.kept[declared]
	if isMapped {
		return t, kept
	}
	m.kept[declared] = true // A type may contain itself.
	name := m.spell(old)
	switch underlying := old.Underlying().(type) {
	case *types.Struct:
		kept = m.object(name, underlying, declared)
	case *types.Basic:
		// Go lets a string type hold any text, and the empty one above all.
		declared.Open = declared.Form == shape.Enum
		kept = declared.Form == shape.Enum
		m.enums[old] = declared
	default:
		kept = m.collection(name, underlying, declared)
	}
	switch {
	case old.Obj().Pkg() == m.Types:
		kept = old.TypeArgs().Len() == 0 // The generated type takes its place.
	case kept && m.canName(old):
		declared.GoType = qualifiedName(old)
	default:
		kept = false
	}
	m.kept[declared] = kept
	return t, kept
}

// canName reports whether a go_type can name the type.
func (m *mapper) canName(t *types.Named) bool {
	return t.TypeArgs().Len() == 0 && t.Obj().Exported()
}

// scalar gives t a string, a number or a bool of the program's own. That type keeps its declaration,
// with its constants and methods.
func (m *mapper) scalar(old *types.Named, t *shape.Type) (mapped *shape.Type, kept bool) {
	basic, ok := old.Underlying().(*types.Basic)
	if !ok || !m.canName(old) || goname.Misfit(basic.Name(), t) != "" {
		return t, false
	}
	own := *t
	own.GoType = qualifiedName(old)
	if t.Form == shape.Ref {
		return &own, true
	}
	return m.declared(old.Obj().Name(), m.doc(old.Obj().Pos()), &own), true
}

// declared returns a reference to a named type that is t, which its uses share.
func (m *mapper) declared(name, doc string, t *shape.Type) *shape.Type {
	identity := fmt.Sprint(t.GoType, t.Form, t.Min, "..", t.Max, t.Format, t.Values.String(), t.Keywords())
	if m.scalars[identity] == nil {
		declared := *t
		declared.Name = name
		declared.Doc = doc
		declared.Nullable = false
		m.scalars[identity] = &declared
	}
	use := shape.RefTo(m.scalars[identity])
	use.Nullable = t.Nullable
	return use
}

// mayBeNil reports a slice or a map, whose nil encoding/json writes as null.
func mayBeNil(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Slice, *types.Map:
		return wellKnown(t) == nil && method(t, "MarshalText") == nil
	}
	return false
}

func canBeNil(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Slice, *types.Map, *types.Pointer, *types.Interface:
		return true
	}
	return false
}
