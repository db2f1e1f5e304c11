package python

import (
	"fmt"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// class writes an object as a model.
func (m *module) class(t *shape.Type) string {
	names := m.attributes(t)
	var fields, optional []string
	for _, f := range t.Fields {
		fields = append(fields, m.field(names[f], f))
		if f.Optional && f.Type.AdmitsNull() {
			optional = append(optional, "        "+quote(names[f])+",\n")
		}
	}
	base := "_rt.Model"
	doc := ""
	var settings []string
	if t.Doc != "" {
		doc = docstring("    ", t.Doc)
	}
	if optional != nil {
		base = "_rt.ModelWithNullOrAbsent"
		settings = append(settings, "_null_or_absent = (\n"+strings.Join(optional, "")+"    )")
	}
	switch {
	case keepsKeys(t):
		base += `, extra="allow"`
		// A type checker would take the annotation for a field that the constructor needs.
		fields = append(fields,
			"if not "+m.use("typing.TYPE_CHECKING")+":\n        __pydantic_extra__: dict[str, "+m.keptValue(t)+"]")
	case t.Unknown == shape.Reject:
		base += `, extra="forbid"`
	}
	for i, owner := range []*shape.Type{t, m.unionOf[t]} {
		if owner != nil && len(owner.Rules) > 0 {
			validator := []string{"_own_rules", "_union_rules"}[i]
			settings = append(settings,
				validator+" = "+m.use("pydantic.model_validator")+`(mode="after")(`+rulesFunction(owner)+")")
		}
	}

	body := []string{doc, strings.Join(fields, "\n    "), strings.Join(settings, "\n    "), m.keySorter(t)}
	for _, p := range t.Predicates {
		body = append(body,
			"@property\n    def "+names[p]+"(self) -> bool:\n"+m.predicateBody("        ", "self", p.Test, t))
	}
	body = nonEmpty(append(body, m.keyCounter(t)))
	if body == nil {
		body = []string{"pass"}
	}
	return fmt.Sprintf("class %s(%s):\n    %s", className(t), base, strings.Join(body, "\n\n    "))
}

func keepsKeys(object *shape.Type) bool { return object.Unknown == shape.Keep || object.Further != nil }

func (m *module) keptValue(object *shape.Type) string {
	if object.Further == nil {
		return m.use("pydantic.JsonValue")
	}
	return m.annotation(object.Further.Elem)
}

// keySorter writes the validator for an object that keeps only some of its further keys.
func (m *module) keySorter(t *shape.Type) string {
	if t.Further == nil || t.Further.Key == nil {
		return ""
	}
	sorter := "_further_keys_of_" + className(t)
	m.declarations = append(m.declarations,
		sorter+" = "+call("_rt.FurtherKeys", m.key(t.Further.Key, "str"), named("reject", boolean(t.Unknown == shape.Reject))))
	return "@" + m.use("pydantic.model_validator") + `(mode="before")
    @classmethod
    def _sort_keys(cls, document: object) -> object:
        return ` + sorter + ".sort(cls, document)"
}

func (m *module) field(name string, f *shape.Field) string {
	annotation := m.annotation(f.Type)
	var initial string
	var arguments []string
	switch {
	case f.Optional && !f.Type.AdmitsNull():
		annotation = "_rt.OrAbsent[" + annotation + "]"
		initial = "None"
	case f.Optional:
		initial = "None"
	case f.Default.Is(jsontree.Number) && f.Type.Resolve().Form == shape.Number:
		initial = floatLiteral(f.Default.Text)
	case f.Default != nil:
		initial = literal(f.Default)
		// Validating the default turns its objects into models, and its lists into tuples.
		isEmpty := f.Default.Is(jsontree.Array) && f.Type.Resolve().Form == shape.List && len(f.Default.Items) == 0
		if f.Default.Is(jsontree.Object) || f.Default.Is(jsontree.Array) && !isEmpty {
			arguments = append(arguments, flag("validate_default", true))
		}
	}
	if name != f.Key {
		arguments = append(arguments, named("validation_alias", quote(f.Key)), named("serialization_alias", quote(f.Key)))
	}
	doc := f.Doc
	if f.Deprecated != "" {
		doc = shape.Continue(doc, "Deprecated: "+f.Deprecated)
	}
	if doc != "" {
		arguments = append(arguments, named("description", quote(doc)))
	}
	if f.Example != nil {
		arguments = append(arguments, named("examples", "["+literal(f.Example)+"]"))
	}
	switch {
	case arguments != nil || initial == "[]":
		initial = call(m.use("pydantic.Field"), append([]string{named("default", initial)}, arguments...)...)
	case initial == "":
		return name + ": " + annotation
	}
	return name + ": " + annotation + " = " + initial
}
