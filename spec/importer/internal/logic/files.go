package logic

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// File is one schema file.
type File struct {
	// Name goes in front of the file's pointers, and is the address by which other files refer to it.
	Name string
	Root *jsontree.Value
}

func (d *Document) add(file File) {
	root := &Node{
		Value: file.Root, Token: file.Name, doc: d,
		base:           &url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(file.Name))},
		refsStandAlone: strings.Contains(text(file.Root.Get("$schema")), "json-schema.org/draft-0"),
	}
	d.Files = append(d.Files, root)
	d.nodes[file.Root] = root
	d.name(root.base.String(), root)
	d.index(root, true)
}

// Definitions returns the entries of a file's $defs, definitions and components.schemas.
func (n *Node) Definitions() []*Node {
	return slices.Concat(n.At("$defs").Children(), n.At("definitions").Children(), n.At("components").At("schemas").Children())
}

// Original returns the first of the files' definitions that has n's name and says the same, or else n.
// Generators copy a shared type into each file that uses it.
func (n *Node) Original() *Node {
	d := n.doc
	if len(d.Files) == 1 || !n.IsDefinition() {
		return n
	}
	if d.originals[n] == nil {
		d.originals[n] = n
		for _, other := range d.definitions[n.Token] {
			if d.same(other, n, map[[2]*Node]bool{}) {
				d.originals[n] = other
				break
			}
		}
	}
	return d.originals[n]
}

// same compares two parts of schemas, and a $ref by what it leads to.
func (d *Document) same(a, b *Node, assumed map[[2]*Node]bool) bool {
	d.Spend(1)
	if a == b || assumed[[2]*Node{a, b}] {
		return true
	}
	if a == nil || b == nil || a.Value.Type != b.Value.Type || a.Value.Text != b.Value.Text {
		return false
	}
	assumed[[2]*Node{a, b}] = true
	if len(a.Value.Items) != len(b.Value.Items) || len(a.Value.Members) != len(b.Value.Members) {
		return false
	}
	return !slices.ContainsFunc(a.Children(), func(child *Node) bool {
		twin := b.At(child.Token)
		if child.Token != "$ref" || twin == nil || !child.Value.Is(jsontree.String) {
			return !d.same(child, twin, assumed)
		}
		// In the older drafts, the keywords beside a $ref mean nothing.
		if a.refsStandAlone != b.refsStandAlone && len(a.Value.Members) > 1 {
			return true
		}
		ours, _ := a.follow(child.Value.Text)
		theirs, _ := b.follow(twin.Value.Text)
		return ours == nil || !d.same(ours, theirs, assumed)
	})
}
