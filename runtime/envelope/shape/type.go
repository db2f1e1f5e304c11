package shape

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Form says what sort of type a Type is.
type Form string

// The forms. Enum, Tuple, Object and Union are always declared, and are used through a Ref.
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
	Tuple     Form = "tuple" // a list whose first items each have a type of their own, in Items
	Map       Form = "map"
	Object    Form = "object"
	Union     Form = "union"  // one of the objects in Members, told apart by Tag or by their required keys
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
	// Nullable admits null as well. Enum, Tuple, Object and Union leave it to the Ref that uses them.
	Nullable bool `json:"nullable,omitempty"`

	// Ref is the Go name of Target, a declared type. A Ref adds nothing but Nullable.
	Ref    string `json:"ref,omitempty"`
	Target *Type  `json:"-"`

	// Min and Max bound a value, or the length of a String, List or Tuple. Only for Number may
	// they have a fraction or be exclusive; otherwise they are plain digits that fit 64 bits. A
	// Tuple's Min counts its required Items, and its Max counts all of them unless it has an Elem.
	Min          json.Number `json:"min,omitempty"`
	Max          json.Number `json:"max,omitempty"`
	ExclusiveMin bool        `json:"exclusiveMin,omitempty"`
	ExclusiveMax bool        `json:"exclusiveMax,omitempty"`
	// MultipleOf is positive, and for Int plain digits.
	MultipleOf json.Number `json:"multipleOf,omitempty"`
	// Pattern constrains a String or a Timestamp.
	Pattern *Pattern `json:"pattern,omitempty"`
	// Format names the entry of Formats that a String's Pattern came from. It changes only wording.
	Format string `json:"format,omitempty"`
	// Unique demands that a List's or a Tuple's items differ as they were written.
	Unique bool `json:"unique,omitempty"`
	// Example is the author's example for a declared type.
	Example *jsontree.Value `json:"shown,omitempty"`

	// GoType is the spec's go_type: the Go type that holds the values in place of the usual one.
	GoType string `json:"goType,omitempty"`

	// Elem is the type of a List's items, of a Map's values, or of the items that may follow a
	// Tuple's Items.
	Elem *Type `json:"elem,omitempty"`
	// Items are the types of a Tuple's first items.
	Items []*Type `json:"items,omitempty"`
	// Key is the type of a Map's keys: a String, an Enum or an Int, or nil for any key.
	Key *Type `json:"key,omitempty"`
	// KeyGoType is the go_type of the keys of a Map that has no Key, since it takes any string.
	KeyGoType string `json:"-"`
	// Values are a Const's.
	Values Values `json:"values,omitempty"`
	// Options are an Either's. None of them admits null.
	Options []*Type `json:"options,omitempty"`

	Fields  []*Field      `json:"fields,omitempty"`
	Unknown UnknownFields `json:"unknown,omitempty"`
	// Further is a Map that takes an Object's keys beyond its Fields. A key that the Map does not
	// admit is unknown, and Unknown is then never Keep.
	Further *Type `json:"further,omitempty"`

	// Tag is a Union's key, or empty if it has none. A member's object has it too, and its first
	// field is then that key: a Const, with a Default if the member may leave the key out.
	Tag string `json:"tag,omitempty"`
	// TagType is Bool or Int for a Union whose tag is not a string.
	TagType Form `json:"tagType,omitempty"`
	// FirstMatch reads an object that is valid as several members as the first of them. Without it,
	// such an object is refused.
	FirstMatch bool `json:"firstMatch,omitempty"`

	Members []*Member `json:"members,omitempty"`
	Groups  []*Group  `json:"groups,omitempty"`

	// Open lets a stored document hold any string for an Enum. An agent's reply must still hold a member.
	Open bool `json:"open,omitempty"`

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
	// GoOptional is how Go holds an Optional field, and GoTags are its struct tags other than json.
	GoOptional GoOptional `json:"-"`
	GoTags     []GoTag    `json:"-"`
}

// Member is one choice of an Enum or a Union.
type Member struct {
	// Value is an enum's string, the spelling of a union member's tag, or the name of a member that
	// has no tag.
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
	case List, Tuple:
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
	parts := slices.Concat(t.Options, t.Items)
	if t.Key != nil {
		parts = append(parts, t.Key)
	}
	if t.Elem != nil {
		parts = append(parts, t.Elem)
	}
	for _, f := range t.Fields {
		parts = append(parts, f.Type)
	}
	if t.Further != nil {
		parts = append(parts, t.Further)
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

// IntRange returns the inclusive bounds of an Int, or of the length of a String, List or Tuple.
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
