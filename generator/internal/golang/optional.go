package golang

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func isWrapped(f *shape.Field) bool { return f.Optional && f.GoOptional == shape.GoWrapped }

// heldType returns the type as a field holds it, which admits null where the field has a pointer. A
// wrapped struct is behind one, so that it may contain itself.
func heldType(f *shape.Field) *shape.Type {
	hasOwnNil := f.Type.AdmitsNull() || isCollection(f.Type) || heldAs(f.Type) == shape.Any
	needsPointer := f.Optional && f.GoOptional == shape.GoPointer || isWrapped(f) && isStruct(f.Type)
	if hasOwnNil || !needsPointer {
		return f.Type
	}
	pointer := *f.Type
	pointer.Nullable = true
	return &pointer
}

func fieldType(f *shape.Field) *jen.Statement {
	if isWrapped(f) {
		return envelope("Optional").Types(withoutAliases(heldType(f)))
	}
	return goType(heldType(f))
}

// isPresent returns the condition that x, an optional field, is present, or its opposite unless want is set.
func isPresent(f *shape.Field, x *jen.Statement, want bool) condition {
	t := heldType(f)
	isNilSlice := isCollection(t) && f.GoOptional == shape.GoPointer
	switch form := heldAs(t); {
	case isWrapped(f):
		return call(x.Clone().Dot("Present"), want)
	case isPointer(t) || isNilSlice || conversionOf(t) == anyValue:
		return compare(x, "!=", jen.Nil(), want)
	case isCollection(t) || form == shape.Any:
		return compare(jen.Len(x), ">", jen.Lit(0), want)
	case isStruct(t):
		return call(wire("IsZero").Call(jen.Op("&").Add(x)), !want)
	case conversionOf(t) == moment:
		return call(x.Clone().Dot("IsZero").Call(), !want)
	case form == shape.Bool:
		return call(toUsual(t, x), want)
	case form == shape.Int || form == shape.Number || conversionOf(t) == isoDuration:
		return compare(x, "!=", jen.Lit(0), want)
	}
	return compare(x, "!=", jen.Lit(""), want)
}

// omitOption returns the option of the json tag that would make encoding/json leave out the same values.
func omitOption(f *shape.Field) string {
	t := heldType(f)
	switch {
	case !f.Optional:
		return ""
	case isWrapped(f), isCollection(t) && f.GoOptional == shape.GoPointer:
		return ",omitzero"
	case !isPointer(t) && (isStruct(t) || conversionOf(t) == moment):
		return ",omitzero"
	}
	return ",omitempty"
}

// ruledFields says what the contract's rules need to know of each field. The fast path checks rules on
// Go values, so it must leave a document to the interpreter wherever those have lost something of that.
type ruledFields map[*shape.Field]needs

type needs struct {
	// spelling is the value as it was written, and presence is whether a zero or a null was there.
	spelling, presence bool
}

func findRuledFields(c *shape.Contract) ruledFields {
	ruled := ruledFields{}
	for _, t := range c.Types {
		for _, rule := range t.Rules {
			for _, test := range []*shape.Test{rule.When, rule.Require, rule.Otherwise} {
				for _, leaf := range test.Leaves() {
					ruled.add(leaf, t)
				}
			}
		}
	}
	return ruled
}

func (ruled ruledFields) add(leaf *shape.Test, root *shape.Type) {
	for step, fields := range goname.FieldsOn(leaf.Path, root) {
		for _, f := range fields {
			need := ruled[f]
			need.spelling = need.spelling || leaf.Op != shape.Present
			// Several documents give a struct its zero value, so no one of them can be tried.
			need.presence = need.presence || isStruct(f.Type) || goname.DroppedValue(f, leaf, step) != nil
			ruled[f] = need
		}
	}
	if leaf.Op != shape.Equal || leaf.Length {
		return
	}
	ends, _ := leaf.Path.Types(root)
	for _, end := range ends {
		end.Walk(func(t *shape.Type) {
			for _, f := range t.Fields {
				ruled[f] = needs{spelling: true, presence: true}
			}
		})
	}
}

// guard returns the statement that gives up if x, which has just been read, is not all that a rule
// needs to know of the field. It is nil if x always is.
func (ruled ruledFields) guard(f *shape.Field, x *jen.Statement) *jen.Statement {
	switch need := ruled[f]; {
	case need.spelling && isRewritten(f.Type, map[*shape.Type]bool{}):
		return decoder("Require", jen.False())
	case need.presence && f.Optional && !isWrapped(f) && (f.GoOptional == shape.GoZero || f.Type.AdmitsNull()):
		return decoder("Require", isPresent(f, x, true).code())
	}
	return nil
}

// isRewritten reports whether Go rewrites a value of t, or an item in it. Fields answer for themselves.
func isRewritten(t *shape.Type, seen map[*shape.Type]bool) bool {
	resolved := t.Resolve()
	if conversionOf(t).rewrites() {
		return true
	}
	if seen[resolved] || resolved.Form == shape.Union {
		return false
	}
	seen[resolved] = true
	var parts []*shape.Type
	switch {
	case resolved.Form != shape.Object:
		parts = resolved.Parts()
	case resolved.Further != nil:
		parts = append(parts, resolved.Further)
	}
	return slices.ContainsFunc(parts, func(part *shape.Type) bool { return isRewritten(part, seen) })
}
