package schema

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// describe returns a new schema for t, which the caller may add to.
func (b *builder) describe(t *shape.Type) *node {
	s := b.values(t)
	if t.Nullable && !t.Values.Contains(jsontree.NewNull()) && t.Form != shape.Any {
		s = b.orNull(s)
	}
	s.Description = sentences(t.Doc, s.Description)
	if t.Example != nil && b.standard() {
		s.Example = t.Example
	}
	b.isolateRef(s)
	return s
}

func (b *builder) values(t *shape.Type) *node {
	switch t.Form {
	case shape.Ref:
		if ref, ok := b.refs[t.Target]; ok {
			return &node{Ref: ref}
		}
		return b.describe(t.Target)
	case shape.String, shape.Timestamp, shape.Version:
		return b.text(t)
	case shape.Int, shape.Number:
		return b.number(t)
	case shape.Bool:
		return &node{Type: "boolean"}
	case shape.Const:
		return b.constant(t.Values)
	case shape.Enum:
		if t.Open && b.standard() {
			return openEnum(t)
		}
		return b.describeRefusedMembers(enum(t), t)
	case shape.List:
		return b.list(t)
	case shape.Map:
		return b.entries(t)
	case shape.Tuple:
		return b.tuple(t)
	case shape.Object:
		return b.withRules(b.object(t), t)
	case shape.Union:
		return b.withRules(b.union(t), t)
	case shape.Either:
		s := new(node)
		for _, option := range t.Options {
			s.AnyOf = append(s.AnyOf, b.describe(option))
		}
		return s
	}
	return new(node)
}

func (b *builder) orNull(s *node) *node {
	null := &node{Type: "null"}
	switch {
	case s.AnyOf != nil && s.Type == "":
		s.AnyOf = append(s.AnyOf, null)
		return s
	case b.typeLists && s.Type != "" && s.Enum == nil:
		s.OrNull = true
		return s
	}
	nullable := &node{Description: s.Description, AnyOf: []*node{s, null}}
	s.Description = ""
	return nullable
}

func enum(t *shape.Type) *node {
	s := &node{Type: "string"}
	var meanings []string
	for _, m := range t.Members {
		s.Enum = append(s.Enum, jsontree.NewString(m.Value))
		if m.Doc != "" {
			meanings = append(meanings, m.Value+": "+m.Doc)
		}
	}
	s.Description = sentences(meanings...)
	return s
}

// openEnum takes any string, and still lists the members for editors and code generators.
func openEnum(t *shape.Type) *node {
	listed := enum(t)
	s := &node{Description: listed.Description, AnyOf: []*node{listed, {Type: "string"}}}
	listed.Description = ""
	note(s, "A later version may list more members.")
	return s
}

func (b *builder) union(t *shape.Type) *node {
	members := make([]*node, len(t.Members))
	for i, m := range t.Members {
		members[i] = b.describe(m.Type)
		annotate(members[i], m.Doc)
		b.isolateRef(members[i])
	}
	switch {
	case b.standard() && t.FirstMatch:
		return &node{Type: "object", AnyOf: members}
	case b.standard():
		return &node{Type: "object", OneOf: members}
	}
	return &node{AnyOf: members}
}

func (b *builder) object(t *shape.Type) *node {
	s := &node{Type: "object", Properties: new(properties)}
	fields := t.Fields
	if b.requiredFirst {
		optional := func(f *shape.Field) bool { return !f.Required() }
		fields = slices.Concat(
			slices.DeleteFunc(slices.Clone(fields), optional),
			slices.DeleteFunc(slices.Clone(fields), (*shape.Field).Required))
	}
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.Key
		if f.Key == t.Tag && t.Tag != "" && !b.standard() {
			f = &shape.Field{Key: f.Key, Type: f.Type, Doc: f.Doc} // A model is asked for the tag, whatever its default.
		}
		s.Properties.set(f.Key, b.field(f))
		if f.Required() || !b.has(optionalFields) {
			s.Required = append(s.Required, f.Key)
		}
	}
	if len(fields) == 0 && !b.has(optionalFields) {
		s.Required = []string{}
	}
	if b.propertyOrdering && len(keys) > 1 {
		s.PropertyOrdering = keys
	}
	switch {
	case t.Further != nil && b.has(openObjects):
		b.further(s, t)
	case t.Unknown == shape.Keep && b.has(openObjects):
		s.AdditionalProperties = always
	case t.Unknown == shape.Reject || !b.standard():
		s.AdditionalProperties = never
	}
	return s
}

func (b *builder) field(f *shape.Field) *node {
	s := b.describe(f.Type)
	// Parse reads this null as an absent field.
	standIn := !f.Required() && !b.has(optionalFields) && !f.Type.AdmitsNull()
	if standIn {
		s = b.orNull(s)
	}
	annotate(s, f.Doc)
	switch {
	case standIn && f.Default != nil:
		note(s, "Write null for the default, "+f.Default.String()+".")
	case standIn:
		note(s, "Write null to leave it out.")
	case f.Default != nil && b.has(defaults) && (b.standard() || s.AnyOf == nil && s.Ref == ""):
		s.Default = f.Default
	case f.Default != nil:
		note(s, "The default is "+f.Default.String()+".")
	}
	if f.Deprecated != "" {
		s.Deprecated = b.has(deprecation)
		note(s, "Deprecated: "+f.Deprecated)
	}
	if f.Example != nil && b.standard() {
		s.Example = f.Example
	}
	b.isolateRef(s)
	return s
}

// annotate puts a field's or a member's doc before its type's, which may be the same text.
func annotate(s *node, doc string) {
	if s.Description != doc && !strings.HasPrefix(s.Description, shape.Sentence(doc)) {
		s.Description = sentences(doc, s.Description)
	}
}

// isolateRef moves a $ref one level down where the dialect allows nothing beside it.
func (b *builder) isolateRef(s *node) {
	if s.Ref == "" || b.has(refSiblings) || s.Description == "" && s.Default == nil && s.Example == nil {
		return
	}
	alone := []*node{{Ref: s.Ref}}
	s.Ref = ""
	if b.standard() {
		s.AllOf = alone
	} else {
		s.AnyOf = alone
	}
}

// note adds a sentence to the description.
func note(s *node, sentence string) { s.Description = sentences(s.Description, sentence) }

// sentences joins the texts that are not empty, a line each. A reader may take a line break for a
// space, so each text that another follows ends as a sentence.
func sentences(texts ...string) string {
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	for i := range len(texts) - 1 {
		texts[i] = shape.Sentence(texts[i])
	}
	return strings.Join(texts, "\n")
}
