// Package yamltree reads YAML or JSON into one tree whose scalars are text as it was typed. Aliases
// and merge keys are expanded, duplicate keys are found, and every node knows its place.
package yamltree

import (
	"slices"
	"strconv"
)

// Limits on a document.
const (
	MaxDepth = 256
	// MaxAliasNodes bounds the nodes that all aliases together expand to.
	MaxAliasNodes = 250_000
	// MaxAliasBytes bounds their text.
	MaxAliasBytes = 16 << 20
)

// Kind says what a Node is.
type Kind uint8

// The kinds of node.
const (
	Scalar Kind = iota
	List
	Map
	// Broken stands for a value that a Fault has already been reported for.
	Broken
)

// Style says how a scalar was written.
type Style uint8

// The styles of scalar.
const (
	// Plain is YAML without quotes, whose meaning depends on what is expected.
	Plain Style = iota
	Quoted
	Block
	// Literal is a JSON number, boolean or null.
	Literal
)

// Point is a place in the text. Both numbers count from 1, and Column counts code points.
type Point struct{ Line, Column int }

// Node is a value or a key.
type Node struct {
	Kind  Kind
	Style Style
	// InFlow is set inside YAML's {} and [].
	InFlow   bool
	Document *Document
	Point
	Text string
	// Comment is the one that follows a plain scalar on its line.
	Comment string
	Items   []*Node
	Entries []Entry

	parent *Node
	step   string
}

// Entry is a key of a Map, with its value.
type Entry struct{ Key, Value *Node }

// Fault is a mistake in the YAML or JSON itself.
type Fault struct {
	Point
	Code, Message, Hint string
	// Node is nil for a syntax error, and Earlier is set for a duplicate key.
	Node, Earlier *Node
}

// IsNull reports whether the node is null, ~ or nothing at all.
func (n *Node) IsNull() bool {
	return n.IsBare() && slices.Contains([]string{"", "~", "null", "Null", "NULL"}, n.Text)
}

// IsBare reports whether the node is a scalar without quotes.
func (n *Node) IsBare() bool { return n.Kind == Scalar && (n.Style == Plain || n.Style == Literal) }

// Path returns the keys and list indexes that lead to the node. A key has its value's path.
func (n *Node) Path() []string {
	var path []string
	for ; n.parent != nil; n = n.parent {
		path = append(path, n.step)
	}
	slices.Reverse(path)
	return path
}

// Name returns the last step of Path, or for a list's item the list's.
func (n *Node) Name() string {
	if n.parent != nil && n.parent.Kind == List {
		return n.parent.Name()
	}
	return n.step
}

func (n *Node) addItem(item *Node) {
	item.parent = n
	item.step = strconv.Itoa(len(n.Items))
	n.Items = append(n.Items, item)
}

func (n *Node) addEntry(e Entry) {
	e.Key.parent = n
	e.Key.step = e.Key.Text
	e.Value.parent = n
	e.Value.step = e.Key.Text
	n.Entries = append(n.Entries, e)
}

// keySet adds entries to a Map, each key once.
type keySet map[string]*Node

func (seen keySet) add(d *Document, mapping *Node, e Entry) {
	if earlier := seen[e.Key.Text]; earlier != nil {
		e.Key.parent = mapping
		e.Key.step = e.Key.Text
		d.Faults = append(d.Faults, Fault{
			Point: e.Key.Point, Node: e.Key, Earlier: earlier, Code: "duplicate_key",
			Message: "the key " + strconv.Quote(e.Key.Text) + " comes twice", Hint: "remove one, or rename it",
		})
		return
	}
	seen[e.Key.Text] = e.Key
	mapping.addEntry(e)
}
