// Package specfile writes imported types as a spec that a person would keep: fields on one line
// where they fit, types in place where they are used once, and a go_name only where names clash.
package specfile

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/gocode/goname"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// File is a spec that can be written.
type File struct {
	// Comments go at the top, a line each.
	Comments []string
	// OmitExample holds each *shape.Field and *shape.Type whose example is to be left out.
	OmitExample     map[any]bool
	OmitAllExamples bool

	*namer
	text
	contract *shape.Contract
	// unknown is the policy that all objects share, if they do.
	unknown shape.UnknownFields
	// optional is targets.go.optional.
	optional shape.GoOptional
}

// New names the types that the contract's kinds reach, which it changes to that end. Each kind's
// Type is a Ref to an object or a union of its own. The contract's Types are written even if nothing uses them.
func New(contract *shape.Contract) *File {
	for _, kind := range contract.Kinds {
		kind.Type.Walk(func(t *shape.Type) {
			if contract.Kind(t.Format) != nil {
				t.Format = "" // The name would stand for the kind, so the pattern is spelled out.
			}
		})
	}
	f := &File{namer: nameAll(contract), contract: contract, OmitExample: map[any]bool{}}
	policies := map[shape.UnknownFields]bool{}
	for t := range f.uses {
		if t.Form == shape.Object && t.Further == nil {
			policies[t.Unknown] = true
		}
		if slices.ContainsFunc(t.Fields, func(field *shape.Field) bool { return field.GoOptional == shape.GoZero }) {
			f.optional = shape.GoZero
		}
	}
	if len(policies) == 1 && policies[shape.Reject] {
		f.unknown = shape.Reject
	}
	return f
}

// Bytes returns the spec as YAML.
func (f *File) Bytes() []byte {
	f.text = text{}
	for _, comment := range f.Comments {
		if needsEscapes(comment) {
			comment = quoted(comment)
		}
		f.line("# " + comment)
	}
	f.line("envgen: 1")
	f.entry("contract", f.contract.Name)
	f.entry("version", f.contract.Version)
	f.entry("unknown_fields", string(f.unknown))
	if f.optional != shape.GoWrapped {
		f.line("targets: {go: {optional: " + string(f.optional) + "}}")
	}
	if len(f.contract.Kinds) > 0 {
		f.line("")
		f.block("kinds", f.writeKinds)
	}
	if len(f.named) > 0 {
		f.line("")
		f.block("types", f.types)
	}
	return []byte(f.String())
}

func (f *File) writeKinds() {
	for i, kind := range f.contract.Kinds {
		if i > 0 {
			f.line("")
		}
		t := kind.Type.Target
		f.about = t
		f.block(kind.Name, func() {
			f.entry("doc", t.Doc)
			if t.GoName != goname.Exported(kind.Name) {
				f.entry("go_name", t.GoName)
			}
			f.body(t)
		})
	}
}

// About returns the *shape.Type or *shape.Field that a line of the last Bytes is about, or nil.
func (f *File) About(line int) any {
	if line < 1 || line > len(f.lines) {
		return nil
	}
	return f.lines[line-1]
}

// IsReferredTo reports whether any field holds a kind's type.
func (f *File) IsReferredTo(kind *shape.Type) bool { return f.uses[kind] > 1 }

func (f *File) example(of any, example *jsontree.Value) *jsontree.Value {
	if f.OmitAllExamples || f.OmitExample[of] {
		return nil
	}
	return example
}

func (f *File) types() {
	var lastWasShort bool
	for i, t := range f.named {
		example := f.example(t, t.Example)
		short := f.fitsLine(t) && !t.Open && f.goTypeOf(t) == "" && example == nil && isOneLine(t.Doc)
		if i > 0 && (!short || !lastWasShort) {
			f.line("")
		}
		if f.about, lastWasShort = t, short; short {
			f.entry(t.GoName, withDoc(f.expression(t), t.Doc))
			continue
		}
		f.block(t.GoName, func() {
			f.entry("doc", t.Doc)
			f.body(t)
			f.entry("go_type", f.goTypeOf(t))
			f.value("example", example)
		})
	}
}

// maxEnumLine is how long an enum's members may be together before each gets a line.
const maxEnumLine = 100

// fitsLine reports whether a type's expression says all there is to it, but for its doc.
func (n *namer) fitsLine(t *shape.Type) bool {
	length := 0
	for _, m := range t.Members {
		if length += len(m.Value) + len(", "); m.Doc != "" || n.renamed[m] || m.GoName != "" && !n.tried[m] || length > maxEnumLine {
			return false
		}
	}
	return t.Form != shape.Object && t.Form != shape.Union && !hasConstraints(t) && (constrainedElem(t) == nil || n.hoisted[t.Elem] != nil)
}

func isOneLine(doc string) bool { return !needsEscapes(doc) }

func withDoc(line, doc string) string {
	if doc == "" {
		return line
	}
	return line + " -- " + doc
}

// body writes the keys that say what a type's values are.
func (f *File) body(t *shape.Type) {
	switch {
	case t.Form == shape.Object:
		f.object(t, t.Fields)
	case t.Form == shape.Union:
		f.choice(t)
		f.block("union", func() {
			for _, m := range t.Members {
				f.about = m.Type.Target
				f.block(m.Value, func() {
					f.entry("doc", m.Type.Target.Doc)
					f.object(m.Type.Target, m.Type.Target.OwnFields())
				})
			}
		})
	case t.Form == shape.Enum && !f.fitsLine(t):
		f.block("enum", func() { f.members(t) })
	default:
		f.entry("type", f.expression(t))
		f.keywords(t)
		if elem := constrainedElem(t); elem != nil && f.hoisted[elem] == nil {
			f.keywords(elem)
		}
	}
	if t.Open {
		f.line("open: true")
	}
}

func (f *File) keywords(t *shape.Type) {
	for _, keyword := range t.Keywords() {
		if keyword.IsText {
			f.entry(keyword.Name, keyword.Text)
		} else {
			f.line(keyword.Name + ": " + keyword.Text)
		}
	}
}

// choice writes how a union tells its members apart.
func (f *File) choice(t *shape.Type) {
	var defaults []string
	for _, m := range t.Members {
		if t.Tag != "" && !m.NeedsTag() {
			defaults = append(defaults, flow(m.Tag()))
		}
	}
	switch {
	case t.Tag == "":
	case t.TagType == "" && defaults == nil:
		f.line("tag: " + scalar(t.Tag))
	default:
		f.block("tag", func() {
			f.entry("key", t.Tag)
			f.entry("type", string(t.TagType))
			if len(defaults) == 1 {
				f.line("default: " + defaults[0])
			} else if defaults != nil {
				f.line("default: [" + strings.Join(defaults, ", ") + "]")
			}
		})
	}
	if t.Tag == "" || len(defaults) > 1 {
		f.line("match: " + map[bool]string{true: "first", false: "one"}[t.FirstMatch])
	}
}

func (f *File) members(t *shape.Type) {
	documented := slices.ContainsFunc(t.Members, func(m *shape.Member) bool { return m.Doc != "" || f.renamed[m] })
	for _, m := range t.Members {
		switch {
		case !documented:
			f.line("- " + scalar(m.Value))
		case m.Doc == "" && !f.renamed[m]:
			f.line(scalar(m.Value) + ": {}")
		case !f.renamed[m]:
			f.entry(m.Value, m.Doc)
		default:
			f.block(m.Value, func() {
				f.entry("doc", m.Doc)
				f.entry("go_name", m.GoName)
			})
		}
	}
}

func (f *File) object(t *shape.Type, fields []*shape.Field) {
	switch {
	case t.Further == nil && t.Unknown != f.unknown:
		f.entry("unknown_fields", string(t.Unknown))
	case t.Further != nil && t.Further.Key != nil && t.Unknown == shape.Ignore:
		f.line("unknown_fields: ignore")
	}
	if len(fields) == 0 {
		f.line("fields: {}")
	} else {
		f.block("fields", func() {
			for _, field := range fields {
				f.field(t, field)
			}
		})
	}
	if f.about = t; t.Further != nil {
		f.entry("further", f.expression(t.Further))
	}
	if len(t.Rules) > 0 {
		f.block("rules", func() {
			for _, rule := range t.Rules {
				f.block(rule.Name, func() { f.rule(rule) })
			}
		})
	}
}

func (f *File) rule(rule *shape.Rule) {
	for i, test := range []*shape.Test{rule.When, rule.Require, rule.Otherwise} {
		if test != nil {
			f.entry([]string{"when", "require", "otherwise"}[i], test.String())
		}
	}
	f.entry("hint", rule.Hint)
}

// maxKey is well below the length at which YAML stops taking a text for a key.
const maxKey = 100

func (f *File) field(owner *shape.Type, field *shape.Field) {
	f.about = field
	t, doc := field.Type, field.Doc
	for _, part := range []*shape.Type{t, t.Elem} {
		if part != nil && f.inPlace(part) {
			doc = strings.TrimSpace(doc + "\n" + part.Target.Doc)
		}
	}
	if f.inPlace(t) && !f.fitsLine(t.Target) {
		t = t.Target
	}
	label, goName, example := field.Key, "", f.example(field, field.Example)
	if target := field.Type.Target; f.isNamed[target] && jsontree.Equal(example, target.Example) {
		example = nil
	}
	oddKey := label == "" || strings.HasSuffix(label, "?") || len(label) > maxKey
	if oddKey {
		for label = strings.TrimSuffix(jsontree.Clip(field.GoName, maxKey), "…"); owner.Field(label) != nil; {
			label += "_"
		}
	}
	if oddKey || field.GoName != goname.Exported(label) {
		goName = field.GoName
	}
	if field.Optional {
		label += "?"
	}
	hasOwnKeys := example != nil || goName != "" || field.Deprecated != "" || f.hasGoKeys(field)
	if f.fitsLine(t) && isOneLine(doc) && !hasOwnKeys {
		line := f.expression(t)
		if field.Default != nil {
			line += " = " + field.Default.String()
		}
		f.entry(label, withDoc(line, doc))
		return
	}
	f.block(label, func() {
		if oddKey {
			f.line("key: " + quoted(field.Key))
		}
		f.entry("doc", doc)
		if t != field.Type && field.Type.Nullable {
			f.line("nullable: true")
		}
		f.body(t)
		f.about = field
		f.value("default", field.Default)
		f.value("example", example)
		if field.Deprecated == "true" {
			f.line("deprecated: true")
		} else {
			f.entry("deprecated", field.Deprecated)
		}
		f.entry("go_name", goName)
		f.goKeys(field)
	})
}

func (f *File) inPlace(use *shape.Type) bool {
	return use.Form == shape.Ref && !f.isNamed[use.Target] && f.kinds[use.Target] == nil
}
