package shape

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Form says what sort of type a Type is.
type Form string

// The forms. Enum, Object and Union are always declared, and are used through a Ref.
const (
	String    Form = "string"
	Int       Form = "int"
	Number    Form = "number"
	Bool      Form = "bool"
	Any       Form = "any"
	Timestamp Form = "timestamp"
	Version   Form = "version"
	Const     Form = "const" // one of Values
	Enum      Form = "enum"  // one of the strings in Members
	List      Form = "list"
	Map       Form = "map"
	Object    Form = "object"
	Union     Form = "union"  // one of the objects in Members, told apart by Tag
	Either    Form = "either" // one of Options, told apart by their JSON types
	Ref       Form = "ref"
)

// UnknownFields says what becomes of keys that an object does not declare.
type UnknownFields string

// The policies for unknown keys.
const (
	Ignore UnknownFields = ""
	Keep   UnknownFields = "keep"
	Reject UnknownFields = "reject"
)

// Type is the set of values that a field may hold.
type Type struct {
	// GoName is set on declared types, and is unique in the contract.
	GoName string `json:"goName,omitempty"`
	// Name is the type's name under "types" in the spec. It is empty for all others.
	Name string `json:"name,omitempty"`
	Doc  string `json:"doc,omitempty"`
	Form Form   `json:"form"`
	// Nullable admits null as well. Enum, Object and Union leave it to the Ref that uses them.
	Nullable bool `json:"nullable,omitempty"`

	// Ref is the Go name of Target, a declared type. A Ref adds nothing but Nullable.
	Ref    string `json:"ref,omitempty"`
	Target *Type  `json:"-"`

	// Min and Max bound a value, or the length of a String or List. Only for Number may they have
	// a fraction or be exclusive; otherwise they are plain digits that fit 64 bits.
	Min          json.Number `json:"min,omitempty"`
	Max          json.Number `json:"max,omitempty"`
	ExclusiveMin bool        `json:"exclusiveMin,omitempty"`
	ExclusiveMax bool        `json:"exclusiveMax,omitempty"`
	// MultipleOf is positive, and for Int plain digits.
	MultipleOf json.Number `json:"multipleOf,omitempty"`
	// Pattern constrains a String or a Timestamp.
	Pattern *Pattern `json:"pattern,omitempty"`
	// Unique demands that a List's items differ as they were written.
	Unique bool `json:"unique,omitempty"`
	// Example is the author's example for a declared type.
	Example *jsontree.Value `json:"-"`

	// Elem is the type of a List's items or a Map's values.
	Elem *Type `json:"elem,omitempty"`
	// Values are a Const's.
	Values Values `json:"values,omitempty"`
	// Options are an Either's. None of them admits null.
	Options []*Type `json:"options,omitempty"`

	Fields  []*Field      `json:"fields,omitempty"`
	Unknown UnknownFields `json:"unknown,omitempty"`

	// Tag is a Union's key. A member's object has it too, and its first field is then that key, a Const.
	Tag     string    `json:"tag,omitempty"`
	Members []*Member `json:"members,omitempty"`
	Groups  []*Group  `json:"groups,omitempty"`

	// Rules and Predicates belong to an Object or a Union.
	Rules      []*Rule      `json:"rules,omitempty"`
	Predicates []*Predicate `json:"predicates,omitempty"`
}

// Field is one key of an object.
type Field struct {
	Key    string `json:"key"`
	GoName string `json:"-"`
	Type   *Type  `json:"type"`
	Doc    string `json:"doc,omitempty"`
	// Optional lets the key be absent and stay so. A field with a Default is not Optional.
	Optional bool `json:"optional,omitempty"`
	// Default is what an absent key reads as, with its own defaults filled in.
	Default *jsontree.Value `json:"-"`
	Example *jsontree.Value `json:"-"`
	// Deprecated says what to use instead.
	Deprecated string `json:"deprecated,omitempty"`
}

// Member is one choice of an Enum or a Union.
type Member struct {
	Value string `json:"value"`
	// GoName is an enum member's constant, or a union member's field.
	GoName string `json:"-"`
	Doc    string `json:"doc,omitempty"`
	Action string `json:"action,omitempty"`
	// Type refers to a union member's object.
	Type *Type `json:"type,omitempty"`
}

// Group is a named subset of an Enum.
type Group struct {
	Name string `json:"name"`
	// GoName is the method's name without its Is.
	GoName  string   `json:"-"`
	Members []string `json:"members"`
}

// RefTo returns a reference to a declared type.
func RefTo(declared *Type) *Type { return &Type{Form: Ref, Ref: declared.GoName, Target: declared} }

// Resolve follows references to the type that says what the values are.
func (t *Type) Resolve() *Type {
	for t.Form == Ref {
		t = t.Target
	}
	return t
}

// AdmitsNull reports whether null is one of t's values.
func (t *Type) AdmitsNull() bool {
	if t.Form == Ref {
		return t.Nullable || t.Target.AdmitsNull()
	}
	return t.Nullable || t.Form == Any || t.Values.Contains(jsontree.NewNull())
}

// Admits reports whether some of t's values are of the given JSON type.
func (t *Type) Admits(jsonType jsontree.Type) bool {
	if jsonType == jsontree.Null {
		return t.AdmitsNull()
	}
	switch t = t.Resolve(); t.Form {
	case Any:
		return true
	case Const:
		return slices.ContainsFunc(t.Values, func(v *jsontree.Value) bool { return v.Type == jsonType })
	case Either:
		return t.Option(jsonType) != nil
	case Bool:
		return jsonType == jsontree.Bool
	case Int, Number:
		return jsonType == jsontree.Number
	case List:
		return jsonType == jsontree.Array
	case Map, Object, Union:
		return jsonType == jsontree.Object
	}
	return jsonType == jsontree.String
}

// Option returns the one of an Either's options that takes the given JSON type, or nil.
func (t *Type) Option(jsonType jsontree.Type) *Type {
	return find(t.Options, func(option *Type) bool { return option.Admits(jsonType) })
}

// Field returns an Object's field, or nil.
func (t *Type) Field(key string) *Field {
	return find(t.Fields, func(f *Field) bool { return f.Key == key })
}

// Member returns an Enum's or a Union's member, or nil.
func (t *Type) Member(value string) *Member {
	return find(t.Members, func(m *Member) bool { return m.Value == value })
}

// Objects returns an Object itself, or the object of each of a Union's members.
func (t *Type) Objects() []*Type {
	switch t = t.Resolve(); t.Form {
	case Object:
		return []*Type{t}
	case Union:
		objects := make([]*Type, len(t.Members))
		for i, m := range t.Members {
			objects[i] = m.Type.Resolve()
		}
		return objects
	}
	return nil
}

// Parts returns the types that are written inside t. It does not follow a reference.
func (t *Type) Parts() []*Type {
	parts := slices.Clone(t.Options)
	if t.Elem != nil {
		parts = append(parts, t.Elem)
	}
	for _, f := range t.Fields {
		parts = append(parts, f.Type)
	}
	for _, m := range t.Members {
		if m.Type != nil {
			parts = append(parts, m.Type)
		}
	}
	return parts
}

// Walk visits t and each type that it reaches, once each, in spec order.
func (t *Type) Walk(visit func(*Type)) { t.walk(visit, map[*Type]bool{}) }

func (t *Type) walk(visit func(*Type), seen map[*Type]bool) {
	if t == nil || seen[t] {
		return
	}
	seen[t] = true
	visit(t)
	t.Target.walk(visit, seen)
	for _, part := range t.Parts() {
		part.walk(visit, seen)
	}
}

// IntRange returns the inclusive bounds of an Int, or of a String's or a List's length.
func (t *Type) IntRange() (lo, hi int64) {
	lo, hi = 0, math.MaxInt64
	if t.Form == Int {
		lo = math.MinInt64
	}
	if t.Min != "" {
		lo, _ = t.Min.Int64()
	}
	if t.Max != "" {
		hi, _ = t.Max.Int64()
	}
	return lo, hi
}

// FloatRange returns the least and the greatest float64 that a Number admits.
func (t *Type) FloatRange() (lo, hi float64) {
	lo, hi = -math.MaxFloat64, math.MaxFloat64
	if t.Min != "" {
		if lo, _ = t.Min.Float64(); t.ExclusiveMin {
			lo = math.Nextafter(lo, math.Inf(1))
		}
	}
	if t.Max != "" {
		if hi, _ = t.Max.Float64(); t.ExclusiveMax {
			hi = math.Nextafter(hi, math.Inf(-1))
		}
	}
	return lo, hi
}

// Required reports whether a document must have the key.
func (f *Field) Required() bool { return !f.Optional && f.Default == nil }

func find[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}
