package golang

import (
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	fastpath "github.com/envgen/envgen/runtime/envelope/wire"
)

func (g *generator) declareTypes(f *jen.File, types []*shape.Type, roles map[*shape.Type]string) {
	for _, t := range types {
		doc := t.Doc
		if kind := g.kinds[t]; kind != nil {
			doc = kind.Doc
		}
		if t.Form == shape.Union {
			doc = shape.Continue(doc, "Exactly one of its fields is set.")
		}
		if t.Form == shape.Tuple {
			doc = shape.Continue(doc, "In JSON it is a list of its fields.")
		}
		f.Line()
		declaration := comment(t.GoName + " is " + roles[t] + ". " + doc).Type().Id(t.GoName)
		switch {
		case t.Form == shape.Enum:
			f.Add(declaration.String())
			declareEnum(f, t)
		case t.Form == shape.Object:
			f.Add(declaration.Struct(spaced(structFields(t))...))
			g.declareConstructor(f, t)
		case t.Form == shape.Union:
			f.Add(declaration.Struct(spaced(unionFields(t))...))
			declareTag(f, t)
		case t.Form == shape.Tuple:
			f.Add(declaration.Struct(spaced(tupleFields(t))...))
		case hasOwnFunctions(t):
			f.Add(declaration.Add(goType(t)))
		default:
			f.Add(declaration.Op("=").Add(goType(t)))
		}
		for _, p := range t.Predicates {
			f.Line()
			f.Add(comment("Is" + p.GoName + " reports whether " + p.Test.String() + ".")).
				Func().Params(jen.Id("v").Op("*").Id(t.GoName)).Id("Is" + p.GoName).Params().Bool().
				Block(jen.Return(g.test(p.Test, t, true).code()))
		}
	}
}

// roles says for each declared type what it is in the spec.
func (g *generator) roles() map[*shape.Type]string {
	roles := map[*shape.Type]string{}
	note := func(t *shape.Type, role string) {
		if roles[t] == "" {
			roles[t] = role
		}
	}
	for _, t := range g.Contract.Types {
		if kind := g.kinds[t]; kind != nil {
			note(t, "the envelope of the kind "+strconv.Quote(kind.Name))
		} else if t.Name != "" {
			note(t, "a type of the contract")
		}
	}
	var inPlace func(t *shape.Type, role string)
	inPlace = func(t *shape.Type, role string) {
		if t.Form == shape.Ref {
			note(t.Target, role)
		}
		for _, part := range t.Parts() {
			inPlace(part, role)
		}
	}
	for _, t := range g.Contract.Types {
		for _, field := range t.Fields {
			inPlace(field.Type, "used by the field "+strconv.Quote(field.Key))
		}
		for _, m := range t.Members {
			if m.Type != nil {
				inPlace(m.Type, memberRole(t, m))
			}
		}
	}
	for _, t := range g.Contract.Types {
		note(t, "a part of another type")
	}
	return roles
}

func structFields(t *shape.Type) []jen.Code {
	var fields []jen.Code
	for _, f := range t.OwnFields() {
		doc, deprecated, options := f.Doc, "", ""
		if resolved := f.Type.Resolve(); resolved.Form == shape.Const {
			doc = shape.Continue(doc, "Allowed: "+jsontree.Clip(resolved.Values.String(), 200)+".")
		} else if resolved.Form == shape.Version {
			doc = shape.Continue(doc, "Encoding fills in ContractVersion if it is empty.")
		}
		if f.Default != nil && !isEmpty(f.Default) {
			doc = shape.Continue(doc, "Absent, it reads as "+jsontree.Clip(f.Default.String(), 200)+".")
		}
		if f.Type.AdmitsNull() && isCollection(f.Type) {
			doc = shape.Continue(doc, "Nil is null.")
		}
		if f.Deprecated != "" {
			deprecated = "Deprecated: " + f.Deprecated
		}
		if f.Optional {
			options = ",omitzero"
		}
		fields = append(fields, comment(doc, deprecated).Id(f.GoName).Add(fieldType(f), jsonTag(f.Key, options)))
	}
	if t.Unknown == shape.Keep {
		fields = append(fields, comment("Extra holds the keys that the contract does not declare.").
			Id("Extra").Map(jen.String()).Qual("encoding/json", "RawMessage").Tag(map[string]string{"json": "-"}))
	}
	if t.Further != nil {
		fields = append(fields, comment("Extra holds the further keys, which the contract does not name.").
			Id("Extra").Add(goType(t.Further)).Tag(map[string]string{"json": "-"}))
	}
	return fields
}

func isEmpty(v *jsontree.Value) bool { return v.Text == "" && len(v.Items) == 0 && len(v.Members) == 0 }

func (g *generator) declareConstructor(f *jen.File, t *shape.Type) {
	if !goname.HasConstructor(t) {
		return
	}
	body := []jen.Code{jen.Id("v").Op(":=").New(jen.Id(t.GoName))}
	for _, field := range t.OwnFields() {
		preset := field.Default
		if allowed := field.Type.Resolve().Values; field.Required() && len(allowed) == 1 {
			preset = allowed[0]
		}
		if value := g.value(field.Type, preset); value != nil {
			body = append(body, selector("v", field.GoName).Op("=").Add(value))
		}
	}
	f.Line()
	f.Add(comment("New" + t.GoName + " returns a value with its constants and defaults set.")).
		Func().Id("New" + t.GoName).Params().Op("*").Id(t.GoName).
		Block(append(body, jen.Return(jen.Id("v")))...)
}

// value returns an expression that makes v anew, or nil where Go's zero value is v or v is absent.
func (g *generator) value(t *shape.Type, v *jsontree.Value) *jen.Statement {
	switch constant := literal(t, v); {
	case v == nil:
		return nil
	case heldAs(t) == shape.Any:
		return jen.Qual("encoding/json", "RawMessage").Call(text(v.String()))
	case v.Type == jsontree.Null:
		return nil
	case isCollection(t) && isEmpty(v):
		return goType(t).Values()
	case constant == nil || isPointer(t):
		return wire("Default").Call(text(fastpath.WithMembers(t, v)), g.reader(t))
	case heldAs(t) != shape.Enum && (v.Text == "" || v.Type != jsontree.String && (v.Text == "0" || v.Text == "false")):
		return nil
	default:
		return constant
	}
}
