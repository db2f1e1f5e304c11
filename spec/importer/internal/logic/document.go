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

// Document is one schema file. Its parts are read when they are first asked for, so a definition
// that nothing uses cannot be a problem.
type Document struct {
	Root     *Node
	Problems []Problem
	// Notes are about keywords that do less than their author may think.
	Notes []Problem

	// refsStandAlone is set for the drafts up to 07, which ignore the keywords beside a $ref.
	refsStandAlone bool
	nodes          map[*jsontree.Value]*Node
	keys           map[*jsontree.Value]map[string]*jsontree.Value
	addresses      map[string]*Node
	formulas       map[string]*Formula
	origins        map[*Formula][]*Node
	reported       map[Problem]bool
	lastID         int
	steps          int
}

// Node is a schema or a subschema.
type Node struct {
	Value *jsontree.Value
	// Token is the last step of the node's pointer.
	Token string
	// Referenced is set once a $ref has led to the node.
	Referenced bool

	doc     *Document
	parent  *Node
	base    *url.URL
	set     Set
	reading bool
}

// maxSteps bounds the work on one document. References let a short schema stand for a formula of
// any size.
const maxSteps = 10_000_000

// ErrTooComplex is the result of work that Spend cut short.
var ErrTooComplex = errors.New("the schema's references and conditions multiply out to more than envgen imports")

// Read calls use with the document, and returns ErrTooComplex if that took too many steps.
func Read(root *jsontree.Value, use func(*Document)) (err error) {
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
		reported: map[Problem]bool{},
	}
	draft := text(root.Get("$schema"))
	d.refsStandAlone = strings.Contains(draft, "json-schema.org/draft-0")
	d.Root = &Node{Value: root, doc: d, base: &url.URL{Scheme: "file", Path: "/"}}
	d.nodes[root], d.addresses[d.Root.base.String()] = d.Root, d.Root
	d.index(d.Root, true)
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
		child = &Node{Value: value, Token: token, doc: n.doc, parent: n, base: n.base}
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
	return n.parent != nil && !strings.HasPrefix(n.Token, "__schema") && slices.Contains([]string{"$defs", "definitions", "schemas"}, n.parent.Token) &&
		n.parent.parent.Token != "properties"
}

// Pointer returns the node's JSON pointer, behind a #.
func (n *Node) Pointer() string {
	if n.parent == nil {
		return "#"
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
	// The fragment is cut off first, since generators write keys into it without escaping them.
	address, fragment, _ := strings.Cut(ref.Value.Text, "#")
	if plain, err := url.PathUnescape(fragment); err == nil {
		fragment = plain
	}
	var target *Node
	if resource, err := n.base.Parse(address); err == nil {
		resource.Fragment = ""
		if target = n.doc.addresses[resource.String()]; target != nil && fragment != "" && fragment[0] != '/' {
			resource.Fragment = fragment
			target, fragment, address = n.doc.addresses[resource.String()], "", ""
		}
	}
	if target == nil && address != "" {
		n.doc.Report(ref.Pointer(), "%s is outside this file and is never fetched; copy it into $defs", ref.Value)
		return nil
	}
	for _, token := range strings.Split(fragment, "/")[1:] {
		target = target.At(jsonpointer.Unescape(token))
	}
	if target == nil {
		n.doc.Report(ref.Pointer(), "%s leads nowhere in this file", ref.Value)
		return nil
	}
	target.Referenced = true
	return target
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
