package fromgo

import (
	"cmp"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/internal/gocode/gopkg"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/importer"
)

// describer writes Go types as JSON Schema, which the schema importer then takes on.
type describer struct {
	*gopkg.Package
	dir string

	definitions *jsontree.Value
	defined     []*types.Named
	names       typeutil.Map
	// places maps the JSON pointers of definitions and properties to their declarations.
	places   map[string]token.Pos
	problems []importer.Problem
}

// place is where a type is used, in the schema and in the source.
type place struct {
	pointer string
	pos     token.Pos
}

func (p place) below(tokens string) place { return place{p.pointer + "/" + tokens, p.pos} }

// object builds a schema from keys and their values: strings, ints or *jsontree.Value.
func object(pairs ...any) *jsontree.Value {
	schema := jsontree.NewObject()
	for pair := range slices.Chunk(pairs, 2) {
		switch key := pair[0].(string); value := pair[1].(type) {
		case string:
			schema.Set(key, jsontree.NewString(value))
		case int64:
			schema.Set(key, jsontree.NewInt(value))
		case *jsontree.Value:
			schema.Set(key, value)
		}
	}
	return schema
}

// define returns the name of a type's entry in $defs, which describeAll fills in.
func (d *describer) define(t *types.Named) string {
	if name, ok := d.names.At(t).(string); ok {
		return name
	}
	base := t.Obj().Name()
	for argument := range t.TypeArgs().Types() {
		base += goname.Suffix(types.TypeString(argument, func(*types.Package) string { return "" }))
	}
	name := base
	for n := 1; d.places["#/$defs/"+name].IsValid(); n++ {
		name = goname.Exported(t.Obj().Pkg().Name()) + base + strings.TrimPrefix(strconv.Itoa(n), "1")
	}
	d.names.Set(t, name)
	d.defined, d.places["#/$defs/"+name] = append(d.defined, t), t.Obj().Pos()
	return name
}

func (d *describer) describeAll() {
	for i := 0; i < len(d.defined); i++ {
		t := d.defined[i]
		name := d.define(t)
		at := place{"#/$defs/" + name, t.Obj().Pos()}
		schema := d.selfDescribed(t, at)
		if schema == nil {
			schema = d.enum(t)
		}
		if schema == nil {
			schema = d.describe(t.Underlying(), at)
		}
		doc := strings.TrimSpace(d.doc(t.Obj().Pos()) + " " + textOf(schema.Get("description")))
		schema.Set("description", jsontree.NewString(doc))
		d.definitions.Members = append(d.definitions.Members, jsontree.Member{Key: name, Value: schema})
	}
}

func textOf(v *jsontree.Value) string { return cmp.Or(v, jsontree.NewNull()).Text }

var softBreak = regexp.MustCompile(`([^\n])\n([^\s-])`)

// doc returns a declaration's comment with each paragraph on one line.
func (d *describer) doc(pos token.Pos) string { return softBreak.ReplaceAllString(d.Doc(pos), "$1 $2") }

const runtimePackage = "github.com/envgen/envgen/runtime/envelope"

func qualifiedName(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		return named.Obj().Pkg().Path() + "." + named.Obj().Name()
	}
	return ""
}

func wellKnown(t types.Type) *jsontree.Value {
	switch qualifiedName(t) {
	case "time.Time", runtimePackage + ".Timestamp":
		return object("type", "string", "format", "date-time")
	case "time.Duration":
		return object("type", "integer", "description", "In nanoseconds.")
	case "encoding/json.RawMessage", "encoding/json/jsontext.Value":
		return object()
	case "encoding/json.Number":
		return object("type", "number")
	}
	return nil
}

func (d *describer) describe(t types.Type, at place) *jsontree.Value {
	if schema := wellKnown(t); schema != nil {
		return schema
	}
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if qualifiedName(t) == runtimePackage+".Optional" {
			return d.describe(t.TypeArgs().At(0), at)
		}
		// A problem with the type as a whole is for the field to solve, with a tag.
		if problem := d.undescribable(t); problem != "" {
			d.report(at.pos, "%s; say what its JSON is with a tag such as jsonschema:\"type=string\", or leave it out with json:\"-\"", problem)
			return object()
		}
		if d.isInline(t) && !isBasic(t, types.IsComplex) {
			return d.scalar(t)
		}
		return object("$ref", "#/$defs/"+d.define(t))
	case *types.Pointer:
		return orNull(d.describe(t.Elem(), at))
	case *types.Struct:
		return d.object(t, at)
	case *types.Slice:
		if isBasic(t.Elem(), types.IsInteger) && t.Elem().Underlying().(*types.Basic).Kind() == types.Uint8 && method(t.Elem(), "MarshalText") == nil {
			return object("type", "string", "format", "base64")
		}
		return object("type", "array", "items", d.item(t.Elem(), at.below("items")))
	case *types.Array:
		return object("type", "array", "items", d.item(t.Elem(), at.below("items")), "minItems", t.Len(), "maxItems", t.Len())
	case *types.Map:
		schema := object("type", "object", "additionalProperties", d.item(t.Elem(), at.below("additionalProperties")))
		switch {
		case isBasic(t.Key(), types.IsString) || method(t.Key(), "MarshalText") != nil:
		case isBasic(t.Key(), types.IsInteger):
			schema.Set("propertyNames", basic(t.Key().Underlying().(*types.Basic)))
		default:
			d.report(at.pos, "encoding/json cannot write a map whose keys are of type %s", d.spell(t.Key()))
		}
		return schema
	case *types.Interface:
		if t.Empty() {
			return object()
		}
	case *types.Basic:
		if schema := basic(t); schema != nil {
			return schema
		}
		if t.Kind() == types.Invalid {
			d.report(at.pos, "this type is not declared, or its package cannot be loaded%s", d.errorOnLine(at.pos))
			return object()
		}
	}
	d.report(at.pos, "%s has no JSON form; leave it out with json:\"-\"", d.spell(t))
	return object()
}

// item describes a value that is written even if it is nil.
func (d *describer) item(t types.Type, at place) *jsontree.Value {
	if mayBeNil(t) {
		return orNull(d.describe(t, at))
	}
	return d.describe(t, at)
}

// isInline reports a named string, number or bool that is no enum of strings. It gets no definition,
// so that a field's tags can narrow it.
func (d *describer) isInline(t *types.Named) bool {
	_, isBasicType := t.Underlying().(*types.Basic)
	return isBasicType && (!isBasic(t, types.IsString) || d.enum(t) == nil)
}

func (d *describer) scalar(t *types.Named) *jsontree.Value {
	if method(t, "MarshalText") != nil && !isBasic(t, types.IsString) {
		return object("type", "string")
	}
	return cmp.Or(d.enum(t), basic(t.Underlying().(*types.Basic)), object())
}

func (d *describer) errorOnLine(pos token.Pos) string {
	position := d.Fset.Position(pos)
	for _, text := range d.Errors {
		if rest, ok := strings.CutPrefix(text, fmt.Sprintf("%s:%d:", position.Filename, position.Line)); ok {
			return ":" + strings.TrimLeft(rest, "0123456789:")
		}
	}
	return ""
}

func (d *describer) spell(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == d.Types {
			return ""
		}
		return pkg.Name()
	})
}

func orNull(schema *jsontree.Value) *jsontree.Value {
	schema.Set("nullable", jsontree.NewBool(true))
	return schema
}

func isBasic(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

var intBits = map[types.BasicKind]int{types.Int8: 8, types.Int16: 16, types.Int32: 32, types.Uint8: 8, types.Uint16: 16, types.Uint32: 32}

func basic(t *types.Basic) *jsontree.Value {
	size, narrow := intBits[t.Kind()]
	switch {
	case isBasic(t, types.IsString):
		return object("type", "string")
	case isBasic(t, types.IsBoolean):
		return object("type", "boolean")
	case isBasic(t, types.IsFloat):
		return object("type", "number")
	case !isBasic(t, types.IsInteger):
		return nil
	case isBasic(t, types.IsUnsigned) && narrow:
		return object("type", "integer", "minimum", int64(0), "maximum", int64(1)<<size-1)
	case isBasic(t, types.IsUnsigned):
		return object("type", "integer", "minimum", int64(0))
	case narrow:
		return object("type", "integer", "minimum", int64(-1)<<(size-1), "maximum", int64(1)<<(size-1)-1)
	}
	return object("type", "integer")
}

func method(t types.Type, name string) *types.Func {
	found, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	f, _ := found.(*types.Func)
	return f
}

// undescribable says why a type's declaration does not tell what its JSON is, or returns "".
func (d *describer) undescribable(t *types.Named) string {
	if i, ok := t.Underlying().(*types.Interface); ok && !i.Empty() {
		return d.spell(t) + " is an interface, which many types may fill"
	}
	for _, name := range []string{"MarshalJSON", "UnmarshalJSON", "JSONSchema", "JSONSchemaExtend"} {
		m := method(t, name)
		if m == nil || wellKnown(receiverOf(m)) != nil {
			continue
		}
		// envgen's own method writes what the struct declares, but for a union.
		if !d.ByEnvgen(m.Pos()) || method(t, "Tag") != nil {
			return d.spell(t) + " has its own " + name + " method"
		}
	}
	return ""
}

func receiverOf(m *types.Func) types.Type { return indirect(m.Signature().Recv().Type()) }

func indirect(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// selfDescribed returns the schema of a type whose methods decide its JSON, or nil.
func (d *describer) selfDescribed(t *types.Named, at place) *jsontree.Value {
	if problem := d.undescribable(t); problem != "" {
		d.report(at.pos, "%s, so its fields do not tell what its JSON is", problem)
		return object()
	}
	if m := method(t, "MarshalJSON"); m != nil {
		return wellKnown(receiverOf(m))
	}
	if method(t, "MarshalText") != nil && !isBasic(t, types.IsString) {
		return object("type", "string")
	}
	return nil
}

// notAMember matches constants that name one value of an open type.
var notAMember = regexp.MustCompile(`^(?:[Dd]efault|[Mm]ax|[Mm]in|num)(?:\p{Lu}|$)`)

// enum returns the schema of a type whose package declares constants of it, or nil.
func (d *describer) enum(t *types.Named) *jsontree.Value {
	var constants []*types.Const
	scope := t.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), t) && c.Val().Kind() != constant.Unknown {
			constants = append(constants, c)
		}
	}
	if !slices.ContainsFunc(constants, func(c *types.Const) bool { return !notAMember.MatchString(c.Name()) }) {
		return nil
	}
	slices.SortFunc(constants, func(a, b *types.Const) int {
		x, y := d.Fset.Position(a.Pos()), d.Fset.Position(b.Pos())
		return cmp.Or(strings.Compare(x.Filename, y.Filename), x.Offset-y.Offset)
	})
	seen := map[string]bool{}
	constants = slices.DeleteFunc(constants, func(c *types.Const) bool {
		repeated := seen[c.Val().ExactString()]
		seen[c.Val().ExactString()] = true
		return repeated
	})
	switch {
	case isBasic(t, types.IsString):
		members := jsontree.NewArray()
		for _, c := range constants {
			value := jsontree.NewArray(jsontree.NewString(constant.StringVal(c.Val())))
			members.Items = append(members.Items, object("enum", value, "description", d.doc(c.Pos()), "x-go-name", c.Name()))
		}
		return object("anyOf", members)
	case isBasic(t, types.IsInteger):
		return numbered(constants)
	}
	return nil
}

// numbered returns the schema of an iota enum, or nil for flags, units and the like.
func numbered(constants []*types.Const) *jsontree.Value {
	values := jsontree.NewArray()
	var meanings []string
	var powersOfTwo, highest int64
	for _, c := range constants {
		n, fits := constant.Int64Val(c.Val())
		if !fits {
			return nil
		}
		if bits.OnesCount64(uint64(n)) == 1 {
			powersOfTwo++
		}
		highest = max(highest, n)
		values.Items, meanings = append(values.Items, jsontree.NewInt(n)), append(meanings, fmt.Sprintf("%d is %s", n, c.Name()))
	}
	// Flags are 1, 2, 4 and so on, with gaps that counting does not leave.
	if count := int64(len(constants)); count < 2 || powersOfTwo >= 3 && highest > count && powersOfTwo*2 > count {
		return nil
	}
	// A field that was never set is written too.
	if !shape.Values(values.Items).Contains(jsontree.NewInt(0)) {
		values.Items = append(values.Items, jsontree.NewInt(0))
		meanings = append(meanings, "0 is none of these")
	}
	return object("enum", values, "description", strings.Join(meanings, ", ")+".")
}
