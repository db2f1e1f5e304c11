package logic

import (
	"math"
	"slices"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Set returns the values that the node accepts. What is malformed is reported and demands nothing.
func (n *Node) Set() Set {
	d := n.doc
	switch {
	case n.set != Set{}:
		return n.set
	case n.reading:
		d.Report(n.Pointer(), "this schema is defined by itself: its $refs go round in a circle")
		return Everything
	case n.Value.Type == jsontree.Bool && n.Value.Text == "false":
		return Nothing
	case n.Value.Type == jsontree.Bool || !n.expect(jsontree.Object):
		return Everything
	}
	n.reading = true
	var sets []Set
	for _, keyword := range n.Children() {
		read := keywords[keyword.Token]
		switch {
		case read == nil:
		case n.refsStandAlone && keyword.Token != "$ref" && n.Get("$ref") != nil:
			d.Notes = append(d.Notes, Problem{keyword.Pointer(), "this has no effect beside $ref in this schema's draft"})
		default:
			sets = append(sets, read(keyword))
		}
	}
	n.set = d.JoinSets(And, sets...)
	if isTrue(n.Get("nullable")) {
		n.set[jsontree.Null] = True
	}
	for _, f := range n.set {
		if f.Op != Constant {
			d.origins[f] = append(d.origins[f], n)
		}
	}
	return n.set
}

// IsData reports whether the node has something to say but no keyword that validates, as a sample
// document has, or a schema inside a wrapper.
func (n *Node) IsData() bool {
	members := n.Value.Members
	return !slices.ContainsFunc(members, func(m jsontree.Member) bool { return keywords[m.Key] != nil }) &&
		slices.ContainsFunc(members, func(m jsontree.Member) bool {
			return !slices.Contains([]string{"$schema", "$id", "$comment", "title", "description"}, m.Key)
		})
}

// keywords holds a reader for each keyword that validates. A reader is given the keyword's own
// node, whose parent is the schema. Keywords such as then are read along with the one they serve.
var keywords map[string]func(*Node) Set

func init() {
	keywords = map[string]func(*Node) Set{
		"$ref": readRef, "$dynamicRef": readDynamicRef, "$recursiveRef": readDynamicRef,
		"allOf": readList(And), "anyOf": readList(Or), "oneOf": readList(One), "not": readNot, "if": readIf,
		"type": readType, "enum": readEnum, "const": readConst,

		"minimum": readNumber(Minimum), "exclusiveMinimum": readNumber(Minimum),
		"maximum": readNumber(Maximum), "exclusiveMaximum": readNumber(Maximum), "multipleOf": readNumber(MultipleOf),

		"minLength": readSize(jsontree.String, MinSize), "maxLength": readSize(jsontree.String, MaxSize),
		"pattern": readPattern, "format": readFormat,

		"minItems": readSize(jsontree.Array, MinSize), "maxItems": readSize(jsontree.Array, MaxSize),
		"items": readItems, "prefixItems": readTuple, "additionalItems": readAdditionalItems,
		"unevaluatedItems": readUnevaluatedItems, "contains": readContains, "uniqueItems": readUnique,

		"minProperties": readSize(jsontree.Object, MinSize), "maxProperties": readSize(jsontree.Object, MaxSize),
		"properties": readProperties, "required": readRequired, "patternProperties": readPatternProperties,
		"additionalProperties": readAdditionalProperties, "unevaluatedProperties": readUnevaluatedProperties,
		"propertyNames": readPropertyNames, "discriminator": readDiscriminator,
		"dependencies": readDependencies, "dependentRequired": readDependencies, "dependentSchemas": readDependencies,
	}
}

// atom completes f as an atom that was read at the keyword n.
func (n *Node) atom(f Formula) *Formula {
	f.Node, f.Keyword, f.id = n.parent, n.Token, n.doc.newID()
	f.Keyed = f.Op == Property || f.Op == Required
	return &f
}

// join is Join, with the keyword n as the place of a formula that is new.
func (n *Node) join(op Op, parts ...*Formula) *Formula { return n.place(n.doc.Join(op, parts...)) }

func (n *Node) joinSets(op Op, sets ...Set) Set {
	joined := n.doc.JoinSets(op, sets...)
	for _, f := range joined {
		n.place(f)
	}
	return joined
}

func (n *Node) place(f *Formula) *Formula {
	if f.Node == nil && f.Op != Constant {
		f.Node, f.Keyword = n.parent, n.Token
	}
	return f
}

// only returns the set that constrains one JSON type and admits the others.
func (n *Node) only(t jsontree.Type, parts ...*Formula) Set {
	set := Everything
	set[t] = n.doc.Join(And, parts...)
	return set
}

func isTrue(v *jsontree.Value) bool { return v.Is(jsontree.Bool) && v.Text == "true" }

func readRef(k *Node) Set {
	if target := k.parent.Target(); target != nil {
		return target.Set()
	}
	return Everything
}

func readDynamicRef(k *Node) Set {
	k.doc.Report(k.Pointer(), "a spec has no dynamic references; use $ref")
	return Everything
}

func readList(op Op) func(*Node) Set {
	return func(k *Node) Set {
		if !k.expect(jsontree.Array) {
			return Everything
		}
		var sets []Set
		for _, branch := range k.Children() {
			sets = append(sets, branch.Set())
		}
		return k.joinSets(op, sets...)
	}
}

func readNot(k *Node) Set { return k.joinSets(Not, k.Set()) }

func readIf(k *Node) Set {
	sets := []Set{k.Set(), Everything, Everything}
	for i, keyword := range []string{"then", "else"} {
		if branch := k.parent.At(keyword); branch != nil {
			sets[i+1] = branch.Set()
		}
	}
	return k.joinSets(If, sets...)
}

var typeNames = []string{"null", "boolean", "number", "string", "array", "object"}

func readType(k *Node) Set {
	names := []*jsontree.Value{k.Value}
	if k.Value.Type == jsontree.Array {
		names = k.Value.Items
	}
	set := Nothing
	for _, name := range names {
		switch t := slices.Index(typeNames, text(name)); {
		case t >= 0:
			set[t] = True
		case text(name) != "integer":
			k.doc.Report(k.Pointer(), "%s is not a type; write \"string\", \"integer\", \"number\", \"boolean\", \"array\", \"object\" or \"null\"", jsontree.Clip(name.String(), 40))
			return Everything
		case set[jsontree.Number] == False:
			set[jsontree.Number] = k.atom(Formula{Op: Integer})
		}
	}
	return set
}

func readEnum(k *Node) Set {
	if !k.expect(jsontree.Array) {
		return Everything
	}
	return k.oneOfValues(k.Value.Items...)
}

func readConst(k *Node) Set { return k.oneOfValues(k.Value) }

func (n *Node) oneOfValues(values ...*jsontree.Value) Set {
	set := Nothing
	for _, v := range values {
		if v.Type == jsontree.Null {
			set[v.Type] = True
			continue
		}
		if set[v.Type] == False {
			set[v.Type] = n.atom(Formula{Op: Values, fingerprints: map[string]bool{}})
		}
		if f, fingerprint := set[v.Type], v.Fingerprint(); !f.fingerprints[fingerprint] {
			f.Values, f.fingerprints[fingerprint] = append(f.Values, v), true
		}
	}
	return set
}

func readNumber(op Op) func(*Node) Set {
	return func(k *Node) Set {
		// Draft 04 and OpenAPI 3.0 make a bound exclusive with a flag beside it.
		flag := map[Op]string{Minimum: "exclusiveMinimum", Maximum: "exclusiveMaximum"}[op]
		if k.Token == flag && k.Value.Type == jsontree.Bool || !k.expect(jsontree.Number) {
			return Everything
		}
		number := Rat(k.Value.Text)
		if number == nil {
			k.doc.Report(k.Pointer(), "this number has more than %d digits", maxDigits)
			return Everything
		}
		if op == MultipleOf && number.Sign() <= 0 {
			k.doc.Report(k.Pointer(), "this must be greater than 0")
			return Everything
		}
		exclusive := op != MultipleOf && (k.Token == flag || isTrue(k.parent.Get(flag)))
		return k.only(jsontree.Number, k.atom(Formula{Op: op, Number: number, Exclusive: exclusive}))
	}
}

// count reads a size. One past 64 bits reads as the greatest that fits, which no document reaches either.
func (n *Node) count() (int64, bool) {
	count, fits := n.Value.Int()
	if !n.Value.IsWhole() || count < 0 || !fits && n.Value.Text[0] == '-' {
		n.doc.Report(n.Pointer(), "this must be a whole number from 0 up, not %s", jsontree.Clip(n.Value.String(), 40))
		return 0, false
	}
	if !fits {
		count = math.MaxInt64
	}
	return count, true
}

func readSize(t jsontree.Type, op Op) func(*Node) Set {
	return func(k *Node) Set {
		n, ok := k.count()
		if !ok || op == MinSize && n == 0 || op == MaxSize && n == math.MaxInt64 {
			return Everything
		}
		return k.only(t, k.atom(Formula{Op: op, Count: n}))
	}
}

func readFormat(k *Node) Set {
	if text(k.Value) != "date-time" {
		return Everything
	}
	return k.only(jsontree.String, k.atom(Formula{Op: DateTime}))
}

func readItems(k *Node) Set {
	if k.Value.Type == jsontree.Array {
		return readTuple(k)
	}
	return k.itemsAfter(k.parent.At("prefixItems"))
}

func (n *Node) itemsAfter(tuple *Node) Set {
	return n.only(jsontree.Array, n.atom(Formula{Op: Items, Count: int64(len(tuple.Children())), Child: n}))
}

func readTuple(k *Node) Set {
	if !k.expect(jsontree.Array) {
		return Everything
	}
	var items []*Formula
	for i, item := range k.Children() {
		items = append(items, k.atom(Formula{Op: Item, Count: int64(i), Child: item}))
	}
	return k.only(jsontree.Array, items...)
}

func readAdditionalItems(k *Node) Set {
	if !k.parent.Get("items").Is(jsontree.Array) {
		return Everything
	}
	return k.itemsAfter(k.parent.At("items"))
}

func readUnevaluatedItems(k *Node) Set {
	if items := k.parent.Get("items"); isTrue(k.Value) || items != nil && items.Type != jsontree.Array {
		return Everything
	}
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf", "if", "contains", "items"} {
		if k.parent.Get(keyword) != nil {
			return k.only(jsontree.Array, k.atom(Formula{Op: Unknown, Reason: "a spec cannot say unevaluatedItems beside " + keyword + "; use items"}))
		}
	}
	return k.itemsAfter(k.parent.At("prefixItems"))
}

func readContains(k *Node) Set {
	least := int64(1)
	if bound := k.parent.At("minContains"); bound != nil {
		least, _ = bound.count()
	}
	switch {
	case least > 1 || k.parent.Get("maxContains") != nil:
		return k.only(jsontree.Array, k.atom(Formula{Op: Unknown, Reason: "a rule can ask for some item or every item, but cannot count them as minContains and maxContains do"}))
	case least == 0:
		return Everything
	}
	return k.only(jsontree.Array, k.atom(Formula{Op: Contains, Child: k}))
}

func readUnique(k *Node) Set {
	if !k.expect(jsontree.Bool) || !isTrue(k.Value) {
		return Everything
	}
	return k.only(jsontree.Array, k.atom(Formula{Op: Unique}))
}
