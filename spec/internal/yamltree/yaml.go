package yamltree

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// The parser stops at its first error. Where that is one line's trap, the line's value is replaced
// with brokenTag and the text read again, within these bounds.
const (
	brokenTag     = "!envgen-broken"
	maxRereads    = 50
	maxRereadSize = 8 << 20
)

func (d *Document) readYAML() {
	text := d.text
	mended := map[int]string{}
	for {
		var documents []yaml.Node
		err := yaml.Load([]byte(text), &documents, yaml.WithAllDocuments())
		if err == nil {
			d.convertDocuments(documents)
			return
		}
		cause, ok := errors.AsType[*yaml.LoadError](err)
		if !ok {
			d.fault(Point{1, 1}, "syntax", "this is not YAML: "+err.Error(), "")
			return
		}
		fault, line := d.explain(cause)
		if mended[fault.Line] != "" {
			return
		}
		d.Faults = append(d.Faults, fault)
		if line == "" || len(mended) >= maxRereads || len(mended)*len(text) > maxRereadSize {
			return
		}
		mended[fault.Line] = line
		text = d.textWith(mended)
	}
}

func (d *Document) textWith(lines map[int]string) string {
	var b strings.Builder
	for i := range d.lineStarts {
		b.WriteString(cmp.Or(lines[i+1], d.Line(i+1)) + "\n")
	}
	return b.String()
}

func (d *Document) convertDocuments(documents []yaml.Node) {
	c := &converter{Document: d, expanding: map[*yaml.Node]bool{}}
	root := &Node{Document: d, Point: Point{1, 1}}
	for _, document := range documents {
		for _, content := range document.Content {
			if !root.IsNull() && (content.Kind != yaml.ScalarNode || content.Value != "") {
				d.fault(pointOf(&document), "syntax", "a second YAML document starts here",
					"a spec is one document; remove the --- or split the file")
			} else if root.IsNull() {
				root = c.convert(content, 0, false)
			}
		}
	}
	if !c.stopped {
		d.Root = root
	}
}

type converter struct {
	*Document
	// expanding holds the anchored nodes that are being converted.
	expanding map[*yaml.Node]bool
	// alias is the outermost one that is being expanded.
	alias                  *yaml.Node
	aliasNodes, aliasBytes int
	stopped                bool
}

func pointOf(y *yaml.Node) Point { return Point{max(y.Line, 1), max(y.Column, 1)} }

func (c *converter) broken(y *yaml.Node, code, message, hint string) *Node {
	c.fault(pointOf(y), code, message, hint)
	return &Node{Kind: Broken, Document: c.Document, Point: pointOf(y)}
}

func (c *converter) withinLimits(y *yaml.Node, depth int) bool {
	if c.alias != nil {
		c.aliasNodes++
		c.aliasBytes += len(y.Value)
	}
	switch {
	case c.stopped:
	case depth > MaxDepth:
		c.fault(pointOf(y), "limit", fmt.Sprintf("the spec nests deeper than %d levels", MaxDepth),
			"give inner types names under types")
	case c.aliasNodes > MaxAliasNodes || c.aliasBytes > MaxAliasBytes:
		c.fault(pointOf(c.alias), "limit",
			fmt.Sprintf("aliases expand to more than %d values or %d MiB", MaxAliasNodes, MaxAliasBytes>>20),
			"share definitions with types, base or extends")
	default:
		return true
	}
	c.stopped = true
	return false
}

func (c *converter) convert(y *yaml.Node, depth int, inFlow bool) *Node {
	n := &Node{Document: c.Document, Point: pointOf(y), InFlow: inFlow}
	if !c.withinLimits(y, depth) || y.Tag == brokenTag {
		n.Kind = Broken
		return n
	}
	if y.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(y.Tag, "!!") {
		return c.broken(y, "yaml_trap", fmt.Sprintf("YAML reads %s as a tag", y.Tag),
			"put quotes around a value that starts with !")
	}
	if y.Anchor != "" {
		c.expanding[y] = true
		defer delete(c.expanding, y)
	}
	inFlow = inFlow || y.Style&yaml.FlowStyle != 0
	switch y.Kind {
	case yaml.AliasNode:
		return c.expand(y, depth)
	case yaml.SequenceNode:
		n.Kind = List
		for _, item := range y.Content {
			n.addItem(c.convert(item, depth+1, inFlow))
		}
	case yaml.MappingNode:
		c.mapping(n, y.Content, depth+1, inFlow)
	default:
		n.Text = y.Value
		switch {
		case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
			n.Style = Block
		case y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 ||
			y.Style&yaml.TaggedStyle != 0 && y.Tag == "!!str":
			n.Style = Quoted
		default:
			n.Comment = y.LineComment
		}
	}
	return n
}

func (c *converter) expand(alias *yaml.Node, depth int) *Node {
	if c.expanding[alias.Alias] {
		return c.broken(alias, "alias", fmt.Sprintf("the alias *%s is inside its own anchor", alias.Value),
			"for recursion, name the type under types")
	}
	if c.alias == nil {
		c.alias = alias
		defer func() { c.alias = nil }()
	}
	return c.convert(alias.Alias, depth, false)
}

func (c *converter) mapping(n *Node, content []*yaml.Node, depth int, inFlow bool) {
	n.Kind = Map
	n.Entries = make([]Entry, 0, len(content)/2)
	seen := keySet{}
	var written map[string]bool
	for i := 0; i+1 < len(content); i += 2 {
		key := c.convert(content[i], depth, inFlow)
		value := c.convert(content[i+1], depth, inFlow)
		first, _ := utf8.DecodeRuneInString(key.Text)
		switch {
		case key.Kind == Broken:
		case key.Kind != Scalar:
			c.fault(key.Point, "syntax", "a key must be text", "put quotes around a key or value that starts with [ or {")
		case key.Style == Plain && unicode.IsSpace(first):
			c.fault(key.Point, "yaml_trap",
				fmt.Sprintf("this line is indented with %U, which YAML takes for part of the key", first),
				"indent with plain spaces")
			c.stopped = true
		case key.Style == Plain && key.Text == "<<":
			if written == nil {
				written = writtenKeys(content)
			}
			c.merge(n, value, written)
		default:
			if inFlow {
				i += c.splitByCommas(value, content[i+2:])
			}
			seen.add(c.Document, n, Entry{key, value})
		}
	}
}

func writtenKeys(content []*yaml.Node) map[string]bool {
	keys := map[string]bool{}
	for pair := range slices.Chunk(content, 2) {
		keys[cmp.Or(pair[0].Alias, pair[0]).Value] = true
	}
	return keys
}

// merge adds the entries behind a << key. A key that the mapping has of its own wins, and then the earliest.
func (c *converter) merge(n, value *Node, taken map[string]bool) {
	sources := []*Node{value}
	if value.Kind == List {
		sources = value.Items
	}
	for _, source := range sources {
		if source.Kind != Map && source.Kind != Broken {
			c.fault(source.Point, "alias", "<< merges a mapping, or a list of them", `for a key of that name, write "<<"`)
		}
		for _, e := range source.Entries {
			if !taken[e.Key.Text] {
				taken[e.Key.Text] = true
				n.addEntry(e)
			}
		}
	}
}

// splitByCommas finds {a: enum(x, y)}, which YAML reads as a: "enum(x" and a key "y)". It returns
// how many of the following nodes belong to the value.
func (c *converter) splitByCommas(value *Node, following []*yaml.Node) int {
	if !value.IsBare() || strings.Count(value.Text, "(") <= strings.Count(value.Text, ")") {
		return 0
	}
	for i := 0; i+1 < len(following) && following[i+1].Kind == yaml.ScalarNode && following[i+1].Value == ""; i += 2 {
		if strings.Contains(following[i].Value, ")") {
			c.fault(value.Point, "yaml_trap", "inside {}, YAML ends a value at its first comma", flowHint)
			value.Kind = Broken
			return i + 2
		}
	}
	return 0
}
