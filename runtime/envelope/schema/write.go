package schema

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// node is a schema or a subschema, with a field for each keyword. Its zero value takes any value.
type node struct {
	Version, Comments, ID string
	Title, Description    string
	Deprecated            bool
	Ref                   string

	Type string
	// OrNull writes Type as a list with "null".
	OrNull bool
	Const  *jsontree.Value
	Enum   shape.Values

	Format, Pattern      string
	MinLength, MaxLength *uint64

	Minimum, ExclusiveMinimum json.Number
	Maximum, ExclusiveMaximum json.Number
	MultipleOf                json.Number

	PrefixItems        []*node
	Items, Contains    *node
	MinItems, MaxItems *uint64
	UniqueItems        bool

	Properties *properties
	// Required is written unless it is nil.
	Required             []string
	PropertyNames        *node
	PatternProperties    map[string]*node
	AdditionalProperties *node
	MaxProperties        *uint64
	PropertyOrdering     []string

	OneOf, AnyOf, AllOf []*node
	Not, If, Then, Else *node

	Default, Example *jsontree.Value
	Definitions      map[string]*node

	// refusesAll makes it the schema false.
	refusesAll bool
}

var (
	always = new(node)
	never  = &node{refusesAll: true}
)

// properties keeps the order of its keys, since a model writes its answer in that order.
type properties struct {
	keys    []string
	schemas map[string]*node
}

func (p *properties) set(key string, s *node) {
	if p.schemas == nil {
		p.schemas = map[string]*node{}
	}
	if p.schemas[key] == nil {
		p.keys = append(p.keys, key)
	}
	p.schemas[key] = s
}

// tree returns the JSON of a schema. The keywords come in the order in which people and models read
// them best, which also keeps the mark ahead of an $id of any length.
func (d *dialect) tree(s *node) *jsontree.Value {
	if s.refusesAll {
		return jsontree.NewBool(false)
	}
	w := writer{dialect: d, members: make([]jsontree.Member, 0, 4)}
	w.text("$schema", s.Version)
	w.text("$comment", s.Comments)
	w.text("$id", s.ID)
	w.text("title", s.Title)
	w.text("description", s.Description)
	w.flag("deprecated", s.Deprecated)
	w.text("$ref", s.Ref)
	if s.OrNull {
		w.texts("type", []string{s.Type, "null"})
	} else {
		w.text("type", s.Type)
	}
	w.value("const", s.Const)
	if len(s.Enum) > 0 {
		w.value("enum", jsontree.NewArray(s.Enum...))
	}
	w.scalarKeywords(s)
	w.listKeywords(s)
	w.objectKeywords(s)
	w.logicKeywords(s)
	w.value("default", s.Default)
	if s.Example != nil {
		w.value("examples", jsontree.NewArray(s.Example))
	}
	w.sorted(d.definitionsKey, s.Definitions)
	return jsontree.NewObject(w.members...)
}

// writer collects the keywords of one schema. Each method leaves out a keyword that is not set.
type writer struct {
	*dialect
	members []jsontree.Member
}

func (w *writer) scalarKeywords(s *node) {
	w.text("format", s.Format)
	w.text("pattern", s.Pattern)
	w.count("minLength", s.MinLength)
	w.count("maxLength", s.MaxLength)
	w.number("minimum", s.Minimum)
	w.number("exclusiveMinimum", s.ExclusiveMinimum)
	w.number("maximum", s.Maximum)
	w.number("exclusiveMaximum", s.ExclusiveMaximum)
	w.number("multipleOf", s.MultipleOf)
}

func (w *writer) listKeywords(s *node) {
	w.list(cmp.Or(w.tupleKey, "prefixItems"), s.PrefixItems)
	if s.Items != nil {
		keyword := "items"
		if len(s.PrefixItems) > 0 && w.tupleKey == "items" {
			keyword = "additionalItems"
		}
		w.value(keyword, w.tree(s.Items))
	}
	w.condition("contains", s.Contains)
	w.count("minItems", s.MinItems)
	w.count("maxItems", s.MaxItems)
	w.flag("uniqueItems", s.UniqueItems)
}

func (w *writer) objectKeywords(s *node) {
	if s.Properties != nil {
		w.named("properties", s.Properties.keys, s.Properties.schemas)
	}
	w.texts("required", s.Required)
	w.condition("propertyNames", s.PropertyNames)
	w.sorted("patternProperties", s.PatternProperties)
	w.condition("additionalProperties", s.AdditionalProperties)
	w.count("maxProperties", s.MaxProperties)
	w.texts("propertyOrdering", s.PropertyOrdering)
}

func (w *writer) logicKeywords(s *node) {
	w.list("oneOf", s.OneOf)
	w.list("anyOf", s.AnyOf)
	w.list("allOf", s.AllOf)
	w.condition("not", s.Not)
	w.condition("if", s.If)
	w.condition("then", s.Then)
	w.condition("else", s.Else)
}

func (w *writer) value(keyword string, v *jsontree.Value) {
	if v != nil {
		w.members = append(w.members, jsontree.Member{Key: keyword, Value: v})
	}
}

func (w *writer) text(keyword, text string) {
	if text != "" {
		w.value(keyword, jsontree.NewString(text))
	}
}

func (w *writer) texts(keyword string, texts []string) {
	if texts == nil {
		return
	}
	items := make([]*jsontree.Value, len(texts))
	for i, text := range texts {
		items[i] = jsontree.NewString(text)
	}
	w.value(keyword, jsontree.NewArray(items...))
}

func (w *writer) flag(keyword string, set bool) {
	if set {
		w.value(keyword, jsontree.NewBool(true))
	}
}

func (w *writer) number(keyword string, n json.Number) {
	if n != "" {
		w.value(keyword, &jsontree.Value{Type: jsontree.Number, Text: string(n)})
	}
}

func (w *writer) count(keyword string, n *uint64) {
	if n != nil {
		w.number(keyword, json.Number(strconv.FormatUint(*n, 10)))
	}
}

// condition writes "any value" as true. Elsewhere it is {}, which more tools read.
func (w *writer) condition(keyword string, s *node) {
	if s == nil {
		return
	}
	tree := w.tree(s)
	if tree.Type == jsontree.Object && len(tree.Members) == 0 {
		tree = jsontree.NewBool(true)
	}
	w.value(keyword, tree)
}

func (w *writer) list(keyword string, schemas []*node) {
	if len(schemas) == 0 {
		return
	}
	items := make([]*jsontree.Value, len(schemas))
	for i, s := range schemas {
		items[i] = w.tree(s)
	}
	w.value(keyword, jsontree.NewArray(items...))
}

func (w *writer) named(keyword string, names []string, schemas map[string]*node) {
	members := make([]jsontree.Member, len(names))
	for i, name := range names {
		members[i] = jsontree.Member{Key: name, Value: w.tree(schemas[name])}
	}
	w.value(keyword, jsontree.NewObject(members...))
}

func (w *writer) sorted(keyword string, schemas map[string]*node) {
	if len(schemas) > 0 {
		w.named(keyword, slices.Sorted(maps.Keys(schemas)), schemas)
	}
}
