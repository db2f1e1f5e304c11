package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	fastpath "github.com/envgen/envgen/runtime/envelope/wire"
)

func (g *generator) declareTypes(f *jen.File, types []*shape.Type, roles map[*shape.Type]string) {
	for _, t := range types {
		if g.standsForItself(t) && g.HandWritten[t.GoName] {
			continue
		}
		f.Line()
		declaration := comment(g.typeDoc(t, roles[t])).Type().Id(t.GoName)
		switch {
		case t.Form == shape.Enum:
			f.Add(declaration.String())
			declareEnum(f, t)
		case t.Form == shape.Object:
			f.Add(declaration.Struct(grouped(structFields(t))...))
			g.declareConstructor(f, t)
		case t.Form == shape.Union:
			f.Add(declaration.Struct(grouped(unionFields(t))...))
			g.declareTag(f, t)
			g.declareSharedFields(f, t)
			g.declareConstructor(f, t)
		case t.Form == shape.Tuple:
			f.Add(declaration.Struct(grouped(tupleFields(t))...))
		case hasOwnFunctions(t):
			f.Add(declaration.Add(literalType(t)))
		case g.standsForItself(t):
			f.Add(declaration.Add(literalType(t.Resolve())))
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

func structFields(t *shape.Type) []entry {
	var fields []entry
	for _, f := range t.OwnFields() {
		doc, deprecated := f.Doc, ""
		if resolved := f.Type.Resolve(); resolved.Form == shape.Const {
			doc = shape.Continue(doc, "Allowed: "+jsontree.Clip(resolved.Values.String(), 200)+".")
		} else if resolved.Form == shape.Version {
			doc = shape.Continue(doc, "Encoding fills in ContractVersion if it is empty.")
		}
		if f.Default != nil && !isEmpty(f.Default) {
			doc = shape.Continue(doc, "Absent, it reads as "+jsontree.Clip(f.Default.String(), 200)+".")
		}
		if f.Type.AdmitsNull() && isCollection(f.Type) && (!f.Optional || isWrapped(f)) {
			doc = shape.Continue(doc, "Nil is null.")
		}
		if f.Deprecated != "" {
			deprecated = "Deprecated: " + f.Deprecated
		}
		fields = append(fields, entry{jen.Id(f.GoName).Add(fieldType(f), structTag(f)), []string{doc, deprecated}})
	}
	if t.Unknown == shape.Keep {
		raw := jen.Map(jen.String()).Qual("encoding/json", "RawMessage")
		fields = append(fields, extraField(raw, "Extra holds the keys that the contract does not declare."))
	}
	if t.Further != nil {
		fields = append(fields, extraField(goType(t.Further), "Extra holds the further keys, which the contract does not name."))
	}
	return fields
}

func extraField(of jen.Code, doc string) entry {
	return entry{jen.Id("Extra").Add(of).Tag(map[string]string{"json": "-"}), []string{doc}}
}

func isEmpty(v *jsontree.Value) bool { return v.Text == "" && len(v.Items) == 0 && len(v.Members) == 0 }

func (g *generator) declareConstructor(f *jen.File, t *shape.Type) {
	name := "New" + t.GoName
	if !goname.HasConstructor(t) && g.offered[name] == nil {
		return
	}
	var presets []jen.Code
	for _, field := range t.OwnFields() {
		preset := field.Default
		if allowed := field.Type.Resolve().Values; field.Required() && len(allowed) == 1 {
			preset = allowed[0]
		}
		if value := g.value(field.Type, preset); value != nil {
			presets = append(presets, jen.Id(field.GoName).Op(":").Add(value))
		}
	}
	doc := name + " returns a value with its constants and defaults set."
	if presets == nil {
		doc = name + " returns a value to fill in."
	}
	f.Line()
	f.Add(comment(doc)).Func().Id(name).Params().Op("*").Id(t.GoName).Block(jen.Return(jen.Op("&").Add(composite(jen.Id(t.GoName), presets...))))
}

// value returns an expression that makes v anew, or nil where Go's zero value is v or v is absent.
func (g *generator) value(t *shape.Type, v *jsontree.Value) *jen.Statement {
	switch constant := constantOf(t, v); {
	case v == nil:
		return nil
	case heldAs(t) == shape.Any:
		return toChosen(t, jen.Qual("encoding/json", "RawMessage").Call(text(v.String())))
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
