package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// A type with a go_type is read, checked and compared in its usual Go type. This file converts between
// that and the chosen one.

// conversion says how a chosen Go type relates to the usual one.
type conversion int

const (
	unchosen   conversion = iota
	underlying            // Go's own conversion does it, and loses nothing
	integer
	float
	moment
	isoDuration
	anyValue
)

func conversionOf(t *shape.Type) conversion {
	switch goType, form := t.ChosenGoType(), heldAs(t); {
	case goType == "" || goType == usualNames[form]:
		return unchosen
	case form == shape.Int:
		return integer
	case form == shape.Number:
		return float
	case goType == "time.Time":
		return moment
	case goType == "time.Duration":
		return isoDuration
	case goType == "any":
		return anyValue
	}
	return underlying
}

var usualNames = map[shape.Form]string{shape.String: "string", shape.Int: "int64", shape.Number: "float64", shape.Bool: "bool"}

// rewrites reports whether two values of a document may become one Go value.
func (c conversion) rewrites() bool {
	return c == float || c == moment || c == isoDuration || c == anyValue
}

// chosenType spells t's go_type.
func chosenType(t *shape.Type) *jen.Statement {
	importPath, name := goname.SplitType(t.ChosenGoType())
	if importPath == "" {
		return jen.Id(name)
	}
	return jen.Qual(importPath, name)
}

// toChosen converts x, which the decoder d has read in t's usual Go type.
func toChosen(t *shape.Type, x *jen.Statement) *jen.Statement {
	switch conversionOf(t) {
	case underlying:
		return chosenType(t).Call(x)
	case integer:
		return wire("AsInteger").Types(chosenType(t)).Call(jen.Id("d"), x)
	case float:
		return wire("AsFloat").Types(chosenType(t)).Call(jen.Id("d"), x)
	case moment:
		return through("AsTime", x)
	case isoDuration:
		return through("AsDuration", x)
	case anyValue:
		return wire("AsAny").Call(x)
	}
	return x
}

// toUsual converts x, a value of t that is not null, to t's usual Go type.
func toUsual(t *shape.Type, x *jen.Statement) *jen.Statement {
	switch conversionOf(t) {
	case underlying, integer:
		return usualType(t).Call(x)
	case float:
		return wire("Widened").Call(x)
	case moment:
		return envelope("TimestampOf").Call(x)
	case isoDuration:
		return jen.Qual(shapePath, "FormatDuration").Call(x)
	case anyValue:
		return wire("Encoded").Call(x, wire("PutAny"))
	}
	return x
}

// chosenWriter returns wire's function that writes t's chosen Go type as it is, or nil if there is none.
func chosenWriter(t *shape.Type) *jen.Statement {
	name := map[conversion]string{
		integer: "PutInteger", float: "PutFloat", moment: "PutTime", isoDuration: "PutDuration", anyValue: "PutAny",
	}[conversionOf(t)]
	if name == "" {
		return nil
	}
	return wire(name)
}

// standsForItself reports a named type whose go_type is that very name in this package.
func (g *generator) standsForItself(t *shape.Type) bool {
	return t.GoType == g.Path+"."+t.GoName && !hasOwnFunctions(t)
}

// withNumberTypes tells the description how wide the program's own number types are, which only the
// compiler knows.
func (g *generator) withNumberTypes(description *jen.Statement) *jen.Statement {
	told := map[string]bool{}
	goname.EachType(g.Contract, func(t *shape.Type) {
		isNumber := heldAs(t) == shape.Int || heldAs(t) == shape.Number
		if goname.IsOwnType(t.GoType) && isNumber && !told[t.GoType] {
			told[t.GoType] = true
			description.Op(".").Line().Id("WithNumberType").Call(text(t.GoType), chosenType(t).Call(jen.Lit(0)))
		}
	})
	return description
}
