package logic

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/contract/jsonpointer"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Problem is a place in a schema that is malformed, or that a spec cannot say.
type Problem struct{ Pointer, Message string }

// Document is one or more schema files. Their parts are read when they are first asked for, so a definition
// that nothing uses cannot be a problem.
type Document struct {
	// Files has the root of each file.
	Files    []*Node
	Problems []Problem
	// Notes are about keywords that do less than their author may think.
	Notes []Problem

	// definitions has the files' definitions by name, and originals remembers what Original found.
	definitions map[string][]*Node
	originals   map[*Node]*Node

	nodes     map[*jsontree.Value]*Node
	keys      map[*jsontree.Value]map[string]*jsontree.Value
	addresses map[string]*Node
	formulas  map[string]*Formula
	origins   map[*Formula][]*Node
	reported  map[Problem]bool
	lastID    int
	steps     int
}

// Node is a schema or a subschema.
type Node struct {
	Value *jsontree.Value
	// Token is the last step of the node's pointer, or for a root its file's name.
	Token string
	// Referenced is set once a $ref has led to the node.
	Referenced bool

	doc     *Document
	parent  *Node
	base    *url.URL
	set     Set
	reading bool
	// refsStandAlone is set for the drafts up to 07, which ignore the keywords beside a $ref.
	refsStandAlone bool
}

// maxSteps bounds the work on one document. References let a short schema stand for a formula of
// any size.
const maxSteps = 10_000_000

// ErrTooComplex is the result of work that Spend cut short.
var ErrTooComplex = errors.New("the schema's references and conditions multiply out to more than envgen imports")

// Read calls use with the document, and returns ErrTooComplex if that took too many steps.
func Read(files []File, use func(*Document)) (err error) {
	defer func() {
		if r := recover(); r == (tooComplex{}) {
			err = ErrTooComplex
		} else if r != nil {
			panic(r)
		}
	}()
	d := &Document{
		nodes: map[*jsontree.Value]*Node{}, keys: map[*jsontree.Value]map[string]*jsontree.Value{},
		addresses: map[string]*Node{}, formulas: map[string]*Formula{}, origins: map[*Formula][]*Node{},
		reported: map[Problem]bool{}, definitions: map[string][]*Node{}, originals: map[*Node]*Node{},
	}
	for _, file := range files {
		d.add(file)
	}
	for _, root := range d.Files {
		for _, definition := range root.Definitions() {
			d.definitions[definition.Token] = append(d.definitions[definition.Token], definition)
		}
	}
	use(d)
	return nil
}

type tooComplex struct{}

// Spend counts steps of work, and unwinds to Read when there have been too many.
func (d *Document) Spend(steps int) {
	if d.steps += steps; d.steps > maxSteps {
		panic(tooComplex{})
	}
}

// Report records a problem, once.
func (d *Document) Report(pointer, format string, args ...any) {
	problem := Problem{pointer, fmt.Sprintf(format, args...)}
	if !d.reported[problem] {
		d.reported[problem], d.Problems = true, append(d.Problems, problem)
	}
}

// Origins returns the nodes read so far whose set has the formula f, innermost first.
func (d *Document) Origins(f *Formula) []*Node { return d.origins[f] }

// index finds the $ids and anchors below n, and the keys that come twice.
func (d *Document) index(n *Node, isSchema bool) {
	if isSchema {
		if id, err := url.Parse(text(n.Value.Get("$id"))); err == nil && *id != (url.URL{}) {
			n.base = n.base.ResolveReference(id)
			d.name(n.base.String(), n)
		}
		for _, keyword := range []string{"$anchor", "$dynamicAnchor"} {
			if anchor := text(n.Value.Get(keyword)); anchor != "" {
				d.name(n.base.ResolveReference(&url.URL{Fragment: anchor}).String(), n)
			}
		}
	}
	for i, item := range n.Value.Items {
		d.index(n.child(strconv.Itoa(i), item), true)
	}
	seen := map[string]bool{}
	for _, m := range n.Value.Members {
		if seen[m.Key] {
			d.Report(n.PointerTo(m.Key), "this key comes twice; keep one")
		}
		seen[m.Key] = true
		if !isSchema || !slices.Contains(dataKeywords, m.Key) {
			d.index(n.child(m.Key, m.Value), !isSchema || !slices.Contains(schemaMaps, m.Key))
		}
	}
}

var (
	dataKeywords = []string{"const", "enum", "default", "example", "examples", "required", "type"}
	schemaMaps   = []string{"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"}
)

func (d *Document) name(address string, n *Node) {
	if d.addresses[address] == nil {
		d.addresses[address] = n
	}
}

func (n *Node) child(token string, value *jsontree.Value) *Node {
	child := n.doc.nodes[value]
	if child == nil {
		child = &Node{Value: value, Token: token, doc: n.doc, parent: n, base: n.base, refsStandAlone: n.refsStandAlone}
		n.doc.nodes[value] = child
	}
	return child
}

// At returns the node below n for a key or an index, or nil.
func (n *Node) At(token string) *Node {
	if n == nil {
		return nil
	}
	if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(n.Value.Items) {
		return n.child(token, n.Value.Items[i])
	}
	if value := n.Get(token); value != nil {
		return n.child(token, value)
	}
	return nil
}

// Get returns the value of a keyword, or nil.
func (n *Node) Get(key string) *jsontree.Value {
	const shortEnoughToScan = 16
	if len(n.Value.Members) <= shortEnoughToScan {
		return n.Value.Get(key)
	}
	keys := n.doc.keys[n.Value]
	if keys == nil {
		keys = map[string]*jsontree.Value{}
		for _, m := range slices.Backward(n.Value.Members) {
			keys[m.Key] = m.Value
		}
		n.doc.keys[n.Value] = keys
	}
	return keys[key]
}

// Text returns the value of a keyword if it is a string.
func (n *Node) Text(keyword string) string { return text(n.Get(keyword)) }

func text(v *jsontree.Value) string {
	if v.Is(jsontree.String) {
		return v.Text
	}
	return ""
}

// Children returns the nodes of a list's items or of an object's values. n may be nil.
func (n *Node) Children() (children []*Node) {
	if n == nil {
		return nil
	}
	for i, item := range n.Value.Items {
		children = append(children, n.child(strconv.Itoa(i), item))
	}
	for _, m := range n.Value.Members {
		children = append(children, n.child(m.Key, m.Value))
	}
	return children
}

// IsDefinition reports whether n is an entry of $defs, definitions or OpenAPI's schemas, under a
// name that someone chose. zod numbers the ones that it makes up.
func (n *Node) IsDefinition() bool {
	return n.parent != nil && n.parent.parent != nil && !strings.HasPrefix(n.Token, "__schema") && slices.Contains([]string{"$defs", "definitions", "schemas"}, n.parent.Token) &&
		n.parent.parent.Token != "properties"
}

// Pointer returns the node's JSON pointer, behind its file's name and a #.
func (n *Node) Pointer() string {
	if n.parent == nil {
		return n.Token + "#"
	}
	return n.parent.PointerTo(n.Token)
}

// PointerTo returns the pointer of one of the node's keys.
func (n *Node) PointerTo(key string) string { return n.Pointer() + "/" + jsonpointer.Escape(key) }

// Target returns the node that n's $ref leads to. It is nil if there is no $ref or it leads nowhere,
// which is reported.
func (n *Node) Target() *Node {
	ref := n.At("$ref")
	if ref == nil || !ref.expect(jsontree.String) {
		return nil
	}
	target, isOutside := n.follow(ref.Value.Text)
	switch {
	case isOutside:
		n.doc.Report(ref.Pointer(), "%s is outside this file and is never fetched; import that file too, or copy it into $defs", ref.Value)
	case target == nil:
		n.doc.Report(ref.Pointer(), "%s leads nowhere in this file", ref.Value)
	default:
		target = target.Original()
		target.Referenced = true
	}
	return target
}

// follow returns the node that a reference leads to from n, if there is one.
func (n *Node) follow(reference string) (target *Node, isOutside bool) {
	// The fragment is cut off first, since generators write keys into it without escaping them.
	address, fragment, _ := strings.Cut(reference, "#")
	if plain, err := url.PathUnescape(fragment); err == nil {
		fragment = plain
	}
	resource, err := n.base.Parse(address)
	if err != nil {
		return nil, true
	}
	resource.Fragment = ""
	target = n.doc.addresses[resource.String()]
	switch {
	case target == nil:
		return nil, address != ""
	case fragment != "" && fragment[0] != '/':
		resource.Fragment = fragment
		return n.doc.addresses[resource.String()], false
	}
	for _, token := range strings.Split(fragment, "/")[1:] {
		target = target.At(jsonpointer.Unescape(token))
	}
	return target, false
}

// expect reports whether the node is of the JSON type, and records a problem if it is not.
func (n *Node) expect(t jsontree.Type) bool {
	if n.Value.Type != t {
		n.doc.Report(n.Pointer(), "this must be a JSON %s, not %s", t, jsontree.Clip(n.Value.String(), 40))
	}
	return n.Value.Type == t
}

// InAllOf reports whether n is an entry of an allOf.
func (n *Node) InAllOf() bool { return n.parent != nil && n.parent.Token == "allOf" }
